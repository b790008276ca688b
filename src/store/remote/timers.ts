import { setTimeout as sleep } from 'node:timers/promises';

/** Repeats tasks in the background while a claim is held. */
export function createTimers() {
  const running: { controller: AbortController; done: Promise<void> }[] = [];
  const errors: unknown[] = [];
  return {
    every(pauseMs: number, task: () => Promise<unknown>): void {
      const controller = new AbortController();
      async function repeat(): Promise<void> {
        while (await sleep(pauseMs, true, { signal: controller.signal }).catch(() => false)) await task();
      }
      running.push({ controller, done: repeat().catch((error: unknown) => void errors.push(error)) });
    },
    /** Stops the newest timer first, and waits for each task. Then it throws the first error of any task. */
    async stop(): Promise<void> {
      for (const { controller, done } of running.toReversed()) {
        controller.abort();
        await done;
      }
      if (errors.length > 0) throw errors[0];
    },
  };
}
