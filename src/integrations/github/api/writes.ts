import type { Octokit } from '@octokit/rest';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { keyedMutex } from '../../../support/keyed-mutex.ts';
import type { GitHubClient } from './client.ts';
import type { Repository } from './repository.ts';

export type Write = (octokit: Octokit) => Promise<{ data: unknown }>;

/** Looks at GitHub, and gives the requests that are still needed. */
export type Plan = () => Promise<Result<Write[]>>;

/** Two writes that looked at one thing together would both act. */
const inTurn = keyedMutex();

/**
 * A write that fails may have been applied with its reply lost, or been overtaken by somebody else's. So it
 * is never simply sent again: `plan` looks afresh. Plans with one `subject` take turns, and must not nest.
 */
export function carryOut(
  repository: Repository,
  subject: number | string,
  goal: string,
  plan: Plan,
): Promise<Result> {
  const { client, name } = repository;
  return inTurn(`${client.options.apiUrl} ${name} ${subject}`, async () => {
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

/** For a POST that does no harm if it is applied twice. */
export async function sendUntilAnswered(client: GitHubClient, goal: string, write: Write): Promise<Result> {
  for (let retry = 0; ; retry++) {
    const problem = await sendAll(client, goal, [write]);
    if (problem?.kind !== 'network' || !(await client.backOff(retry))) return problem;
  }
}

async function sendAll(client: GitHubClient, goal: string, writes: readonly Write[]): Promise<Result> {
  for (const write of writes) {
    // Any JSON will do: a write that worked must not fail over the shape of its receipt.
    const receipt = await client.ask(goal, z.union([z.object({}), z.array(z.unknown())]), write);
    if (failed(receipt)) return receipt;
  }
  return undefined;
}
