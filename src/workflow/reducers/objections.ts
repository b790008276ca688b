// Reducers for a step that objects to an earlier step's result, and so sends the work back to it.
import type { EventOf } from '../../model/event.ts';
import { stepNamed } from '../../model/steps.ts';
import { changeSteps, redoBetween, stepsBetween } from '../../playbooks/interpreter.ts';
import type { Change, Context } from './context.ts';

type Objected = EventOf<'step-objected'>;

export function mayGoBack(context: Context, { step = '' }: Objected): boolean {
  return (context.steps[step]?.backs ?? 0) < (stepNamed(context, step)?.back?.times ?? 0);
}

export function continuesDespiteObjection(context: Context, { step }: Objected): boolean {
  return stepNamed(context, step)?.back?.goesOn === true;
}

export function applyObjection(context: Context, { step = '' }: Objected): Change {
  const steps = sendBack(context, step, stepNamed(context, step)?.back?.to ?? step);
  return { steps: changeSteps(steps, [{ id: step }], ({ backs = 0 }) => ({ backs: backs + 1 })) };
}

/** Resets the steps from `to` through `by`, and records on `to` whose objection it must answer. */
export function sendBack(context: Context, by: string, to: string): Context['steps'] {
  return changeSteps(redoBetween(context, to, by), stepsBetween(context, to, to), () => ({ sentBackBy: by }));
}
