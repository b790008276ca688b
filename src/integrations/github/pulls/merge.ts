import * as z from 'zod';
import { failed, failure, isTransient, type Failure, type Result } from '../../../model/failure.ts';
import type { Merge, Pull } from '../../../model/ports/pulls.ts';
import { arrayOf } from '../api/client.ts';
import { mergeRefusalOf, replyDespite } from '../api/failures.ts';
import type { Repository } from '../api/repository.ts';
import { readFullPull, type FullPull } from './list.ts';
import { enqueue, type Attempt } from './merge-queue.ts';
import { mergeStateOf, readComputedPull } from './merge-state.ts';

const rules = arrayOf(z.object({ type: z.string() }));
const replyShape = z.object({
  status: z.number(),
  data: z.object({ merged: z.boolean().optional(), message: z.string() }),
});

export async function mergePull(repository: Repository, pull: Pull): Promise<Result<Merge>> {
  const before = await readComputedPull(repository, pull.number);
  if (failed(before)) return before;
  const already = fateOf(before, pull);
  if (already) return already;
  if (before.state !== 'open') return { kind: 'refused', reason: 'It is closed.' };
  const state = mergeStateOf(before);
  if (state.kind === 'blocked') return state;
  if (state.kind === 'conflicting') return { kind: 'refused', reason: `It conflicts with ${pull.base}.` };
  if (state.kind === 'unknown') return notYet(pull, 'it has not worked out whether it can be merged.');
  const outcome = await (state.kind === 'behind'
    ? update(repository, pull)
    : attempt(repository, pull, before.node_id));
  if (failed(outcome) ? outcome.kind === 'limit' : ['merged', 'queued', 'updated'].includes(outcome.kind))
    return outcome;

  // The reply may have been lost, or be to a second try after a first that worked.
  const after = await readFullPull(repository, pull.number);
  if (failed(after)) return failed(outcome) ? outcome : after;
  const fate = fateOf(after, pull);
  if (fate) return fate;
  if (failed(outcome) || outcome.kind !== 'refused') return outcome;
  const { reason, tag } = outcome;
  // Unless it conflicts now, the base moved just then, and GitHub had not caught up.
  const isEarly = after.state === 'open' && after.mergeable !== false && tag === 'not-mergeable';
  return isEarly || tag === 'overtaken' ? notYet(pull, reason) : { kind: 'refused', reason };
}

function notYet({ number }: Pull, reason: string): Failure {
  return failure('network', `GitHub cannot merge #${number} just now: ${reason}`, 'Try again in a minute.');
}

/** GitHub merges the base in. No commit is rewritten, and approvals hold as long as the diff stays the same. */
async function update({ client, at }: Repository, { number, head }: Pull): Promise<Result<Attempt>> {
  const reply = await client.ask(`bring #${number} up to date`, replyShape, ({ rest }) =>
    replyDespite([422], rest.pulls.updateBranch({ ...at, pull_number: number, expected_head_sha: head })),
  );
  if (failed(reply)) return reply;
  return reply.status === 422 ? mergeRefusalOf(reply.data.message) : { kind: 'updated' };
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
