// What can happen to the base branch while a ticket is open: new commits, a force-push, or an agent's push.
import type { EffectResult } from '../../model/event.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { DroppedQuery, Repository } from '../../model/ports/git.ts';
import { startOf } from '../../model/work.ts';
import type { EffectContext } from '../context.ts';

export async function isAncestor(repository: Repository, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await repository.mergeBase(ancestor, commit)) === ancestor;
}

/**
 * The newest commit that `commit` took from the base branch, and that a force-push has removed from it. That is
 * `base`, where the work began, or one that was merged in later. `own` commits are never taken for one.
 */
export async function removedFromBase(
  repository: Repository,
  { base, own = [], ...query }: DroppedQuery & { base: string; own?: readonly string[] },
): Promise<Result<string | undefined>> {
  const { commit, tip } = query;
  const dropped = await repository.droppedCommits(query);
  if (failed(dropped)) return dropped;
  const later = dropped.find((id) => !own.includes(id));
  if (later !== undefined || (await isAncestor(repository, base, tip))) return later;
  const taken = await repository.mergeBase(base, commit);
  return taken === undefined || (await isAncestor(repository, taken, tip)) ? undefined : taken;
}

/** The same for work in a ticket's worktree, where a pull may have brought commits in without a merge. */
export async function removedFromWork(
  { services, state: { work } }: EffectContext,
  range: { base: string; commit: string; tip: string },
): Promise<Result<string | undefined>> {
  const query = { ...range, branch: work.base, after: startOf(work), usesReflog: true };
  const suspect = await removedFromBase(services.repository, query);
  if (suspect === undefined || failed(suspect)) return suspect;
  // An agent may have pushed the ticket's own commits to the base, and someone has taken them off again.
  const own = (await (await services.worktrees.held(work.marker))?.commitsMadeHere()) ?? [];
  return failed(own) ? own : removedFromBase(services.repository, { ...query, own });
}

/** Undefined without a remote, and for a stacked ticket whose parent's branch went with its merge. */
export async function fetchBase({
  services: { repository },
  state: { work },
}: EffectContext): Promise<Result<string | undefined>> {
  const { remote } = repository;
  const tip = remote && (await repository.fetchBranch(work.base));
  if (tip !== undefined || !remote || work.stackedOn) return tip;
  return failure(
    'missing',
    `The base branch ${work.base} is no longer on ${remote.name}.`,
    "Restore it and run `tflo resume`. If it was renamed, run `tflo abort`, and adopt the ticket's branch with `tflo backfill`.",
  );
}

/** Reports if the work cannot go on from `base`, now that the base branch is at `tip`. */
export async function checkBase(
  context: EffectContext,
  range: { base: string; commit: string; tip: string },
): Promise<Result<EffectResult | undefined>> {
  const { base, tip } = range;
  const escaped = tip === base ? undefined : await checkNothingEscaped(context);
  if (escaped) return escaped;
  const removed = await removedFromWork(context, range);
  if (failed(removed)) return removed;
  const isCurrent = removed === undefined && (await isAncestor(context.services.repository, base, tip));
  return isCurrent ? undefined : { type: 'base-changed', by: 'rebase' };
}

/** The same before the gate, where the remote is asked only if the commit has left the base that this clone knows. */
export async function checkKnownBase(context: EffectContext): Promise<Result<EffectResult | undefined>> {
  const { repository } = context.services;
  const { base: branch, baseCommit: base } = context.state.work;
  const { commit = base } = context.state;
  const known =
    repository.remote && (await repository.resolve(`refs/remotes/${repository.remote.name}/${branch}`));
  if (known === undefined || known === base || (await repository.mergeBase(known, commit)) === base)
    return undefined;
  // An agent can move any local ref, so only the remote's word counts.
  const tip = await fetchBase(context);
  return tip === undefined || failed(tip) ? tip : checkBase(context, { base, commit, tip });
}

/** A stacked ticket whose parent's branch is gone opens on the trunk, and must bring nothing back to that. */
export async function checkTrunk(
  { services: { repository }, state: { work } }: EffectContext,
  commit: string,
): Promise<Result<EffectResult | undefined>> {
  const branch = work.stackedOn?.trunk;
  const tip = branch && (await repository.fetchBranch(branch));
  if (!branch || !tip || failed(tip)) return failed(tip) ? tip : undefined;
  const dropped = await repository.droppedCommits({ branch, tip, commit, usesReflog: true });
  if (failed(dropped)) return dropped;
  const detail = `In the ticket's worktree, run \`git rebase --onto ${tip} ${work.baseCommit}\`.`;
  return dropped.length > 0 ? { type: 'blocked', reason: 'base-rewritten', detail } : undefined;
}

/** Reports if a commit that was made in the holder's worktree is on the base, or on the default branch. */
export async function checkNothingEscaped(
  { services: { repository, worktrees }, state: { work } }: EffectContext,
  holder = work.marker,
): Promise<Result<EffectResult | undefined>> {
  const commits = (await (await worktrees.held(holder))?.commitsMadeHere()) ?? [];
  if (failed(commits)) return commits;
  if (commits.length === 0) return undefined;
  const names = [...new Set([work.base, work.stackedOn?.trunk ?? work.base, 'main', 'master'])];
  const suspects = await repository.branchesContaining(commits, names);
  if (failed(suspects)) return suspects;
  // A push to an address leaves no trace in this clone, and nor does a repair that was made from another one.
  // Offline, the work goes on: the base is always fetched before the push.
  for (const name of names)
    if (name === work.base || suspects.includes(`${repository.remote?.name ?? ''}/${name}`))
      void (await repository.fetchBranch(name));
  const holders = await repository.branchesContaining(commits, names);
  if (failed(holders)) return holders;
  if (holders.length === 0) return undefined;
  return {
    type: 'blocked',
    reason: 'reached-base',
    detail: `The ticket's unproven commits are on ${holders.join(' and ')}.`,
  };
}
