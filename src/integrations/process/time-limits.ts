import type { ProcessSpec } from '../../model/ports/processes.ts';
import { awakeClock } from '../../support/time.ts';

const tickMs = 50;

export interface TimeLimits {
  /** The process printed something. */
  heard(): void;
  /** Ends the watch, and gives the time awake. */
  stop(): number;
}

export function watchTime(
  { timeoutMs, silenceMs = Infinity, isBusy }: Pick<ProcessSpec, 'timeoutMs' | 'silenceMs' | 'isBusy'>,
  onLimit: (limit: 'timeout' | 'silent') => void,
): TimeLimits {
  const elapsedMs = awakeClock();
  let heardAtMs = 0;
  const timer = setInterval(() => {
    const nowMs = elapsedMs();
    if (nowMs >= timeoutMs) onLimit('timeout');
    else if (isBusy?.()) heardAtMs = nowMs;
    else if (nowMs - heardAtMs >= silenceMs) onLimit('silent');
  }, tickMs);
  return {
    heard() {
      heardAtMs = elapsedMs();
    },
    stop() {
      clearInterval(timer);
      return Math.round(elapsedMs());
    },
  };
}

/** Waits for `work`, which must not reject, but for no longer than this much time awake. */
export async function waitAtMost(timeoutMs: number, work: Promise<unknown>): Promise<void> {
  let limits: TimeLimits | undefined;
  await Promise.race([work, new Promise((resolve) => (limits = watchTime({ timeoutMs }, resolve)))]);
  limits?.stop();
}
