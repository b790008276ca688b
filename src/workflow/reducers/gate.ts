// Reducers and guards for the `verifying` phase and the gate's verdict.
import type { EventOf } from '../../model/event.ts';
import type { Exception } from '../../model/proof.ts';
import type { GateRun } from '../../model/state.ts';
import { redoBetween, redoSteps, skipOpenSteps } from '../../playbooks/interpreter.ts';
import { oneLine } from '../../support/text.ts';
import { cancelPendingWork, type StateChange, type Context } from './context.ts';
import { updateStep } from './steps.ts';

const maxGateRunsKept = 12;

/** Whether there is a change to verify: a person's, or one for which the user now gives an exception. */
export function mayVerifyNow({ byHand, worktree, gateRuns }: Context, event: EventOf<'verify'>): boolean {
  const bringsException = gateRuns.length > 0 && Boolean(event.exceptions?.length);
  return worktree !== undefined && (byHand !== undefined || event.byHand === true || bringsException);
}

export function startVerifying(context: Context, event: EventOf<'verify'>): StateChange {
  const { stopAfter, byHand, exceptions = [] } = event;
  const isReplaced = (old: Exception) =>
    exceptions.some(({ rule, file }) => rule === old.rule && file === old.file);
  return {
    exceptions: [...(context.exceptions ?? []).filter((old) => !isReplaced(old)), ...exceptions],
    escalation: undefined,
    ...cancelPendingWork(context),
    steps: skipOpenSteps(context),
    byHand: context.byHand ?? (byHand ? 'manual' : undefined),
    conflict: context.conflict && { ...context.conflict, isResolved: true },
    isHandingOver: undefined,
    isUnproven: false,
    hold: undefined,
    stopAfter,
  };
}

export function nextGateRunNumber({ gateRuns }: Context): number {
  return (gateRuns.at(-1)?.run ?? 0) + 1;
}

export function recordGateRun(context: Context, event: EventOf<'gate-passed' | 'gate-failed'>): StateChange {
  const gateRun: GateRun = {
    run: nextGateRunNumber(context),
    attempt: context.attempt,
    commit: event.commit,
    pass: event.type === 'gate-passed',
    findings:
      event.type === 'gate-failed' ? event.findings.slice(0, 10).map((line) => oneLine(line, 300)) : [],
  };
  const { steps = context.steps } = updateStep(context, event, () => ({ status: 'done', repair: undefined }));
  return {
    gateRuns: [...context.gateRuns, gateRun].slice(-maxGateRunsKept),
    judgedAttempts: context.failedAttempts + (context.droppedAttempts ?? 0) + 1,
    steps: gateRun.pass ? skipOpenSteps({ ...context, steps }, { onlyReview: true }) : steps,
  };
}

export const recordCommit = (_context: Context, { commit }: EventOf<'committed'>): StateChange => ({
  commit,
  isAnswerOnly: undefined,
});

/** Answering questions is not one of the reworks that a pull request may have. */
export function keepEarlierProof({ work }: Context, { commit }: EventOf<'unchanged'>): StateChange {
  const { rework } = work;
  const uncounted = rework && {
    ...rework,
    count: rework.count - (rework.isUncounted ? 0 : 1),
    isUncounted: true,
  };
  return { commit, isAnswerOnly: true, work: { ...work, rework: uncounted } };
}

export function cancelReview(context: Context): StateChange {
  return { ...cancelPendingWork(context), ...resetReview(context) };
}

export function resetReview({ work, steps }: Context): StateChange {
  const reviews = work.playbook.steps.filter(({ judges }) => judges);
  return { steps: redoSteps(steps, reviews) };
}

export function needsPerson(_context: Context, { failureKind }: EventOf<'gate-failed'>): boolean {
  return failureKind === 'protected' || failureKind === 'undecided' || failureKind === 'disputed';
}

/** If the change fails only for lack of an exception, the developer gets one free chance to declare it. */
export function mayAskForException(context: Context, { failureKind }: EventOf<'gate-failed'>): boolean {
  return failureKind === 'needs-exception' && !context.wasAskedForException;
}

export function askForException(context: Context): StateChange {
  return { steps: startNextAttempt(context).steps, wasAskedForException: true };
}

export function startNextAttempt(context: Context): StateChange {
  const { attempt, failedAttempts, work } = context;
  return {
    attempt: attempt + 1,
    failedAttempts: failedAttempts + 1,
    steps: redoBetween(context, work.playbook.retryFrom),
  };
}

/** A rebase replaces the commit at which a person's work (`adopted`) or a rework began, so that moves too. */
export function moveToNewBase({ work }: Context, { by, baseCommit }: EventOf<'base-followed'>): StateChange {
  const { adopted, rework } = work;
  const movedStarts = by === 'rebase' && {
    adopted: adopted && { ...adopted, commit: baseCommit },
    rework: rework && { ...rework, start: baseCommit, isRebased: true },
  };
  return { work: { ...work, baseCommit, ...movedStarts }, baseMerge: undefined };
}

/** The worktree changed, so the next commit must pass the gate even if a draft was asked for before. */
export function voidProof({ voids }: Context): StateChange {
  return { voids: voids + 1, isUnproven: false };
}
