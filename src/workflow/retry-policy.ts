// Decides what happens when an effect fails for a reason outside the ticket, such as a lost network: wait and
// retry, pause for a person, or defer the effect. None of these counts as an attempt.
import { isBackgroundEffect } from '../model/effect.ts';
import type { EventOf } from '../model/event.ts';
import { isTransient, type Failure } from '../model/failure.ts';
import type { Context } from './reducers/context.ts';

const firstWaitMs = 2000;
const firstLimitWaitMs = 60_000;
const maxBackoffMs = 5 * 60_000;
const maxWaitMs = 8 * 24 * 3_600_000;

/** The backoff reaches this after about half a day. The run then pauses, so that a person can investigate. */
export const maxWaits = 150;

export function applyEffectFailure(context: Context, event: EventOf<'effect-failed'>): Partial<Context> {
  const { failure } = event;
  const failing = context.pending.find(({ id }) => id === event.effect);
  // After the run has ended, no effect is worth keeping the process waiting, so every failure is deferred.
  if (failing && (isBackgroundEffect(failing.effect) || context.outcome)) {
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
  if (statedMs > 0) return Math.min(statedMs, maxWaitMs);
  const isLimitWithoutResetTime = kind === 'limit' && retryAt === undefined;
  return Math.min((isLimitWithoutResetTime ? firstLimitWaitMs : firstWaitMs) * 2 ** waits, maxBackoffMs);
}
