import { setTimeout as sleep } from 'node:timers/promises';

/** Runs `beside` again and again, a pause apart, for as long as `work` runs. No run of it outlives that. */
export async function whileRepeating<T>(
  pauseMs: number,
  beside: () => Promise<unknown>,
  work: () => Promise<T>,
): Promise<T> {
  const ending = new AbortController();
  const crashes: unknown[] = [];
  async function repeat(): Promise<void> {
    while (await sleep(pauseMs, true, { signal: ending.signal }).catch(() => false)) await beside();
  }
  const repeating = repeat().catch((error: unknown) => void crashes.push(error));
  const result = await work().finally(() => {
    ending.abort();
    return repeating;
  });
  if (crashes.length > 0) throw crashes[0];
  return result;
}
