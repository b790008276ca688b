// Saves a worktree's files on a branch of their own before a reset, so that nothing a person may have written is lost.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { Worktree } from '../../../model/ports/worktrees.ts';
import { readIfExists } from '../../../support/files.ts';
import { treeOf } from '../history.ts';
import { tfloIdentity } from '../identity.ts';
import { remove } from '../paths.ts';
import type { Lease } from '../pool/leases.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { readExclusions } from './exclusions.ts';
import { statusWithoutNested } from './gather.ts';
import { isLinkedWorktree, moveNestedOut } from './nested.ts';
import { snapshot } from './snapshot.ts';
import { hasWork, readStatus, type Status } from './status.ts';
import { saveSubmoduleWork } from './submodules.ts';

const releaseRecord = ({ gitDir }: PoolWorktree) => path.join(gitDir, 'released-at');

/** Takes a snapshot and wraps its files in a commit that no ref points to. */
export async function snapshotAsCommit(
  worktree: PoolWorktree,
  lease: Pick<Lease, 'branch' | 'commit'>,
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
export async function saveAside(
  worktree: PoolWorktree,
  lease: Pick<Lease, 'branch' | 'commit'>,
): Promise<Result<string>> {
  const status = await statusWithoutNested(worktree, await readExclusions(worktree), lease.commit);
  const now = failed(status) ? status : await snapshotAsCommit(worktree, lease);
  if (failed(now)) return now;
  const branch = `tflo-saved-${now.tree.slice(0, 6)}${now.head.slice(0, 4)}`;
  return (await worktree.git.do(['update-ref', `refs/heads/${branch}`, now.commit])) ?? branch;
}

export function recordRelease(worktree: PoolWorktree, head: string): Promise<void> {
  return writeFile(releaseRecord(worktree), head);
}

/**
 * A released worktree keeps its files, so someone may have gone on editing it. This saves such edits on a branch.
 * If there were none, it returns the status, for the caller to reuse.
 */
export async function saveEditsAfterRelease(worktree: PoolWorktree): Promise<Result<Status | undefined>> {
  const commit = await readIfExists(releaseRecord(worktree));
  if (!commit) return undefined;
  const [status, isExcluded] = await Promise.all([readOrRepair(worktree, commit), readExclusions(worktree)]);
  if (failed(status) && status.kind === 'disk') return status;
  const unsaved = failed(status) ? undefined : await saveSubmoduleWork(worktree, commit);
  if (unsaved) return unsaved;
  for (const { path: folder } of failed(status) ? [] : status.changes)
    if (folder.endsWith('/') && isLinkedWorktree(worktree, folder)) await moveNestedOut(worktree, folder);
  // A worktree that git still cannot read is created again, and has nothing that git could save.
  const isUntouched = failed(status) || (status.head === commit && !hasWork(status, isExcluded));
  const branch = isUntouched ? undefined : await saveAside(worktree, { commit });
  if (failed(branch)) return branch;
  await remove(releaseRecord(worktree));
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
