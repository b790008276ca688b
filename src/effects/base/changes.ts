// Detects what can happen to the base branch while a ticket is open: it gains commits, someone force-pushes
// it, or an agent pushes unproven work to it.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { DroppedQuery, Repository } from '../../model/ports/repository.ts';
import { startCommitOf } from '../../model/run.ts';
import { blocked, type Obstacle, type EffectContext } from '../context.ts';

/** `commit` was built on `base`, and the base branch is now at `tip`. */
type BaseRange = Record<'base' | 'commit' | 'tip', string>;

export async function isAncestor(repository: Repository, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await repository.mergeBase(ancestor, commit)) === ancestor;
}

/**
 * The newest commit that `commit` inherited from the base branch and that a force-push has since removed from
 * it. That is either `base`, where the work began, or a commit merged in later. Commits in `own` never count.
 */
export async function findCommitRemovedFromBase(
  repository: Repository,
  { base, own = [], ...query }: DroppedQuery & { base: string; own?: readonly string[] },
): Promise<Result<string | undefined>> {
  const { commit, tip } = query;
  const dropped = await repository.droppedCommits(query);
  if (failed(dropped)) return dropped;
  const laterCommit = dropped.find((id) => !own.includes(id));
  if (laterCommit !== undefined || (await isAncestor(repository, base, tip))) return laterCommit;
  const inherited = await repository.mergeBase(base, commit);
  return inherited === undefined || (await isAncestor(repository, inherited, tip)) ? undefined : inherited;
}

/** `findCommitRemovedFromBase` for a run's worktree, where `git pull` may have added commits without a merge. */
export async function findRemovedCommitInRun(
  { services, state: { work } }: EffectContext,
  range: BaseRange,
): Promise<Result<string | undefined>> {
  const query = { ...range, branch: work.base, after: startCommitOf(work), usesReflog: true };
  const candidate = await findCommitRemovedFromBase(services.repository, query);
  if (candidate === undefined || failed(candidate)) return candidate;
  // An agent may have pushed the ticket's own commits to the base, and someone may have removed them again.
  const own = (await (await services.worktrees.findHeld(work.marker))?.commitsMadeHere()) ?? [];
  return failed(own) ? own : findCommitRemovedFromBase(services.repository, { ...query, own });
}

/** Fetches the base's tip. Undefined without a remote, or if a stacked ticket's base was deleted. */
export async function fetchBase(context: EffectContext): Promise<Result<string | undefined>> {
  const { repository } = context.services;
  const { work } = context.state;
  const { remote } = repository;
  const tip = remote && (await repository.fetchBranch(work.base));
  if (tip !== undefined || !remote || work.stackedOn) return tip;
  return failure(
    'missing',
    `The base branch ${work.base} is no longer on ${remote.name}.`,
    "Restore it and run `tflo resume`. If it was renamed, run `tflo abort`, and adopt the ticket's branch with `tflo backfill`.",
  );
}

/** With no remote, the base is the local branch. Undefined if that has been rewritten since the work began. */
export async function localBaseTip({ services: { repository }, state: { work } }: EffectContext) {
  const tip = repository.remote ? undefined : await repository.branchHead(work.base);
  return tip !== undefined && (await isAncestor(repository, work.baseCommit, tip)) ? tip : undefined;
}

/** Returns a result if the run cannot continue from `base` now that the base branch is at `tip`. */
export async function checkBaseTip(context: EffectContext, range: BaseRange): Promise<Obstacle> {
  const { base, tip } = range;
  const leakedToBase = tip === base ? undefined : await checkNoCommitReachedBase(context);
  if (leakedToBase) return leakedToBase;
  const removed = await findRemovedCommitInRun(context, range);
  if (failed(removed)) return removed;
  const isCurrent = removed === undefined && (await isAncestor(context.services.repository, base, tip));
  return isCurrent ? undefined : { type: 'base-changed', by: 'rebase' };
}

/**
 * Whether `commit` may be built on another base commit than the run's, for example because someone merged the
 * base into it. This reads only the local remote-tracking ref, so it is just a hint that a fetch is needed.
 */
export async function mayHaveOtherBaseCommit(
  { services: { repository }, state: { work } }: EffectContext,
  commit: string,
): Promise<boolean> {
  const trackedTip =
    repository.remote && (await repository.resolve(`refs/remotes/${repository.remote.name}/${work.base}`));
  if (trackedTip === undefined || trackedTip === work.baseCommit) return false;
  return (await repository.mergeBase(trackedTip, commit)) !== work.baseCommit;
}

/** Where the ticket's own change begins in `commit`. What came with a merge of a newer base is not part of it. */
export async function findBaseOf(context: EffectContext, commit: string): Promise<Result<string>> {
  const { repository } = context.services;
  const { base, baseCommit } = context.state.work;
  if (!(await mayHaveOtherBaseCommit(context, commit))) return baseCommit;
  // An agent can move any local ref, so only the remote is trusted.
  const remoteBase = await repository.freshBase(base);
  if (failed(remoteBase)) return remoteBase;
  const forkPoint = (await repository.mergeBase(remoteBase.commit, commit)) ?? baseCommit;
  return (await repository.mergeBase(forkPoint, baseCommit)) === baseCommit ? forkPoint : baseCommit;
}

/** A stacked ticket targets its base's own base (the trunk) once the former is deleted. Checks that for a force-push. */
export async function checkTrunk(
  { services: { repository }, state: { work } }: EffectContext,
  commit: string,
): Promise<Obstacle> {
  const branch = work.stackedOn?.trunk;
  const tip = branch && (await repository.fetchBranch(branch));
  if (!branch || !tip || failed(tip)) return failed(tip) ? tip : undefined;
  const dropped = await repository.droppedCommits({ branch, tip, commit, usesReflog: true });
  if (failed(dropped)) return dropped;
  const detail = `In the ticket's worktree, run \`git rebase --onto ${tip} ${work.baseCommit}\`.`;
  return dropped.length > 0 ? blocked('base-rewritten', detail) : undefined;
}

/** A confined agent has no login with which to push. The base is checked again before the ticket's own push. */
export async function checkStepPushedNothing(context: EffectContext, holder?: string): Promise<Obstacle> {
  return (await context.services.processes.isConfined())
    ? undefined
    : checkNoCommitReachedBase(context, holder);
}

/** Escalates if a commit made in a worktree is on the base or a default branch. `holder` is the id it is held under. */
export async function checkNoCommitReachedBase(
  { services: { repository, worktrees }, state: { work } }: EffectContext,
  holder = work.marker,
): Promise<Obstacle> {
  const commits = (await (await worktrees.findHeld(holder))?.commitsMadeHere()) ?? [];
  if (failed(commits)) return commits;
  if (commits.length === 0) return undefined;
  const baseBranches = [...new Set([work.base, work.stackedOn?.trunk ?? work.base, 'main', 'master'])];
  const locallyContaining = await repository.branchesContaining(commits, baseBranches);
  if (failed(locallyContaining)) return locallyContaining;
  // A push to a URL leaves no trace in this clone, and neither does a repair made from another clone, so
  // fetch first. A failed fetch is ignored here, because the base is always fetched again before the push.
  for (const name of baseBranches)
    if (name === work.base || locallyContaining.includes(`${repository.remote?.name ?? ''}/${name}`))
      void (await repository.fetchBranch(name));
  const containing = await repository.branchesContaining(commits, baseBranches);
  if (failed(containing)) return containing;
  if (containing.length === 0) return undefined;
  return blocked('reached-base', `The ticket's unproven commits are on ${containing.join(' and ')}.`);
}
