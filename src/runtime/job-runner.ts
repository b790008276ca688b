// Runs jobs side by side for a long-lived command. The loop and the conductor each supply a `Schedule`, which
// says what to start next and when to stop.
import { setTimeout as sleep } from 'node:timers/promises';

/** A job that has been started. No two running jobs may share an id. */
export interface RunningJob<Outcome> {
  id: string;
  done: Promise<Outcome>;
}

/** The ids of the running jobs. It is a live view, which changes as jobs end. */
export type Running = ReadonlyMap<string, unknown>;

export interface Schedule<Outcome, Reason> {
  /** `startNext` is called only while fewer jobs than this are running. */
  limit: number;
  /** Starts whatever is due, which may be nothing. */
  startNext(running: Running): Promise<RunningJob<Outcome>[]>;
  onEnd(id: string, result: Outcome): void;
  /** Called once in each iteration of `runJobs`, also while the limit is reached. */
  onTurn?(): Promise<void>;
  whyStop(running: Running): Reason | undefined;
  /** How long to sleep after an iteration that started nothing. A job that ends cuts the sleep short. */
  idleMs(): number;
}

/** Runs until `whyStop` gives a reason or something throws. Either way, it first waits for the running jobs. */
export async function runJobs<Outcome, Reason>(schedule: Schedule<Outcome, Reason>): Promise<Reason> {
  const running = new Map<string, Promise<unknown>>();
  const errors: unknown[] = [];
  let wake = new AbortController();

  async function watch({ id, done }: RunningJob<Outcome>): Promise<void> {
    await done.then((result) => schedule.onEnd(id, result)).catch((error: unknown) => errors.push(error));
    running.delete(id);
    wake.abort();
  }

  try {
    for (;;) {
      if (errors.length > 0) throw errors[0];
      wake = new AbortController();
      const started = running.size < schedule.limit ? await schedule.startNext(running) : [];
      for (const job of started) running.set(job.id, watch(job));
      await schedule.onTurn?.();
      if (started.length > 0 || wake.signal.aborted) continue;
      const stopReason = schedule.whyStop(running);
      if (stopReason !== undefined) return stopReason;
      await sleep(schedule.idleMs(), undefined, { signal: wake.signal }).catch(() => undefined);
    }
  } finally {
    await Promise.all(running.values());
  }
}
