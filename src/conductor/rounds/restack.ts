// Plans a restack: rebases a stacked pull request once the one that it was stacked on is merged.
import { failed } from '../../model/failure.ts';
import { fetchTip, forkPoint } from '../read/change.ts';
import type { Declined, Planner } from './plan.ts';
import { conflictText } from './rework.ts';

const held = (why: string): Declined => ({ why, hold: 'needs-restack' });

export const planRestack: Planner = async (input) => {
  const { services, pulls, pull, published, request, scope, hasOthersCommits } = input;
  const { repository } = services;
  const { stackedOn, baseCommit: from } = published.state.work;
  const parent = stackedOn && (await pulls.get(stackedOn.pull));
  if (failed(parent)) return parent;
  if (!stackedOn || !parent || parent.state === 'open') return { why: 'It needs no restack.' };
  const base = pull.base === parent.branch ? stackedOn.trunk : pull.base;
  const tip = await fetchTip(repository, base);
  if (failed(tip)) return tip;
  const plan = { base, stackedOn: undefined, feedback: [] };

  // If a person has already rebased it, the round only has to prove the result.
  const { mergeCommit } = parent;
  const isDone =
    parent.state === 'closed'
      ? pull.base !== parent.branch
      : mergeCommit !== undefined && (await repository.mergeBase(mergeCommit, pull.head)) === mergeCommit;
  if (isDone) {
    const baseCommit = await forkPoint(repository, tip, pull);
    return failed(baseCommit) ? baseCommit : { ...plan, baseCommit, start: pull.head };
  }
  if (parent.state === 'closed')
    return held(
      `It is stacked on pull request ${parent.number}, which was closed unmerged. Close it too, or rebase it and change its base.`,
    );
  const byHand = `Rebase it onto ${base}, or merge that into it.`;
  if (hasOthersCommits)
    return held(`It has commits that tflo did not make, and tflo never rewrites those. ${byHand}`);
  const rebased = await services.worktrees.combine({
    kind: 'rebase',
    commit: pull.head,
    onto: tip,
    from,
    holder: request.marker,
    scope,
  });
  if (failed(rebased)) return rebased;
  return 'commit' in rebased
    ? { ...plan, baseCommit: tip, start: rebased.commit }
    : held(`${conflictText(base, rebased.conflicts)} ${byHand}`);
};
