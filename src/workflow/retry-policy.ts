// What follows when an effect fails for a reason that is not the ticket's fault. No attempt is spent.
import { isSideEffect } from '../model/effect.ts';
import type { EventOf } from '../model/event.ts';
import { isTransient, type Failure } from '../model/failure.ts';
import type { Context } from './reducers/context.ts';

const firstWaitMs = 2000;
const firstLimitWaitMs = 60_000;
const longestGuessMs = 5 * 60_000;
const longestWaitMs = 8 * 24 * 3_600_000;

/** About half a day of guessed waits. Then a person should look. */
export const maxWaits = 150;

export function afterSetback(context: Context, event: EventOf<'effect-failed'>): Partial<Context> {
  const { failure } = event;
  const failing = context.pending.find(({ id }) => id === event.effect);
  // Once the ticket has ended, nothing is worth holding the process for either.
  if (failing && (isSideEffect(failing.effect) || context.outcome)) {
    return {
      pending: context.pending.map((each) => (each === failing ? { ...each, deferred: failure } : each)),
    };
  }
  if (context.hold?.kind === 'paused') return { hold: context.hold };
  if (!isTransient(failure) || context.waits >= maxWaits)
    return { hold: { kind: 'paused', failure }, waits: 0 };
  const nowMs = Date.parse(event.at);
  const until = new Date(nowMs + waitMs(failure, context.waits, nowMs)).toISOString();
  return { hold: { kind: 'waiting', until, failure }, waits: context.waits + 1 };
}

function waitMs({ kind, retryAt }: Failure, waits: number, nowMs: number): number {
  const statedMs = Date.parse(retryAt ?? '') - nowMs;
  if (statedMs > 0) return Math.min(statedMs, longestWaitMs);
  const isUntoldLimit = kind === 'limit' && retryAt === undefined;
  return Math.min((isUntoldLimit ? firstLimitWaitMs : firstWaitMs) * 2 ** waits, longestGuessMs);
}
