// Plans a round, which is a further run of a ticket on its open pull request. A rework addresses feedback, and
// a restack rebases the pull request once the one that it is stacked on has ended.
import { findCommitRemovedFromBase } from '../../effects/base/changes.ts';
import { maxFeedbackPoints } from '../../effects/pull-request/feedback.ts';
import { titleFor } from '../../effects/pull-request/titles.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { BlockingLabel } from '../../model/labels.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Feedback, Pull, Pulls } from '../../model/ports/pulls.ts';
import type { Published } from '../../model/published.ts';
import { maxReworks } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import type { Rework, RunSpec, State } from '../../model/state.ts';
import { isOnlyPraise } from '../../support/praise.ts';
import { oneLine } from '../../support/text.ts';
import { commentKey, unreadComments } from '../../triage/comments.ts';
import { noReworksLeft } from '../decide/pulls.ts';
import { fetchTip, mergeBaseOf } from '../read/change.ts';

export interface RoundRequest {
  kind: Rework['kind'];
  marker: string;
  /** The output of the checks that failed when this head was merged with its base. */
  trial?: { head: string; output: string };
}

/** Why the round does not begin. `blockingLabel` stops all work on the pull request until a person acts. */
export interface Declined {
  why: string;
  blockingLabel?: BlockingLabel;
}

interface PlannerInput {
  services: Services;
  pulls: Pulls;
  pull: Pull;
  published: Published;
  request: RoundRequest;
  scope: Scope;
  hasOthersCommits: boolean;
}

/** The commit that a round starts from, its base, and the feedback that it must address. */
export type RoundPlan = Pick<RunSpec, 'base' | 'baseCommit' | 'stackedOn'> & {
  start: string;
  feedback: Feedback[];
};

type Planner = (input: PlannerInput) => Promise<Result<RoundPlan | Declined>>;

const blocked = (why: string): Declined => ({ why, blockingLabel: 'needs-restack' });

/** Collects the failed checks and the unread comments, and chooses the commit to start from. */
export const planRework: Planner = async ({ services, pulls, pull, published, request, scope }) => {
  const { trial: failedTrialMerge, marker: claimId } = request;
  const { repository } = services;
  const { work } = published.state;
  const { stackedOn } = work;
  if (published.reworks >= maxReworks) return { why: noReworksLeft, blockingLabel: 'needs-human' };
  const pullFeedback = await pulls.feedback(pull);
  if (failed(pullFeedback)) return pullFeedback;
  const failures = pullFeedback.filter(({ kind }) => kind === 'check').slice(0, maxFeedbackPoints / 2);
  const fixesTrialMerge = failedTrialMerge?.head === pull.head && !stackedOn;
  if (fixesTrialMerge)
    failures.push({
      id: 'trial',
      kind: 'check',
      by: `merged with ${pull.base}`,
      text: failedTrialMerge.output,
    });
  const tip = await fetchTip(repository, pull.base);
  if (failed(tip) && !stackedOn) return tip;
  const range = { branch: pull.base, base: work.baseCommit, commit: pull.head };
  const removedCommit =
    !failed(tip) &&
    pull.base === work.base &&
    (await findCommitRemovedFromBase(repository, { ...range, tip }));
  if (failed(removedCommit)) return removedCommit;
  if (removedCommit) failures.push(forcePushFeedback(pull.base));
  const ticketFeedback = await unreadOnTicket(services, published.state);
  if (failed(ticketFeedback)) return ticketFeedback;
  const comments = [
    ...ticketFeedback,
    ...pullFeedback.filter(({ kind, id }) => kind !== 'check' && !work.rework?.handled.includes(id)),
  ];
  const feedback = [...comments.slice(0, maxFeedbackPoints - failures.length), ...failures];
  if (feedback.length === 0)
    return {
      why: 'There is nothing to rework: no check has failed, and no collaborator has said anything new.',
    };
  if (stackedOn)
    return { base: work.base, baseCommit: work.baseCommit, stackedOn, start: pull.head, feedback };

  if (failed(tip)) return tip;
  // Commits that a force-push removed from the base are not the ticket's, so the round rebases without them.
  if (!fixesTrialMerge || removedCommit) {
    const baseCommit = removedCommit || (await mergeBaseOf(repository, tip, pull));
    return failed(baseCommit) ? baseCommit : { base: pull.base, baseCommit, start: pull.head, feedback };
  }
  // The trial's failure appears only with the base merged in, so the rework starts from that merge.
  const message = titleFor(services.settings.titles.commit, work, `merge ${pull.base}`);
  const merge = { kind: 'merge', commit: pull.head, onto: tip, message } as const;
  const merged = await services.worktrees.combine({ ...merge, holder: claimId, scope });
  if (failed(merged)) return merged;
  return 'commit' in merged
    ? { base: pull.base, baseCommit: tip, start: merged.commit, feedback }
    : blocked(conflictText(pull.base, merged.conflicts));
};

/** Returns the ticket's unread comments. `card` is the stored key for the ticket's place on the tracker. */
async function unreadOnTicket(
  services: Services,
  { work: { card }, commentsRead }: State,
): Promise<Result<Feedback[]>> {
  if (!card) return [];
  const tracker = await services.tracker(card.source);
  const ticket = failed(tracker) ? tracker : await tracker.ticket(card.key);
  if (failed(ticket)) return ticket.kind === 'missing' ? [] : ticket;
  const unread = unreadComments(ticket, commentsRead).filter(({ text }) => !isOnlyPraise(text));
  return unread.map((comment) => ({
    id: `card-${commentKey(comment)}`,
    kind: 'card',
    by: comment.author,
    text: comment.text,
  }));
}

function forcePushFeedback(base: string): Feedback {
  const text = `${base} was force-pushed. tflo rebases the branch itself after this step, so change nothing for this point.`;
  return { id: 'force-push', kind: 'check', by: `up to date with ${base}`, text };
}

export function conflictText(base: string, files: readonly string[]): string {
  return `It conflicts with ${base} in ${oneLine(files.join(', '), 500)}, and tflo resolves no conflict.`;
}

export const planRestack: Planner = async (input) => {
  const { services, pulls, pull, published, request, scope, hasOthersCommits } = input;
  const { repository } = services;
  const { stackedOn, baseCommit: oldBaseCommit } = published.state.work;
  const parent = stackedOn && (await pulls.get(stackedOn.pull));
  if (failed(parent)) return parent;
  if (!stackedOn || !parent || parent.state === 'open') return { why: 'It needs no restack.' };
  const base = pull.base === parent.branch ? stackedOn.trunk : pull.base;
  const tip = await fetchTip(repository, base);
  if (failed(tip)) return tip;
  const plan = { base, stackedOn: undefined, feedback: [] };

  // If a person has already rebased it, the round only has to prove the result.
  const { mergeCommit } = parent;
  const isAlreadyRebased =
    parent.state === 'closed'
      ? pull.base !== parent.branch
      : mergeCommit !== undefined && (await repository.mergeBase(mergeCommit, pull.head)) === mergeCommit;
  if (isAlreadyRebased) {
    const baseCommit = await mergeBaseOf(repository, tip, pull);
    return failed(baseCommit) ? baseCommit : { ...plan, baseCommit, start: pull.head };
  }
  if (parent.state === 'closed')
    return blocked(
      `It is stacked on pull request ${parent.number}, which was closed unmerged. Close it too, or rebase it and change its base.`,
    );
  const manualAdvice = `Rebase it onto ${base}, or merge that into it.`;
  if (hasOthersCommits)
    return blocked(`It has commits that tflo did not make, and tflo never rewrites those. ${manualAdvice}`);
  const rebase = { kind: 'rebase', commit: pull.head, onto: tip, from: oldBaseCommit } as const;
  const rebased = await services.worktrees.combine({ ...rebase, holder: request.marker, scope });
  if (failed(rebased)) return rebased;
  return 'commit' in rebased
    ? { ...plan, baseCommit: tip, start: rebased.commit }
    : blocked(`${conflictText(base, rebased.conflicts)} ${manualAdvice}`);
};
