// Time limits for a process. Time during which the computer sleeps does not count.
import type { ProcessSpec } from '../../model/ports/processes.ts';
import { awakeClock } from '../../support/time.ts';

const tickMs = 50;

export function watchTime(
  { timeoutMs, silenceMs = Infinity, isBusy }: Pick<ProcessSpec, 'timeoutMs' | 'silenceMs' | 'isBusy'>,
  onLimit: (limit: 'timeout' | 'silent') => void,
) {
  const elapsedMs = awakeClock();
  let lastOutputAtMs = 0;
  const timer = setInterval(() => {
    const nowMs = elapsedMs();
    if (nowMs >= timeoutMs) onLimit('timeout');
    else if (isBusy?.()) lastOutputAtMs = nowMs;
    else if (nowMs - lastOutputAtMs >= silenceMs) onLimit('silent');
  }, tickMs);
  return {
    /** Call this whenever the process prints something. */
    noteOutput() {
      lastOutputAtMs = elapsedMs();
    },
    /** Stops the timer, and returns the elapsed time. */
    stop() {
      clearInterval(timer);
      return Math.round(elapsedMs());
    },
  };
}

/** Waits for `work`, which must not reject, for at most `timeoutMs`. */
export async function waitAtMost(timeoutMs: number, work: Promise<unknown>): Promise<void> {
  let limits: ReturnType<typeof watchTime> | undefined;
  await Promise.race([work, new Promise((resolve) => (limits = watchTime({ timeoutMs }, resolve)))]);
  limits?.stop();
}
