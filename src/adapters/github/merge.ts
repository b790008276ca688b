import * as z from 'zod';
import { failed, failure, isTransient, type Result } from '../../model/failure.ts';
import type { Merge, Pull } from '../../model/ports/pulls.ts';
import { arrayOf } from './client.ts';
import { mergeRefusalOf, replyDespite } from './failures.ts';
import { enqueue, type Attempt } from './merge-queue.ts';
import { readFullPull, type FullPull } from './pull-list.ts';
import type { Repository } from './repository.ts';

const rules = arrayOf(z.object({ type: z.string() }));
const replyShape = z.object({
  status: z.number(),
  data: z.object({ merged: z.boolean().optional(), message: z.string() }),
});

export async function mergePull(repository: Repository, pull: Pull): Promise<Result<Merge>> {
  const before = await readFullPull(repository, pull.number);
  if (failed(before)) return before;
  const already = fateOf(before, pull);
  if (already) return already;
  const outcome = await attempt(repository, pull, before.node_id);
  if (failed(outcome) ? outcome.kind === 'limit' : outcome.kind === 'merged' || outcome.kind === 'queued')
    return outcome;

  // The reply may have been lost, or be to a second try after a first that worked.
  const after = await readFullPull(repository, pull.number);
  if (failed(after)) return failed(outcome) ? outcome : after;
  const fate = fateOf(after, pull);
  if (fate) return fate;
  if (failed(outcome) || outcome.kind !== 'refused') return outcome;
  const { reason, tag } = outcome;
  // If it has been worked out just now that it can be merged, that was not known at the refusal.
  const isUncomputed = after.mergeable === null || (after.mergeable === true && before.mergeable === null);
  const isEarly = after.state === 'open' && isUncomputed && tag === 'not-mergeable';
  if (!isEarly && tag !== 'overtaken') return { kind: 'refused', reason };
  return failure(
    'network',
    `GitHub cannot merge #${pull.number} just now: ${reason}`,
    'Try again in a minute.',
  );
}

/** What was approved and tried is this head on this base. GitHub itself guards only the head. */
function fateOf(now: FullPull, pull: Pull): Merge | undefined {
  if (now.merged_at) return { kind: 'merged' };
  return now.head.sha === pull.head && now.base.ref === pull.base ? undefined : { kind: 'moved' };
}

async function attempt(repository: Repository, pull: Pull, nodeId: string): Promise<Result<Attempt>> {
  const { client, at } = repository;
  // Asked first, since a token that may bypass the queue would not be refused.
  const found = await client.list(
    `read the rules of ${pull.base}`,
    rules,
    'GET /repos/{owner}/{repo}/rules/branches/{branch}',
    { ...at, branch: pull.base },
  );
  if (failed(found) && isTransient(found)) return found;
  if (!failed(found) && found.some(({ type }) => type === 'merge_queue'))
    return enqueue(repository, pull, nodeId);

  const fields = {
    ...at,
    pull_number: pull.number,
    sha: pull.head,
    commit_title: `${pull.title} (#${pull.number})`,
  };
  const reply = await client.ask(`merge #${pull.number}`, replyShape, ({ rest }) =>
    replyDespite([405, 409, 422], rest.pulls.merge({ ...fields, merge_method: 'squash' })),
  );
  if (failed(reply)) return reply;
  const { merged, message } = reply.data;
  if (merged) return { kind: 'merged' };
  const refusal = mergeRefusalOf(message, reply.status);
  if (refusal.tag === 'head-moved') return { kind: 'moved' };
  return refusal.tag === 'needs-queue' ? enqueue(repository, pull, nodeId) : refusal;
}
