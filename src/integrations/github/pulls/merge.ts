// Merges a pull request. GitHub lets an administrator's token bypass a branch's rules, so the merge state is
// checked first.
import * as z from 'zod';
import { failed, failure, isTransient, type Failure, type Result } from '../../../model/failure.ts';
import type { MergeOutcome, Pull } from '../../../model/ports/pulls.ts';
import { arrayOf } from '../api/client.ts';
import { acceptStatuses, toMergeRefusal } from '../api/failures.ts';
import type { Repository } from '../api/repository.ts';
import { readComputedPull, readFullPull, toMergeState, type FullPull } from './list.ts';
import { enqueue, type Attempt } from './merge-queue.ts';

const rules = arrayOf(z.object({ type: z.string() }));
const replyShape = z.object({
  status: z.number(),
  data: z.object({ merged: z.boolean().optional(), message: z.string() }),
});

export async function mergePull(repository: Repository, pull: Pull): Promise<Result<MergeOutcome>> {
  const before = await readComputedPull(repository, pull.number);
  if (failed(before)) return before;
  const earlierChange = detectChange(before, pull);
  if (earlierChange) return earlierChange;
  if (before.state !== 'open') return { kind: 'refused', reason: 'It is closed.' };
  const state = toMergeState(before);
  if (state.kind === 'blocked') return state;
  if (state.kind === 'conflicting') return { kind: 'refused', reason: `It conflicts with ${pull.base}.` };
  if (state.kind === 'unknown') return notYet(pull, 'it has not worked out whether it can be merged.');
  const outcome = await (state.kind === 'behind'
    ? updateBranch(repository, pull)
    : requestMerge(repository, pull, before.node_id));
  if (failed(outcome) ? outcome.kind === 'limit' : ['merged', 'queued', 'updated'].includes(outcome.kind))
    return outcome;

  // The reply may have been lost, or may be the answer to a retry of a request that worked.
  const after = await readFullPull(repository, pull.number);
  if (failed(after)) return failed(outcome) ? outcome : after;
  const change = detectChange(after, pull);
  if (change) return change;
  if (failed(outcome) || outcome.kind !== 'refused') return outcome;
  const { reason, tag } = outcome;
  // "Not mergeable" without a conflict means that the base had just moved, and GitHub had not caught up.
  const isEarly = after.state === 'open' && after.mergeable !== false && tag === 'not-mergeable';
  return isEarly || tag === 'overtaken' ? notYet(pull, reason) : { kind: 'refused', reason };
}

function notYet({ number }: Pull, reason: string): Failure {
  return failure('network', `GitHub cannot merge #${number} just now: ${reason}`, 'Try again in a minute.');
}

/** Has GitHub merge the base in. No commit is rewritten, and approvals last while the diff stays the same. */
async function updateBranch({ client, at }: Repository, { number, head }: Pull): Promise<Result<Attempt>> {
  const reply = await client.request(`bring #${number} up to date`, replyShape, ({ rest }) =>
    acceptStatuses([422], rest.pulls.updateBranch({ ...at, pull_number: number, expected_head_sha: head })),
  );
  if (failed(reply)) return reply;
  return reply.status === 422 ? toMergeRefusal(reply.data.message) : { kind: 'updated' };
}

/** Notices a merge, or a change of head or base since the approval. GitHub itself guards only the head. */
function detectChange(now: FullPull, pull: Pull): MergeOutcome | undefined {
  if (now.merged_at) return { kind: 'merged' };
  return now.head.sha === pull.head && now.base.ref === pull.base ? undefined : { kind: 'moved' };
}

async function requestMerge(repository: Repository, pull: Pull, nodeId: string): Promise<Result<Attempt>> {
  const { client, at, list } = repository;
  const { base: branch } = pull;
  // The rules are read first, because GitHub would not refuse a token that may bypass the queue.
  const found = await list(`read the rules of ${branch}`, rules, 'rules/branches/{branch}', { branch });
  if (failed(found) && isTransient(found)) return found;
  if (!failed(found) && found.some(({ type }) => type === 'merge_queue'))
    return enqueue(repository, pull, nodeId);

  const fields = {
    ...at,
    pull_number: pull.number,
    sha: pull.head,
    commit_title: `${pull.title} (#${pull.number})`,
  };
  const reply = await client.request(`merge #${pull.number}`, replyShape, ({ rest }) =>
    acceptStatuses([405, 409, 422], rest.pulls.merge({ ...fields, merge_method: 'squash' })),
  );
  if (failed(reply)) return reply;
  const { merged, message } = reply.data;
  if (merged) return { kind: 'merged' };
  const refusal = toMergeRefusal(message, reply.status);
  if (refusal.tag === 'head-moved') return { kind: 'moved' };
  return refusal.tag === 'needs-queue' ? enqueue(repository, pull, nodeId) : refusal;
}
