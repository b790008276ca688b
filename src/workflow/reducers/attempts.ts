// A person's answer or take-over gives the run a new set of attempts.
import { countAttempts } from '../../model/run.ts';
import type { Context, StateChange } from './context.ts';

export const freshAttempts: StateChange = { attempt: 1, wasAskedForException: undefined };

/** A failed attempt is counted only now, because a draft or an exception could still have used its commit. */
export function abandonAttempt(context: Context): StateChange {
  const failedAttempts = context.failedAttempts + (context.escalation?.reason === 'attempts' ? 1 : 0);
  return { failedAttempts, droppedAttempts: countAttempts(context) - failedAttempts };
}
