// A step's one way back.
import type { EventOf } from '../../model/event.ts';
import { stepNamed } from '../../model/steps.ts';
import { changeSteps, redoBetween, stepsBetween } from '../../playbooks/interpreter.ts';
import type { Change, Context } from './context.ts';

type Objected = EventOf<'step-objected'>;

export function mayGoBack(context: Context, { step = '' }: Objected): boolean {
  return (context.steps[step]?.backs ?? 0) < (stepNamed(context, step)?.back?.times ?? 0);
}

export function goesOnAnyway(context: Context, { step }: Objected): boolean {
  return stepNamed(context, step)?.back?.goesOn === true;
}

export function wentBack(context: Context, { step = '' }: Objected): Change {
  const steps = sentBack(context, step, stepNamed(context, step)?.back?.to ?? step);
  return { steps: changeSteps(steps, [{ id: step }], ({ backs = 0 }) => ({ backs: backs + 1 })) };
}

/** Has everything from `to` up to the step `by` done again, and tells `to` who asks for that. */
export function sentBack(context: Context, by: string, to: string): Context['steps'] {
  return changeSteps(redoBetween(context, to, by), stepsBetween(context, to, to), () => ({ sentBackBy: by }));
}
