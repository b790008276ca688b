// Sends writes so that a retry never applies one twice.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { keyedMutex } from '../../../support/keyed-mutex.ts';
import type { GitHubClient, Send } from './client.ts';
import type { Repository } from './repository.ts';

/** Reads the current state from GitHub, and returns the requests that are still needed. */
export type WritePlan = () => Promise<Result<Send[]>>;

/** Without this lock, two writes could read the same state and both be sent. */
const withLock = keyedMutex();

/**
 * Sends the requests that `plan` returns. A failed write may still have been applied, or someone else may have
 * made the change, so `plan` runs again before every retry. Plans with the same `lockKey` run one at a time, and
 * must not nest.
 */
export function applyWrites(
  repository: Repository,
  lockKey: number | string,
  goal: string,
  plan: WritePlan,
): Promise<Result> {
  const { client, name } = repository;
  return withLock(`${client.options.apiUrl} ${name} ${lockKey}`, async () => {
    let problem: Result;
    for (let retry = 0; ; retry++) {
      const mayRetry = !problem || (problem.kind === 'network' && (await client.backOff(retry - 1)));
      const needed = await plan();
      if (failed(needed)) return needed;
      if (needed.length === 0) return undefined;
      if (!mayRetry) return problem;
      problem = await sendAll(client, goal, needed);
      if (!problem || problem.kind === 'login' || problem.kind === 'limit') return problem;
    }
  });
}

/** Retries a POST that is harmless if it is applied twice. */
export async function sendWithRetries(client: GitHubClient, goal: string, write: Send): Promise<Result> {
  for (let retry = 0; ; retry++) {
    const problem = await sendAll(client, goal, [write]);
    if (problem?.kind !== 'network' || !(await client.backOff(retry))) return problem;
  }
}

async function sendAll(client: GitHubClient, goal: string, writes: readonly Send[]): Promise<Result> {
  for (const write of writes) {
    // Any JSON is accepted, because a write that worked must not fail over the form of its reply.
    const reply = await client.request(goal, z.union([z.object({}), z.array(z.unknown())]), write);
    if (failed(reply)) return reply;
  }
  return undefined;
}
