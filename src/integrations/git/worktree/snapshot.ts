// Takes a snapshot of a worktree's files, committed or not, and restores one. Before a reset it saves the files on a
// branch of their own, so that nothing a person may have written is lost.
import { randomBytes } from 'node:crypto';
import { copyFile, rmdir, stat, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Worktree, WorktreeSnapshot } from '../../../model/ports/worktrees.ts';
import { ifExists, readIfExists } from '../../../support/files.ts';
import { findCommit, noCommit } from '../branches.ts';
import { treeOf } from '../history.ts';
import { tfloIdentity } from '../identity.ts';
import { onDisk, parentsOf, remove } from '../paths.ts';
import type { Lease } from '../pool/leases.ts';
import { clearGitState, type PoolWorktree } from '../pool/pool-worktree.ts';
import { isInUseBySandbox } from '../sandbox/kept-folders.ts';
import { isLinkedWorktree, readExclusions, type IsExcluded } from './exclusions.ts';
import { clearInterruptedState, moveHead, readHead, type WorkStart } from './head.ts';
import { moveNestedOut, statusWithoutNested } from './nested.ts';
import { stageAll } from './stage.ts';
import { hasWork, listNewFiles, readStatus, type Status } from './status.ts';
import { followMovedSubmodules, saveSubmoduleWork } from './submodules.ts';

/** Each iteration can uncover files that were hidden by a `.gitignore` deleted in the one before. */
const maxIterations = 10;

export async function snapshot(worktree: PoolWorktree, lease: WorkStart): Promise<Result<WorktreeSnapshot>> {
  const [status, isExcluded] = await Promise.all([
    readStatus((await isInUseBySandbox(worktree)) ? withoutLfs(worktree) : worktree),
    readExclusions(worktree),
    // This warms the cache with the likeliest answer while `git status` runs.
    treeOf(worktree.context, lease.commit),
  ]);
  if (failed(status)) return status;
  const head = status.head ?? (await readHead(worktree, lease));
  const isAtHead = status.head !== undefined && !hasWork(status, isExcluded);
  const tree = await (isAtHead
    ? treeOf(worktree.context, head)
    : writeTree(worktree, status, isExcluded, head));
  return failed(tree) ? tree : { head, tree };
}

/** Git LFS stores whatever `git status` reads, and a running process could have swapped that file for a link. */
function withoutLfs(worktree: PoolWorktree): PoolWorktree {
  const config = ['process=', 'clean=', 'required=false'].map((setting) => `filter.lfs.${setting}`);
  return { ...worktree, git: worktree.git.with({ config }) };
}

/** Stages into a copy of the index, so that the real index does not change. */
async function writeTree(
  worktree: PoolWorktree,
  status: Status,
  isExcluded: IsExcluded,
  head: string,
): Promise<Result<string>> {
  const index = path.join(worktree.gitDir, `tflo-index-${randomBytes(4).toString('hex')}`);
  const git = worktree.git.with({ env: { GIT_INDEX_FILE: index } });
  try {
    await copyIndex(worktree, index);
    const staged = await stageAll(
      { ...worktree, git },
      status,
      isExcluded,
      head,
      await isInUseBySandbox(worktree),
    );
    return failed(staged) ? staged : await git.read(['write-tree']);
  } finally {
    await remove(index);
  }
}

async function copyIndex({ gitDir }: PoolWorktree, copy: string): Promise<void> {
  const index = path.join(gitDir, 'index');
  const stats = await ifExists(stat(index));
  if (!stats) return;
  await copyFile(index, copy);
  // Git rereads files that are as new as the index. A copy with a later time would hide their edits.
  await utimes(copy, stats.atime, Math.floor(stats.mtimeMs / 1000));
}

/** This is safe to repeat after a crash, because each step works from any starting state. */
export async function restore(
  worktree: PoolWorktree,
  lease: Lease,
  target: WorktreeSnapshot,
): Promise<Result> {
  const { git } = worktree;
  const [head, tree] = await Promise.all([
    findCommit(git, target.head),
    git.find(['rev-parse', '--verify', '--quiet', '--end-of-options', `${target.tree}^{tree}`]),
  ]);
  if (head === undefined) return noCommit(target.head);
  if (tree === undefined) {
    const cause = `Git no longer has the earlier state of the files in ${worktree.root}.`;
    return failure('missing', cause, 'Put the files right by hand, then run `tflo resume`.');
  }
  await clearInterruptedState(worktree, lease);
  await clearGitState(worktree, 'merge');
  // `read-tree -u` is avoided, since it would delete a copied file that the agent has staged.
  return (
    (await moveHead(worktree, lease, head)) ??
    (await git.do(['read-tree', '--reset', tree], ['checkout-index', '--all', '--force', '-u'])) ??
    (await deleteNewFiles(worktree)) ??
    (await git.do(['read-tree', '--reset', head])) ??
    followMovedSubmodules(worktree, lease.commit)
  );
}

async function deleteNewFiles(worktree: PoolWorktree): Promise<Result> {
  const isExcluded = await readExclusions(worktree);
  for (let iteration = 0; iteration < maxIterations; iteration++) {
    const files = await listNewFiles(worktree, isExcluded);
    if (failed(files)) return files;
    if (files.length === 0) break;
    for (const folder of files.filter((file) => file.endsWith('/'))) await moveNestedOut(worktree, folder);
    await Promise.all(files.map((file) => remove(onDisk(worktree.root, file))));
    const folders = [...new Set(files.flatMap(parentsOf))].filter((each) => each !== worktree.context.prefix);
    // The deepest folders go first. `rmdir` fails on one that is not empty, which is intended.
    for (const folder of folders.sort().reverse())
      await rmdir(onDisk(worktree.root, folder)).catch(() => undefined);
  }
  return undefined;
}

const releasedHeadFile = ({ gitDir }: PoolWorktree) => path.join(gitDir, 'released-at');

/** Takes a snapshot and wraps its files in a commit that no ref points to. */
export async function snapshotAsCommit(
  worktree: PoolWorktree,
  lease: WorkStart,
): ReturnType<Worktree['snapshotAsCommit']> {
  const now = await snapshot(worktree, lease);
  if (failed(now)) return now;
  if (now.tree === (await treeOf(worktree.context, now.head))) return { ...now, commit: now.head };
  const git = worktree.git.with({ config: tfloIdentity });
  const message = 'Save what was in a worktree before tflo reset it';
  const commit = await git.read(['commit-tree', '--no-gpg-sign', '-p', now.head, '-m', message, now.tree]);
  return failed(commit) ? commit : { ...now, commit };
}

/** Returns the name of a new branch that holds the worktree's current files. */
export async function saveAside(worktree: PoolWorktree, lease: WorkStart): Promise<Result<string>> {
  const status = await statusWithoutNested(worktree, await readExclusions(worktree), lease.commit);
  const now = failed(status) ? status : await snapshotAsCommit(worktree, lease);
  if (failed(now)) return now;
  const branch = `tflo-saved-${now.tree.slice(0, 6)}${now.head.slice(0, 4)}`;
  return (await worktree.git.do(['update-ref', `refs/heads/${branch}`, now.commit])) ?? branch;
}

export function recordRelease(worktree: PoolWorktree, head: string): Promise<void> {
  return writeFile(releasedHeadFile(worktree), head);
}

/**
 * A released worktree keeps its files, so someone may have gone on editing it. This saves such edits on a branch.
 * If there were none, it returns the status, for the caller to reuse.
 */
export async function saveEditsAfterRelease(worktree: PoolWorktree): Promise<Result<Status | undefined>> {
  const commit = await readIfExists(releasedHeadFile(worktree));
  if (!commit) return undefined;
  const [status, isExcluded] = await Promise.all([readOrRepair(worktree, commit), readExclusions(worktree)]);
  if (failed(status) && status.kind === 'disk') return status;
  const saveFailure = failed(status) ? undefined : await saveSubmoduleWork(worktree, commit);
  if (saveFailure) return saveFailure;
  for (const { path: folder } of failed(status) ? [] : status.changes)
    if (folder.endsWith('/') && isLinkedWorktree(worktree, folder)) await moveNestedOut(worktree, folder);
  // A worktree that git still cannot read is created again, and has nothing that git could save.
  const isUntouched = failed(status) || (status.head === commit && !hasWork(status, isExcluded));
  const branch = isUntouched ? undefined : await saveAside(worktree, { commit });
  if (failed(branch)) return branch;
  await remove(releasedHeadFile(worktree));
  if (branch !== undefined)
    worktree.context.options.notify?.(
      `A freed worktree had been edited since. That work is saved on the branch ${branch}.`,
    );
  return failed(status) || !isUntouched ? undefined : status;
}

/** A power cut can corrupt the index and leave the files intact, so the index is rebuilt if git cannot read it. */
async function readOrRepair(worktree: PoolWorktree, commit: string): Promise<Result<Status>> {
  const status = await readStatus(worktree);
  if (!failed(status) || status.kind === 'disk') return status;
  await remove(path.join(worktree.gitDir, 'index'));
  return (await worktree.git.do(['read-tree', commit])) ?? readStatus(worktree);
}
