// Returns a worktree to its pool when its holder (usually a ticket) is done, and deletes old or surplus idle ones.
import { rm } from 'node:fs/promises';
import { failed, type Result } from '../../../model/failure.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { diskFailure } from '../../../support/files.ts';
import { findCommit, unlockBranch } from '../branches.ts';
import { closeWatches, hasUnacceptedHooks } from '../config-guard/watches.ts';
import type { GitContext } from '../context.ts';
import { remove } from '../paths.ts';
import { pools, withRepositoryLock, type Pool } from '../repository-lock.ts';
import { keptFoldersOf, recoverKeptFolders } from '../sandbox/kept-folders.ts';
import { forgetFilters, withPinnedFilters } from '../worktree/filters.ts';
import { recordRelease, saveEditsAfterRelease } from '../worktree/snapshot.ts';
import { hasSubmodules, saveSubmoduleWork } from '../worktree/submodules.ts';
import { discardWorktree, listTrash } from './folders.ts';
import {
  findRecord,
  leaseFile,
  mainHolderOf,
  readPoolRecords,
  writeLease,
  type Lease,
  type PoolRecord,
} from './leases.ts';
import { learnOutputs } from './outputs.ts';
import { clearGitState, isIntact, repairGitLink, type PoolWorktree } from './pool-worktree.ts';

const maxIdle = 4;
const maxIdleMs = 30 * 24 * 60 * 60_000;

export async function release(context: GitContext, pool: Pool, holder: string): Promise<Result> {
  if (pool === 'gate') await learnOutputs(context, holder);
  const saveFailure = pool === 'work' ? await saveWorkOf(context, holder) : undefined;
  if (saveFailure) return saveFailure;
  const trash = await withRepositoryLock(context, async () => {
    const record = findRecord(await readPoolRecords(context), pool, holder);
    if (record?.lease) await returnToPool(record, record.lease);
    const records = await readPoolRecords(context);
    const mainHolder = record?.lease ? mainHolderOf(record.lease) : holder;
    await prune(records, mainHolder);
    const hasOtherLease = records.some(
      ({ lease, isIdle }) => lease && !isIdle && mainHolderOf(lease) === mainHolder,
    );
    if (!hasOtherLease)
      await Promise.all([forgetFilters(context, mainHolder), closeWatches(context, mainHolder)]);
    return listTrash(context);
  });
  if (failed(trash)) return trash;
  // What cannot be deleted now, or is being deleted by another process, is tried again next time.
  await Promise.allSettled(trash.map(remove));
  return undefined;
}

/** This happens at release and not at the next reuse, so that whoever aborts a ticket is told where the work is. */
async function saveWorkOf(context: GitContext, holder: string): Promise<Result> {
  const worktree = findRecord(await readPoolRecords(context), 'work', holder);
  if (!worktree?.lease?.isReady) return undefined;
  if (!(await isIntact(worktree))) return undefined;
  await repairGitLink(worktree);
  await recoverKeptFolders(worktree);
  if (!(await hasSubmodules(worktree.root))) return undefined;
  const pinned = await withPinnedFilters(worktree, mainHolderOf(worktree.lease));
  const problem = failed(pinned) ? pinned : await saveSubmoduleWork(pinned, worktree.lease.commit);
  // A worktree that git cannot read must still be released. It is checked again before it is reused.
  return problem?.kind === 'disk' ? problem : undefined;
}

async function returnToPool(worktree: PoolWorktree, lease: Lease): Promise<void> {
  if (lease.branch) await unlockBranch(worktree.context, lease.branch);
  const isReusable =
    (await isIntact(worktree)) &&
    !(await hasUnacceptedHooks(worktree.context, worktree.root)) &&
    (await detachHead(worktree, lease));
  faultPoint('git.detached');
  // Dropping a broken worktree frees its branch just as well.
  await (isReusable ? writeLease(worktree) : deleteWorktreeAndRecord(worktree));
}

async function detachHead(worktree: PoolWorktree, lease: Lease): Promise<boolean> {
  // A worktree of the services, or one whose lease ends with its process, has no branch and no work to save.
  if (lease.owner || worktree.pool === 'base') return true;
  await repairGitLink(worktree);
  // Git counts a branch that is being rebased or bisected as checked out.
  await clearGitState(worktree, 'locks', 'sequence');
  const head = (await findCommit(worktree.git, 'HEAD')) ?? lease.commit;
  await recordRelease(worktree, head);
  return !failed(await worktree.git.do(['update-ref', '--no-deref', 'HEAD', head]));
}

async function prune(records: readonly PoolRecord[], mainHolder: string): Promise<void> {
  for (const pool of pools) {
    const idle = records.filter((record) => record.pool === pool && record.isIdle);
    const surplus = idle.filter(({ usedAt }, index) => index >= maxIdle || Date.now() - usedAt > maxIdleMs);
    for (const worktree of surplus) {
      const pinned = await withPinnedFilters(worktree, mainHolder);
      // A worktree that cannot be removed now does not fail this release. The next release tries again.
      if (!failed(pinned) && !failed(await saveEditsAfterRelease(pinned)))
        void (await deleteWorktreeAndRecord(worktree).catch(diskFailure));
    }
  }
}

async function deleteWorktreeAndRecord(worktree: PoolWorktree): Promise<void> {
  await discardWorktree(worktree);
  await remove(keptFoldersOf(worktree));
  faultPoint('git.discarded');
  await rm(leaseFile(worktree.context, worktree.name), { force: true });
}
