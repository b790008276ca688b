// Takes a snapshot of a worktree's files, committed or not, and restores one.
import { randomBytes } from 'node:crypto';
import { copyFile, rmdir, stat, utimes } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { WorktreeSnapshot } from '../../../model/ports/worktrees.ts';
import { ifExists } from '../../../support/files.ts';
import { findCommit, noCommit } from '../branches.ts';
import { treeOf } from '../history.ts';
import { onDisk, parentsOf, remove } from '../paths.ts';
import type { Lease } from '../pool/leases.ts';
import { clearGitState, type PoolWorktree } from '../pool/pool-worktree.ts';
import { readExclusions, type IsExcluded } from './exclusions.ts';
import { clearInterruptedState, moveHead, readHead } from './head.ts';
import { moveNestedOut } from './nested.ts';
import { stageAll } from './stage.ts';
import { hasWork, readStatus, type Status } from './status.ts';
import { followMovedSubmodules } from './submodules.ts';

/** Each round can uncover files that were hidden by a `.gitignore` deleted in the round before. */
const maxRounds = 10;

export async function snapshot(
  worktree: PoolWorktree,
  lease: Pick<Lease, 'branch' | 'commit'>,
): Promise<Result<WorktreeSnapshot>> {
  const [status, isExcluded] = await Promise.all([
    readStatus(worktree),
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
    const staged = await stageAll({ ...worktree, git }, status, isExcluded, head);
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
  for (let round = 0; round < maxRounds; round++) {
    const others = await worktree.git.list(['ls-files', '-z', '--others', '--exclude-standard']);
    if (failed(others)) return others;
    const files = others.filter((file) => !isExcluded(file, 'A'));
    if (files.length === 0) break;
    for (const folder of files.filter((file) => file.endsWith('/'))) await moveNestedOut(worktree, folder);
    await Promise.all(files.map((file) => remove(onDisk(worktree.root, file))));
    const folders = [...new Set(files.flatMap(parentsOf))].filter(
      (folder) => folder !== worktree.context.prefix,
    );
    // The deepest folders go first. `rmdir` fails on one that is not empty, which is intended.
    for (const folder of folders.sort().reverse())
      await rmdir(onDisk(worktree.root, folder)).catch(() => undefined);
  }
  return undefined;
}
