// How verifying, and the gate's verdict, change the record.
import type { EventOf } from '../../model/event.ts';
import type { Exception } from '../../model/proof.ts';
import type { GateRun } from '../../model/state.ts';
import { redoBetween, redoSteps, skipOpenSteps } from '../../playbooks/interpreter.ts';
import { oneLine } from '../../support/text.ts';
import { withoutWork, type Change, type Context } from './context.ts';
import { withStep } from './steps.ts';

const maxGateRunsKept = 12;

/** Whether there is finished work to verify: a person's, or one that failed only for want of an exception. */
export function mayVerifyNow({ byHand, worktree, gateRuns }: Context, event: EventOf<'verify'>): boolean {
  return (
    worktree !== undefined &&
    (byHand !== undefined ||
      event.byHand === true ||
      (gateRuns.length > 0 && Boolean(event.exceptions?.length)))
  );
}

export function sentToVerify(
  context: Context,
  { stopAfter, byHand, exceptions = [] }: EventOf<'verify'>,
): Change {
  const isReplaced = (old: Exception) =>
    exceptions.some(({ rule, file }) => rule === old.rule && file === old.file);
  return {
    exceptions: [...(context.exceptions ?? []).filter((old) => !isReplaced(old)), ...exceptions],
    escalation: undefined,
    ...withoutWork(context),
    steps: skipOpenSteps(context),
    byHand: context.byHand ?? (byHand ? 'manual' : undefined),
    isUnproven: false,
    hold: undefined,
    stopAfter,
  };
}

export function nextGateRun({ gateRuns }: Context): number {
  return (gateRuns.at(-1)?.run ?? 0) + 1;
}

export function withGateRun(context: Context, event: EventOf<'gate-passed' | 'gate-failed'>): Change {
  const run: GateRun = {
    run: nextGateRun(context),
    attempt: context.attempt,
    commit: event.commit,
    pass: event.type === 'gate-passed',
    findings:
      event.type === 'gate-failed' ? event.findings.slice(0, 10).map((line) => oneLine(line, 300)) : [],
  };
  const { steps = context.steps } = withStep(context, event, () => ({ status: 'done', repair: undefined }));
  return {
    gateRuns: [...context.gateRuns, run].slice(-maxGateRunsKept),
    judgedAttempts: context.failedAttempts + (context.droppedAttempts ?? 0) + 1,
    steps: run.pass ? skipOpenSteps({ ...context, steps }, { judging: true }) : steps,
  };
}

export function reviewDue({ work, steps }: Context): Change {
  return {
    steps: redoSteps(
      steps,
      work.playbook.steps.filter(({ judges }) => judges),
    ),
  };
}

export function needsPerson(_context: Context, { setback }: EventOf<'gate-failed'>): boolean {
  return setback === 'protected' || setback === 'undecided';
}

export function mayAskForException(
  { wasAskedForException }: Context,
  { setback }: EventOf<'gate-failed'>,
): boolean {
  return setback === 'needs-exception' && !wasAskedForException;
}

export function askedForException(context: Context): Change {
  return { steps: nextAttempt(context).steps, wasAskedForException: true };
}

export function nextAttempt(context: Context): Change {
  const { attempt, failedAttempts, work } = context;
  return {
    attempt: attempt + 1,
    failedAttempts: failedAttempts + 1,
    steps: redoBetween(context, work.playbook.retryFrom),
  };
}

/** After a rebase, the commits at which adopted work or a rework began are no longer in the branch. */
export function onNewBase({ work }: Context, { by, baseCommit }: EventOf<'base-followed'>): Change {
  const { adopted, rework } = work;
  const restarted = by === 'rebase' && {
    adopted: adopted && { ...adopted, commit: baseCommit },
    rework: rework && { ...rework, start: baseCommit, isRebased: true },
  };
  return { work: { ...work, baseCommit, ...restarted } };
}

/** What is published next must be proven, even if a draft was asked for before. */
export function voided({ voids }: Context): Change {
  return { voids: voids + 1, isUnproven: false };
}
