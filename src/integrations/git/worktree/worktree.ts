// Implements the `Worktree` port. Each call first checks that the worktree is intact and still leased to the caller.
// "Pinned" means that git uses the filter settings that were saved before untrusted code ran.
import { failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import type { WatchId, Worktree } from '../../../model/ports/worktrees.ts';
import { digestGitConfig, digestsOf } from '../config-guard/digests.ts';
import { readConfig, readConfigElsewhere } from '../config-guard/settings.ts';
import { beginWatch } from '../config-guard/watches.ts';
import { catchDiskErrors } from '../failures.ts';
import { commitsMadeIn } from '../history.ts';
import { registerAgain } from '../pool/folders.ts';
import { mainHolderOf, readPoolRecord, type Lease } from '../pool/leases.ts';
import { readOutputMatcher } from '../pool/outputs.ts';
import { hasFiles, isRegistered, repairGitLink, type PoolWorktree } from '../pool/pool-worktree.ts';
import { withRepositoryLock } from '../repository-lock.ts';
import { recoverKeptFolders } from '../sandbox/kept-folders.ts';
import { commit } from './commit.ts';
import { reportMatcher } from './exclusions.ts';
import { pinFilters, withPinnedFilters } from './filters.ts';
import { uncommit } from './head.ts';
import { restore, saveAside, snapshot, snapshotAsCommit } from './snapshot.ts';
import { changedTracked, isClean } from './status.ts';
import { findSubmoduleWork } from './submodules.ts';

export function createWorktree(worktree: PoolWorktree, lease: Lease): Worktree {
  const ifUsable = <T>(work: () => Promise<Result<T>>) =>
    catchDiskErrors(
      checkUsable(worktree, lease).then((problem): Promise<Result<T>> | Result<T> => problem ?? work()),
    );
  const ifUsablePinned = <T>(work: (pinned: PoolWorktree) => Promise<Result<T>>) =>
    ifUsable<T>(async () => {
      const pinned = await withPinnedFilters(worktree, mainHolderOf(lease));
      return failed(pinned) ? pinned : work(pinned);
    });
  return {
    root: worktree.root,
    dir: worktree.dir,
    slot: lease.slot,
    snapshot: () => ifUsablePinned((pinned) => snapshot(pinned, lease)),
    restore: (target) => ifUsablePinned((pinned) => restore(pinned, lease, target)),
    snapshotAsCommit: (options) =>
      ifUsablePinned(async (pinned) =>
        options?.isToSend && pinned !== worktree ? filtersChanged() : snapshotAsCommit(pinned, lease),
      ),
    saveAside: () => ifUsablePinned((pinned) => saveAside(pinned, lease)),
    isClean: () => ifUsablePinned(isClean),
    commitsMadeHere: () => ifUsable(() => commitsMadeIn(worktree.git, lease.branch)),
    submoduleWork: () =>
      ifUsablePinned(async (pinned) =>
        findSubmoduleWork(pinned, lease.commit, await readOutputMatcher(worktree.context)),
      ),
    changedTracked: () =>
      ifUsablePinned(async (pinned) => {
        const [files, isReport] = [await changedTracked(pinned), reportMatcher(worktree)];
        return failed(files) ? files : files.filter((file) => !isReport(file));
      }),
    uncommit: (onto) => ifUsable(() => uncommit(worktree, lease, onto)),
    commit: (message, options) => ifUsablePinned((pinned) => commit(pinned, lease, message, options)),
    gitConfigDigests: () => ifUsable(() => digestGitConfig(worktree)),
    guardGitConfig: (id) => ifUsable(() => guardGitConfig(worktree, lease, id)),
  };
}

/** Saves git's filters, hooks and config before untrusted code runs, and returns digests to compare afterwards. */
async function guardGitConfig(worktree: PoolWorktree, lease: Lease, id: WatchId) {
  const { context } = worktree;
  const checkout = await readConfig(context.git);
  if (failed(checkout)) return checkout;
  const own = await readConfigElsewhere(worktree.git, checkout);
  if (failed(own)) return own;
  await pinFilters(context, mainHolderOf(lease), id.key, own);
  return (await beginWatch(context, id, checkout.settings, worktree)) ?? digestsOf(worktree, own, checkout);
}

function filtersChanged(): Failure {
  const fix = 'It can be sent once that is accepted or undone.';
  return failure('refused', "Git's filters changed while the ticket ran.", fix);
}

/** The worktree may have been damaged since it was handed out, or released and given to another ticket. */
async function checkUsable(worktree: PoolWorktree, lease: Lease): Promise<Result> {
  const record = await readPoolRecord(worktree.context, worktree.name);
  if (record.lease?.holder !== lease.holder || !(await hasFiles(worktree))) {
    const cause = `The worktree ${worktree.root} was deleted or released.`;
    return failure('missing', cause, 'Run `tflo resume` to make it again from the ticket’s branch.');
  }
  if (!(await isRegistered(worktree)))
    return withRepositoryLock(worktree.context, () => registerAgain(worktree, lease));
  await repairGitLink(worktree);
  await recoverKeptFolders(worktree);
  return undefined;
}
