// Reducers for a person who takes a ticket over, with `tflo take-over` or as the answer to a question.
import { stepsOf } from '../../model/steps.ts';
import { changeSteps, redoBetween, redoSteps } from '../../playbooks/interpreter.ts';
import { abandonAttempt, freshAttempts } from './attempts.ts';
import { cancelPendingWork, type Context, type StateChange } from './context.ts';

/** A comment job changes no files, and a skill has no folder until it has a name. */
export function mayTakeOver({ outcome, work, facts }: Context): boolean {
  return !outcome && work.kind !== 'dispatch' && (work.kind !== 'skill' || facts.skill !== undefined);
}

/** An open question is dropped and not answered, so whatever caused it is asked about again if it still matters. */
export function takeOver(context: Context): StateChange {
  const { steps, escalation, worktree, byHand, hold } = context;
  if (byHand && hold?.kind === 'person' && !escalation) return {};
  const running = stepsOf(context).filter(({ id }) => steps[id]?.status === 'running');
  const marked = changeSteps(
    steps,
    running.filter(({ judges }) => !judges),
    () => ({ wasCutShort: true }),
  );
  const stoppedSteps = [...running.map(({ id }) => id), escalation?.step ?? ''];
  return {
    // The effects that claim the ticket and create its worktree must still run.
    ...(worktree !== undefined && cancelPendingWork(context)),
    ...leaveToPerson({ ...context, steps: marked }, stoppedSteps),
    ...(byHand === 'manual' && { byHand }),
    ...(escalation?.reason === 'conflict' && { baseMerge: 'approved' }),
    isHandingOver: true,
    ...{ escalation: undefined, hold: undefined, stopAfter: undefined, isUnproven: false, voids: 0 },
  };
}

export function workSaved(): StateChange {
  return { isHandingOver: undefined };
}

/** If the change is being built in parts, the finished ones are joined first, for the person to start from. */
export function leaveToPerson(context: Context, stoppedSteps: readonly string[]): StateChange {
  const { work, steps } = context;
  const attempts = { ...freshAttempts, ...abandonAttempt(context) };
  const joinStep = stepsOf(context).find(
    ({ id, joins, writes }) => writes && joins && [id, ...joins].some((each) => stoppedSteps.includes(each)),
  );
  if (!joinStep?.joins) {
    // If the ticket is handed back to the agent, a step must run again instead of reusing its stored reply.
    const reset = {
      ...context,
      steps: redoSteps(
        steps,
        stoppedSteps.map((id) => ({ id })),
      ),
    };
    return { ...attempts, steps: redoBetween(reset, work.playbook.retryFrom), byHand: 'take-over' };
  }
  const unfinishedParts = joinStep.joins.filter((id) => steps[id]?.status !== 'done').map((id) => ({ id }));
  const skipped = changeSteps(steps, unfinishedParts, () => ({ status: 'skipped' }));
  return { ...attempts, steps: changeSteps(skipped, [joinStep], () => ({ isTakenOver: true })) };
}
