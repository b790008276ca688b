import { setTimeout as sleep } from 'node:timers/promises';
import type { ThrottlingOptions } from '@octokit/plugin-throttling';

type Gate = NonNullable<ThrottlingOptions['write']>;

// GitHub allows 80 creations a minute, which is 20 at once and then one a second.
const burst = 20;
const spacingMs = 1000;

/** Gives a function that books the next write, and says how long that write must wait. */
export function createWriteBudget(): (nowMs: number) => number {
  let paidUntilMs = -Infinity;
  return (nowMs) => {
    paidUntilMs = Math.max(paidUntilMs, nowMs) + spacingMs;
    return Math.max(0, paidUntilMs - burst * spacingMs - nowMs);
  };
}

/**
 * Replaces the throttling plugin's own gates, which put up to three seconds between any two writes,
 * though a ticket makes only a handful. No timer runs unless a write is waiting.
 */
export function writeGates(): { write: Gate; notifications: Gate } {
  const book = createWriteBudget();
  return { write: gate(() => book(performance.now())), notifications: gate(() => 0) };
}

function gate(nextWaitMs: () => number): Gate {
  const schedule = async () => {
    const waitMs = nextWaitMs();
    if (waitMs > 0) await sleep(waitMs);
  };
  // The plugin asks for a whole Bottleneck group, but only ever awaits `key(…).schedule(…)`.
  return { key: () => ({ schedule }) } as unknown as Gate;
}
