// Implements the `Worktree` port. Each call first checks that the worktree is still intact and still the holder's.
import { failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import type { WatchId, Worktree } from '../../../model/ports/worktrees.ts';
import { digestGitConfig, digestsOf } from '../config-guard/digests.ts';
import { readConfig, readConfigElsewhere } from '../config-guard/settings.ts';
import { beginWatch } from '../config-guard/watches.ts';
import { catchDiskErrors } from '../failures.ts';
import { commitsMadeIn } from '../history.ts';
import { registerAgain } from '../pool/folders.ts';
import { pinOwnerOf, readPoolRecord, type Lease } from '../pool/leases.ts';
import { readOutputs } from '../pool/outputs.ts';
import { hasFiles, isRegistered, repairGitLink, type PoolWorktree } from '../pool/pool-worktree.ts';
import { withRepositoryLock } from '../repository-lock.ts';
import { commit } from './commit.ts';
import { reportsIn } from './exclusions.ts';
import { pinFilters, withPinnedFilters } from './filters.ts';
import { uncommit } from './head.ts';
import { restore, saveAside, snapshot, snapshotAsCommit } from './snapshot.ts';
import { changedTracked, isClean } from './status.ts';
import { findSubmoduleWork } from './submodules.ts';

export function createWorktree(worktree: PoolWorktree, lease: Lease): Worktree {
  const checked = <T>(work: () => Promise<Result<T>>) =>
    catchDiskErrors(
      checkUsable(worktree, lease).then((problem): Promise<Result<T>> | Result<T> => problem ?? work()),
    );
  const filtered = <T>(work: (pinned: PoolWorktree) => Promise<Result<T>>) =>
    checked<T>(async () => {
      const pinned = await withPinnedFilters(worktree, pinOwnerOf(lease));
      return failed(pinned) ? pinned : work(pinned);
    });
  return {
    root: worktree.root,
    dir: worktree.dir,
    slot: lease.slot,
    snapshot: () => filtered((pinned) => snapshot(pinned, lease)),
    restore: (target) => filtered((pinned) => restore(pinned, lease, target)),
    snapshotAsCommit: (options) =>
      filtered(async (pinned) =>
        options?.isToSend && pinned !== worktree ? filtersChanged() : snapshotAsCommit(pinned, lease),
      ),
    saveAside: () => filtered((pinned) => saveAside(pinned, lease)),
    isClean: () => filtered(isClean),
    commitsMadeHere: () => checked(() => commitsMadeIn(worktree.git, lease.branch)),
    submoduleWork: () =>
      filtered(async (pinned) =>
        findSubmoduleWork(pinned, lease.commit, await readOutputs(worktree.context)),
      ),
    changedTracked: () =>
      filtered(async (pinned) => {
        const [files, isReport] = [await changedTracked(pinned), reportsIn(worktree)];
        return failed(files) ? files : files.filter((file) => !isReport(file));
      }),
    uncommit: (onto) => checked(() => uncommit(worktree, lease, onto)),
    commit: (message, options) => filtered((pinned) => commit(pinned, lease, message, options)),
    gitConfigDigests: () => checked(() => digestGitConfig(worktree)),
    guardGitConfig: (id) => checked(() => guardGitConfig(worktree, lease, id)),
  };
}

/** One reading of git's config serves the pin, the watch and the digests. */
async function guardGitConfig(worktree: PoolWorktree, lease: Lease, id: WatchId) {
  const { context } = worktree;
  const checkout = await readConfig(context.git);
  if (failed(checkout)) return checkout;
  const own = await readConfigElsewhere(worktree.git, checkout);
  if (failed(own)) return own;
  await pinFilters(context, pinOwnerOf(lease), id.key, own);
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
  return undefined;
}
