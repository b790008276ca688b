import { failed, failure, type Failure, type Result } from '../../../model/failure.ts';
import type { Worktree } from '../../../model/ports/worktrees.ts';
import { commitsMadeIn } from '../escaped-commits.ts';
import { guarded } from '../failures.ts';
import { rejoin } from '../pool/folders.ts';
import { readMember, ticketOf, type Lease } from '../pool/leases.ts';
import { readOutputs } from '../pool/outputs.ts';
import { hasEntry, hasFiles, relink, type Site } from '../pool/site.ts';
import { withSharedFiles } from '../shared-files.ts';
import { reportsIn } from './byproducts.ts';
import { commit } from './commit.ts';
import { pinFilters, withPinnedFilters } from './filters.ts';
import { uncommit } from './head.ts';
import { freeze, saveAside } from './save-aside.ts';
import { restore, snapshot } from './snapshot.ts';
import { changedTracked, isClean } from './status.ts';
import { findSubmoduleWork } from './submodules.ts';
import { trusted } from './trusted.ts';

export function createWorktree(site: Site, lease: Lease): Worktree {
  const checked = <T>(work: () => Promise<Result<T>>) =>
    guarded(checkUsable(site, lease).then((problem): Promise<Result<T>> | Result<T> => problem ?? work()));
  const filtered = <T>(work: (pinned: Site) => Promise<Result<T>>) =>
    checked<T>(async () => {
      const pinned = await withPinnedFilters(site, ticketOf(lease));
      return failed(pinned) ? pinned : work(pinned);
    });
  return {
    root: site.root,
    dir: site.dir,
    slot: lease.slot,
    snapshot: () => filtered((pinned) => snapshot(pinned, lease)),
    restore: (moment) => filtered((pinned) => restore(pinned, lease, moment)),
    freeze: (options) =>
      filtered(async (pinned) =>
        options?.isToSend && pinned !== site ? filtersChanged() : freeze(pinned, lease),
      ),
    saveAside: () => filtered((pinned) => saveAside(pinned, lease)),
    isClean: () => filtered((pinned) => isClean(pinned)),
    commitsMadeHere: () => checked(() => commitsMadeIn(site.git, lease.branch)),
    submoduleWork: () =>
      filtered(async (pinned) => findSubmoduleWork(pinned, lease.commit, await readOutputs(site.context))),
    changedTracked: () =>
      filtered(async (pinned) => {
        const [files, isReport] = [await changedTracked(pinned), reportsIn(site)];
        return failed(files) ? files : files.filter((file) => !isReport(file));
      }),
    uncommit: (onto) => checked(() => uncommit(site, lease, onto)),
    commit: (message, options) => filtered((pinned) => commit(pinned, lease, message, options)),
    trusted: () => checked(() => trusted(site)),
    pinFilters: (key) => checked(() => pinFilters(site, ticketOf(lease), key)),
  };
}

function filtersChanged(): Failure {
  return failure(
    'refused',
    "Git's filters changed while the ticket ran.",
    'It can be sent once that is accepted or undone.',
  );
}

/** Anything may have happened since the worktree was handed out. Once released, it may be another ticket's. */
async function checkUsable(site: Site, lease: Lease): Promise<Result> {
  const member = await readMember(site.context, site.name);
  if (member.lease?.holder !== lease.holder || !(await hasFiles(site))) {
    const cause = `The worktree ${site.root} was deleted, or given back.`;
    return failure('missing', cause, 'Run `tflo resume` to make it again from the ticket’s branch.');
  }
  if (!(await hasEntry(site))) return withSharedFiles(site.context, () => rejoin(site, lease));
  await relink(site);
  return undefined;
}
