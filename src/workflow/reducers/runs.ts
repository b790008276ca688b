// Reducers that begin and end a run.
import { earlierClaimsAfter } from '../../model/budget.ts';
import type { EventOf } from '../../model/event.ts';
import type { Outcome, RunSpec } from '../../model/state.ts';
import { initialSteps, redoBetween, skipOpenSteps } from '../../playbooks/interpreter.ts';
import { oneLine } from '../../support/text.ts';
import { describeChanges } from '../../triage/drift.ts';
import { cancelPendingWork, type Change, type Context } from './context.ts';

/** A run's initial state. The return type forces every field to be listed, so no old value survives. */
export function beginRun(
  previous: Context | Pick<Context, 'round'>,
  { work, stopAfter }: EventOf<'claim'>,
): Context & Record<keyof Context, unknown> {
  return {
    round: previous.round + 1,
    work,
    isCardTaken: false,
    cardSeen: undefined,
    commentsRead: undefined,
    commentRounds: undefined,
    handEdits: undefined,
    strays: undefined,
    gitChanges: undefined,
    activeMs: undefined,
    earlierClaims: 'steps' in previous && previous.round > 0 ? earlierClaimsAfter(previous, work) : undefined,
    worktree: undefined,
    steps: initialSteps(work),
    facts: {},
    attempt: 1,
    failedAttempts: 0,
    judgedAttempts: 0,
    droppedAttempts: undefined,
    byHand: undefined,
    notes: [],
    commit: undefined,
    gateRuns: [],
    exceptions: undefined,
    wasAskedForException: undefined,
    approvedCommit: undefined,
    isBaseAccepted: undefined,
    isUnproven: false,
    waits: 0,
    voids: 0,
    stopAfter,
    pending: [],
    hold: undefined,
    escalation: undefined,
    outcome: undefined,
    isBranchKept: undefined,
    keptCommit: undefined,
    fate: undefined,
    ...(work.rework && 'steps' in previous && carryOverForRework(previous, work)),
  };
}

/** A rework or restack continues from the steps, facts and cost of the run that opened the pull request. */
function carryOverForRework(previous: Context, { rework, playbook }: RunSpec): Change {
  const { facts, notes, exceptions, approvedCommit, activeMs, gateRuns, commentsRead } = previous;
  const finished = { ...previous, steps: skipOpenSteps(previous) };
  return {
    ...{ facts, notes, exceptions, approvedCommit, activeMs },
    commentsRead,
    steps: rework?.kind === 'restack' ? finished.steps : redoBetween(finished, playbook.retryFrom),
    // If the previous run was aborted, its failures concern commits that never reached the pull request.
    gateRuns:
      previous.outcome?.kind === 'pull-request'
        ? gateRuns
        : gateRuns.slice(0, gateRuns.findLastIndex(({ pass }) => pass) + 1),
  };
}

export function mayRecordPullRequestEnding(
  { outcome, work, pending, fate }: Context,
  event: EventOf<'settled'>,
): boolean {
  const hasPullRequest = outcome?.kind === 'pull-request' || work.rework !== undefined;
  return hasPullRequest && pending.length === 0 && fate !== event.fate;
}

type EndingEvent = EventOf<
  'opened' | 'concluded' | 'posted' | 'overtaken' | 'abort' | 'answer' | 'given-back' | 'claim-refused'
>;

export function endRun(context: Context, event: EndingEvent): Change {
  const outcome = outcomeOf(context, event);
  return {
    ...cancelPendingWork(context),
    outcome,
    escalation: undefined,
    hold: undefined,
    stopAfter: undefined,
  };
}

function outcomeOf({ pending, escalation, cardSeen }: Context, event: EndingEvent): Outcome {
  const drift = cardSeen && escalation?.card && describeChanges(cardSeen, escalation.card);
  const leavesCard = drift?.reason === 'card-moved' || undefined;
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
      return {
        kind: 'aborted',
        reason: oneLine(event.note ?? '', 1000),
        leavesCard,
      };
    case 'given-back':
      return { kind: 'given-back', reason: oneLine(event.reason, 3000), fingerprint: event.fingerprint };
    case 'claim-refused':
      return { kind: 'not-claimed', failure: event.failure };
  }
}

export function recordRelease(
  { outcome }: Context,
  { isBranchKept, keptCommit, openPullRequest }: EventOf<'released'>,
): Change {
  return {
    isBranchKept,
    keptCommit,
    worktree: undefined,
    outcome: outcome?.kind === 'aborted' && openPullRequest ? { ...outcome, openPullRequest } : outcome,
  };
}
