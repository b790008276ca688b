import { mkdir } from 'node:fs/promises';
import { isDeepStrictEqual } from 'node:util';
import { failed, type Result } from '../../../model/failure.ts';
import type { SetupFailure, WorktreeRequest } from '../../../model/ports/worktrees.ts';
import type { PathList } from '../../../model/ports/git.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { once } from '../../../support/memoize.ts';
import { pathList } from '../../../support/path-list.ts';
import { digest } from '../../../support/text.ts';
import { findCommit, noCommit, unlockBranch } from '../branches.ts';
import { withSharedFiles } from '../shared-files.ts';
import { followMovedSubmodules } from '../worktree/moved-submodules.ts';
import { saveLateWork } from '../worktree/save-aside.ts';
import type { Status } from '../worktree/status.ts';
import { copyFiles, digestFiles } from './copy.ts';
import { readExtras, writeExtras, type Extras } from './extras.ts';
import { addEmpty } from './folders.ts';
import type { Lease } from './leases.ts';
import { relocate } from './relocate.ts';
import { resetTo, updateSubmodules, type Contents } from './reset.ts';
import { planSetup } from './setup-plan.ts';
import { runSetup, type SetupRun } from './setup.ts';
import { forget, relink, type Site } from './site.ts';
import { areUnchanged, deleteExcept, wholeFolder } from './untracked.ts';

export interface Job extends Pick<SetupRun, 'tryElsewhere'> {
  site: Site;
  lease: Lease;
  request: WorktreeRequest;
  /** What `copy` matches in the checkout. */
  wanted: readonly string[];
  /** Whether the folder was made just now. */
  isNew: boolean;
  /** Called if the worktree is left holding its commit and no work. */
  onClean?: () => void;
}

type Reset = Pick<Job, 'site' | 'lease' | 'isNew' | 'onClean'> & { request: Pick<WorktreeRequest, 'scope'> };
type Prepared = Promise<Result<SetupFailure | undefined>>;

/** Leaves nothing of the last holder's but what `setup` made, and that only while it still holds good. */
export async function prepareAfresh(job: Job): Prepared {
  const { site, lease, request } = job;
  const seen = await saveLateWork(site);
  if (failed(seen)) return seen;
  const last = await readExtras(site);
  // A holder that edited a manifest has probably installed from it too.
  const wasLeftAlone = last.setup?.inputs === (await digestFiles(site.root, last.setup?.files ?? []));
  // The reset wipes out the evidence, so this goes on record first.
  if (last.setup && !wasLeftAlone) await writeExtras(site, { ...last, setup: undefined });
  const contents = await resetOrRemake(job, seen);
  if (failed(contents)) return contents;
  faultPoint('git.checked-out');
  const { copied, given } = await whatIsGiven(job, contents.tracked);
  const { plan, outcome } = await survey(site, contents.tracked, given);
  const isCurrent =
    wasLeftAlone &&
    !contents.isRemade &&
    isDeepStrictEqual(last.setup, outcome) &&
    (await areUnchanged(site.root, last.made));
  const kept = isCurrent ? await relocate(site, last, plan) : undefined;
  const isWarm = kept !== undefined;
  const extras: Extras = isWarm
    ? { ...kept, copied, ...(kept.leftByHooks && { leftByHooks: [] }) }
    : { copied, made: [], ...(!plan && { setup: outcome }) };
  if (!isDeepStrictEqual(extras, last)) await writeExtras(site, extras);
  await deleteExcept(site.root, contents.untracked, extras.made);
  await mkdir(site.dir, { recursive: true });
  await copyFiles(site, copied);
  const problem =
    (lease.branch && (await site.git.do(['symbolic-ref', 'HEAD', `refs/heads/${lease.branch}`]))) ||
    (contents.tracked.has('.gitmodules') && (await updateSubmodules(site, request.scope)));
  if (problem) return problem;
  if (plan && !isWarm)
    return runSetup(site, { plan, request, lease, extras, outcome, tryElsewhere: job.tryElsewhere });
  if (contents.isClean && !contents.tracked.has('.gitmodules')) job.onClean?.();
  return undefined;
}

/** Leaves the commit's own files and no others, for work that git does alone. */
export async function clearOut(job: Reset): Promise<Result> {
  await relink(job.site);
  const seen = await saveLateWork(job.site);
  const contents = failed(seen) ? seen : await resetOrRemake(job);
  if (failed(contents)) return contents;
  await deleteExcept(job.site.root, contents.untracked, []);
  return undefined;
}

/**
 * Leaves the holder's files as they are. Its own edits to a manifest do not bring `setup` back: half
 * done, they could make it fail for good, and lock out the very agent that would finish them.
 */
export async function prepareHeld(job: Job): Prepared {
  const { site, lease, request } = job;
  await forget(site, 'locks');
  if (lease.branch) await unlockBranch(site.context, lease.branch);
  const stale = await followMovedSubmodules(
    { ...site, git: site.git.with({ scope: request.scope }) },
    lease.commit,
  );
  if (stale) return stale;
  const listTracked = once(() => site.git.paths(['ls-files', '-z']));
  const [last, taken] = await Promise.all([
    readExtras(site),
    job.wanted.length > 0 ? listTracked() : pathList(''),
  ]);
  if (failed(taken)) return taken;
  const { copied, given } = await whatIsGiven(job, taken, last.copied);
  const extras = { ...last, copied: [...new Set([...last.copied, ...copied])] };
  if (extras.copied.length > last.copied.length) await writeExtras(site, extras);
  await mkdir(site.dir, { recursive: true });
  await copyFiles(site, copied);
  const folders = last.made.filter(([, stamp]) => stamp === wholeFolder);
  if (last.setup?.given === given && (await areUnchanged(site.root, folders))) return undefined;
  const tracked = await listTracked();
  if (failed(tracked)) return tracked;
  const { plan, outcome } = await survey(site, tracked, given);
  return plan && runSetup(site, { plan, request, lease, extras, outcome, tryElsewhere: job.tryElsewhere });
}

/** The files to copy, and a digest of all that comes from the person. */
async function whatIsGiven({ site, wanted }: Job, tracked: PathList, copiedBefore: readonly string[] = []) {
  const { options, prefix, root } = site.context;
  // A file of the commit is never overwritten. One that was copied and then staged is no such file.
  const copied = wanted.filter((file) => !tracked.has(file) || copiedBefore.includes(file));
  return { copied, given: digest(JSON.stringify([options.setup, prefix, await digestFiles(root, copied)])) };
}

async function survey(site: Site, tracked: PathList, given: string) {
  const plan = site.pool === 'plain' ? undefined : await planSetup(site, tracked);
  const files = plan?.files ?? [];
  return { plan, outcome: { given, files, inputs: await digestFiles(site.root, files) } };
}

/** A worktree that cannot be reset, as after a power cut that tore its index, is made again. */
async function resetOrRemake(job: Reset, seen?: Status): Promise<Result<Contents & { isRemade?: true }>> {
  const { site, lease, request } = job;
  const { context } = site;
  const reset = (before?: Status) =>
    resetTo(site, lease.commit, request.scope, job.onClean !== undefined, before);
  const first = await reset(seen);
  if (!failed(first) || first.kind === 'cancelled' || job.isNew) return first;
  if ((await findCommit(context.git, lease.commit)) === undefined) return noCommit(lease.commit);
  const added = await withSharedFiles(context, () => addEmpty(site, lease.commit), request.scope.signal);
  const second = added ?? (await reset());
  return failed(second) ? second : { ...second, isRemade: true };
}
