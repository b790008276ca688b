// What can happen to the base branch while a ticket is open: new commits, a force-push, or an agent's push.
import type { Report } from '../model/event.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Repository } from '../model/ports/git.ts';
import type { EffectContext } from './world.ts';

export async function isAncestor(repository: Repository, ancestor: string, commit: string): Promise<boolean> {
  return ancestor === commit || (await repository.mergeBase(ancestor, commit)) === ancestor;
}

/** The newest commit that `commit` took from `base` and that is not on `tip`. There is one only after a force-push. */
export async function removedFromBase(
  repository: Repository,
  { base, commit, tip }: { base: string; commit: string; tip: string },
): Promise<string | undefined> {
  if (await isAncestor(repository, base, tip)) return undefined;
  const taken = await repository.mergeBase(base, commit);
  return taken === undefined || (await isAncestor(repository, taken, tip)) ? undefined : taken;
}

/** Undefined without a remote, and for a stacked ticket whose parent's branch went with its merge. */
export async function fetchBase({
  world: { repository },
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
  { base, tip }: { base: string; tip: string },
): Promise<Result<Report | undefined>> {
  if (tip === base) return undefined;
  return (
    (await checkNothingEscaped(context)) ??
    ((await isAncestor(context.world.repository, base, tip))
      ? undefined
      : { type: 'base-changed', by: 'rebase' })
  );
}

/** The same before the gate, where the remote is asked only if this clone has already seen the base move. */
export async function checkKnownBase(context: EffectContext): Promise<Result<Report | undefined>> {
  const { repository } = context.world;
  const { base: branch, baseCommit: base } = context.state.work;
  const known =
    repository.remote && (await repository.resolve(`refs/remotes/${repository.remote.name}/${branch}`));
  const doubt = known && (await checkBase(context, { base, tip: known }));
  if (!doubt) return undefined;
  // An agent can move any local ref, so only the remote's word counts.
  const tip = await fetchBase(context);
  return tip === undefined || failed(tip) ? tip : checkBase(context, { base, tip });
}

/**
 * Reports if a commit that was made in the ticket's worktree is on the base, or on the default branch.
 * With `fetches`, the base is fetched first, since a push to an address leaves no trace in this clone.
 */
export async function checkNothingEscaped(
  context: EffectContext,
  { fetches = false } = {},
): Promise<Result<Report | undefined>> {
  const { repository, worktrees } = context.world;
  const { marker, base, stackedOn } = context.state.work;
  const commits = (await (await worktrees.held(marker))?.commitsMadeHere()) ?? [];
  if (failed(commits)) return commits;
  if (commits.length === 0) return undefined;
  // Offline, the work goes on. The base is always fetched before the push.
  if (fetches) void (await repository.fetchBranch(base));
  const names = [...new Set([base, stackedOn?.trunk ?? base, 'main', 'master'])];
  const holders = await repository.branchesContaining(commits, names);
  if (failed(holders)) return holders;
  if (holders.length === 0) return undefined;
  return {
    type: 'blocked',
    reason: 'reached-base',
    detail: `The ticket's unproven commits are on ${holders.join(' and ')}.`,
  };
}
