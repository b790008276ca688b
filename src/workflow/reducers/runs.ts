// Reducers that begin and end a run.
import { earlierClaimsAfter } from '../../model/budget.ts';
import type { EventOf } from '../../model/event.ts';
import { isDelivered } from '../../model/run.ts';
import type { Outcome, RunSpec } from '../../model/state.ts';
import { initialSteps, redoBetween, skipOpenSteps } from '../../playbooks/interpreter.ts';
import { oneLine } from '../../support/text.ts';
import { describeChanges } from '../../triage/drift.ts';
import { cancelPendingWork, type StateChange, type Context } from './context.ts';

/** A run's initial state. XState merges a change into the old context, so every old field is cleared first. */
export function beginRun(previous: Context | Pick<Context, 'round'>, event: EventOf<'claim'>): Context {
  const { work, stopAfter } = event;
  return {
    ...Object.fromEntries(Object.keys(previous).map((key) => [key, undefined])),
    round: previous.round + 1,
    work,
    isCardTaken: false,
    earlierClaims: 'steps' in previous && previous.round > 0 ? earlierClaimsAfter(previous, work) : undefined,
    steps: initialSteps(work),
    facts: {},
    attempt: 1,
    failedAttempts: 0,
    judgedAttempts: 0,
    notes: [],
    gateRuns: [],
    isUnproven: false,
    waits: 0,
    voids: 0,
    stopAfter,
    pending: [],
    ...(work.rework && 'steps' in previous && carryOverForRework(previous, work)),
  };
}

/** A rework or restack continues from the steps, facts and cost of the run that opened the pull request. */
function carryOverForRework(previous: Context, { rework, playbook }: RunSpec): StateChange {
  const { facts, notes, exceptions, approvedCommit, activeMs, gateRuns, commentsRead, messages } = previous;
  const finished = { ...previous, steps: skipOpenSteps(previous) };
  return {
    ...{ facts, notes, exceptions, approvedCommit, activeMs, commentsRead, messages },
    earlierCommentCount: commentsRead?.length,
    steps: rework?.kind === 'rework' ? redoBetween(finished, playbook.retryFrom) : finished.steps,
    baseMerge: rework?.mergesBase && 'due',
    // If the previous run was aborted, its failures concern commits that never reached the pull request.
    gateRuns: isDelivered(previous.outcome)
      ? gateRuns
      : gateRuns.slice(0, gateRuns.findLastIndex(({ pass }) => pass) + 1),
  };
}

export function recordTicketTaken(_context: Context, { card }: EventOf<'card-taken'>): StateChange {
  return { isCardTaken: true, cardSeen: card };
}

export const recordWorktree = (_context: Context, { worktree }: EventOf<'prepared'>) => ({ worktree });

export function mayRecordPullRequestEnding(context: Context, event: EventOf<'settled'>): boolean {
  const { outcome, work, pending, fate } = context;
  const hasPullRequest = outcome?.kind === 'pull-request' || work.rework?.pull !== undefined;
  return hasPullRequest && pending.length === 0 && fate !== event.fate;
}

type EndingEvent = EventOf<
  'opened' | 'concluded' | 'posted' | 'overtaken' | 'abort' | 'answer' | 'given-back' | 'claim-refused'
>;

export function endRun(context: Context, event: EndingEvent): StateChange {
  const outcome = outcomeOf(context, event);
  const cleared = { escalation: undefined, hold: undefined, stopAfter: undefined };
  return { ...cancelPendingWork(context), ...cleared, outcome };
}

function outcomeOf({ pending, escalation, cardSeen }: Context, event: EndingEvent): Outcome {
  const ticketChange = cardSeen && escalation?.card && describeChanges(cardSeen, escalation.card);
  const leavesCard = ticketChange?.reason === 'card-moved' || undefined;
  switch (event.type) {
    case 'opened':
      return { kind: 'pull-request', ...event.pullRequest };
    case 'concluded':
      return { kind: 'branch' };
    case 'posted':
      return { kind: 'comment', ...event.posted };
    case 'overtaken':
      return { kind: 'aborted', reason: event.reason, wasOvertaken: true };
    case 'abort':
      return {
        kind: 'aborted',
        reason: oneLine(event.reason ?? '', 1000),
        wasPublishing: pending.some(({ effect }) => effect.kind === 'open-pull-request') || undefined,
        leavesCard,
      };
    case 'answer':
      return { kind: 'aborted', reason: oneLine(event.note ?? '', 1000), leavesCard };
    case 'given-back':
      return { kind: 'given-back', reason: oneLine(event.reason, 3000), fingerprint: event.fingerprint };
    case 'claim-refused':
      return { kind: 'not-claimed', failure: event.failure };
  }
}

export function recordRelease({ outcome }: Context, event: EventOf<'released'>): StateChange {
  const { isBranchKept, keptCommit, openPullRequest } = event;
  return {
    isBranchKept,
    keptCommit,
    worktree: undefined,
    outcome: outcome?.kind === 'aborted' && openPullRequest ? { ...outcome, openPullRequest } : outcome,
  };
}
