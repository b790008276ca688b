// Plans a round, which is a further run of a ticket on its open pull request. A rework addresses feedback, a
// restack rebases the pull request once the one that it is stacked on has ended, and a third kind resolves a conflict.
import { findCommitRemovedFromBase } from '../../effects/base/changes.ts';
import { findConflicts } from '../../effects/base/conflicts.ts';
import { isPoint, maxFeedbackPoints } from '../../effects/pull-request/feedback.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { BlockingLabel } from '../../model/labels.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Feedback, Pull, Pulls } from '../../model/ports/pulls.ts';
import type { Published } from '../../model/published.ts';
import { maxReworks } from '../../model/run.ts';
import type { Services } from '../../model/services.ts';
import type { Rework, RunSpec, State } from '../../model/state.ts';
import { isOnlyPraise } from '../../support/praise.ts';
import { commentKey, unreadComments, unreadMessages } from '../../triage/comments.ts';
import { noReworksLeft } from '../decide/pulls.ts';
import { fetchTip, mergeBaseOf } from '../read/change.ts';

export interface RoundRequest {
  kind: Rework['kind'];
  marker: string;
  /** What a person has asked for by hand. */
  notes?: Feedback[];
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
} & Partial<Pick<Rework, 'kind' | 'mergesBase' | 'isUncounted'>>;

/** A plan together with what is known of the delivered branch. */
export type PlannedRound = RoundPlan & Pick<Rework, 'pull' | 'head' | 'hasOthersCommits'>;

type Planner = (input: PlannerInput) => Promise<Result<RoundPlan | Declined>>;

const blocked = (why: string): Declined => ({ why, blockingLabel: 'needs-restack' });

/** Collects the failed checks and the unread comments, and chooses the commit to start from. */
export const planRework: Planner = async (input) => {
  const { services, pulls, pull, published, request, scope } = input;
  const { trial: failedTrialMerge, marker: claimId } = request;
  const { repository } = services;
  const { work } = published.state;
  const { stackedOn } = work;
  const notes = [...(request.notes ?? []), ...lateMessages(published.last)];
  const isUncounted = notes.length > 0 || undefined;
  if (published.reworks >= maxReworks && !isUncounted)
    return { why: noReworksLeft, blockingLabel: 'needs-human' };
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
    ...notes,
    ...ticketFeedback,
    ...pullFeedback.filter(({ kind, id }) => kind !== 'check' && !work.rework?.handled.includes(id)),
  ];
  const feedback = [...comments.slice(0, maxFeedbackPoints - failures.length), ...failures];
  if (!feedback.some(isPoint)) {
    const conflicts = failed(tip)
      ? []
      : await findConflicts(services, pull.head, tip, { holder: claimId, scope });
    if (failed(conflicts)) return conflicts;
    if (conflicts.length > 0) return planConflict(input);
    return {
      why:
        feedback.length > 0
          ? 'There is nothing to rework: the review asks for changes, but says nowhere which. Comment on what should change.'
          : 'There is nothing to rework: no check has failed, and no collaborator has said anything new.',
    };
  }
  const plan = { start: pull.head, feedback, isUncounted };
  if (stackedOn) return { ...plan, base: work.base, baseCommit: work.baseCommit, stackedOn };

  if (failed(tip)) return tip;
  // Commits that a force-push removed from the base are not the ticket's, so the round rebases without them.
  const baseCommit = removedCommit || (await mergeBaseOf(repository, tip, pull));
  // The trial's failure appears only with the base merged in, so the rework starts with that merge.
  const mergesBase = fixesTrialMerge && !removedCommit ? {} : undefined;
  return failed(baseCommit) ? baseCommit : { ...plan, base: pull.base, baseCommit, mergesBase };
};

/** The run itself merges the base in, and has any conflict resolved. */
export const planConflict: Planner = async ({ services: { repository }, pull, published }) => {
  const { stackedOn, base, baseCommit } = published.state.work;
  const plan = {
    kind: 'conflict',
    start: pull.head,
    feedback: [],
    mergesBase: {},
  } satisfies Partial<RoundPlan>;
  if (pull.base === base) return { ...plan, base, baseCommit, stackedOn };
  if (stackedOn)
    return blocked(
      `It conflicts with ${pull.base}, but was built on #${stackedOn.pull}, which is not merged.`,
    );
  const tip = await fetchTip(repository, pull.base);
  const forkPoint = failed(tip) ? tip : await mergeBaseOf(repository, tip, pull);
  return failed(forkPoint) ? forkPoint : { ...plan, base: pull.base, baseCommit: forkPoint };
};

/** The messages from `tflo tell` that came as the ticket ended. */
export function lateMessages(state: State): Feedback[] {
  return unreadMessages(state).map((message) => ({
    id: `note-${commentKey(message)}`,
    kind: 'note',
    by: '',
    text: message.text,
  }));
}

/** Returns the ticket's unread comments. `card` is the stored key for the ticket's place on the tracker. */
export async function unreadOnTicket(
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
  if ('commit' in rebased) return { ...plan, baseCommit: tip, start: rebased.commit };
  // A merge has each conflict resolved once, where a rebase could stop at every commit.
  const baseCommit = await mergeBaseOf(repository, tip, pull);
  return failed(baseCommit)
    ? baseCommit
    : { ...plan, baseCommit, start: pull.head, mergesBase: { from: oldBaseCommit } };
};
