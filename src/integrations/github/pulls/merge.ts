// Merges a pull request, directly or through GitHub's own merge queue. GitHub lets an administrator's token
// bypass a branch's rules, so the merge state is checked first.
import * as z from 'zod';
import { failed, failure, isTransient, type Failure, type Result } from '../../../model/failure.ts';
import type { MergeOutcome, Pull } from '../../../model/ports/pulls.ts';
import { redact } from '../../../support/secrets.ts';
import { oneLine } from '../../../support/text.ts';
import { arrayOf, requestGraphQl } from '../api/client.ts';
import { acceptStatuses, toMergeRefusal, type MergeRefusal } from '../api/failures.ts';
import { readEvents } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { isInQueue } from './details.ts';
import { readWithMergeState, readFullPull, toMergeState, type FullPull } from './list.ts';

const rulePages = arrayOf(z.object({ type: z.string() }));
const replyShape = z.object({
  status: z.number(),
  data: z.object({ merged: z.boolean().optional(), message: z.string() }),
});

export async function mergePull(repository: Repository, pull: Pull): Promise<Result<MergeOutcome>> {
  const before = await readWithMergeState(repository, pull.number);
  if (failed(before)) return before;
  const earlierChange = detectChange(before, pull);
  if (earlierChange) return earlierChange;
  if (before.state !== 'open') return { kind: 'refused', reason: 'It is closed.' };
  const state = toMergeState(before);
  if (state.kind === 'blocked') return state;
  if (state.kind === 'conflicting') return { kind: 'refused', reason: `It conflicts with ${pull.base}.` };
  if (state.kind === 'unknown')
    return retryLaterFailure(pull, 'it has not worked out whether it can be merged.');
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
  const isMergeStateStale = after.state === 'open' && after.mergeable !== false && tag === 'not-mergeable';
  return isMergeStateStale || tag === 'lost-race'
    ? retryLaterFailure(pull, reason)
    : { kind: 'refused', reason };
}

function retryLaterFailure({ number }: Pull, reason: string): Failure {
  return failure('network', `GitHub cannot merge #${number} just now: ${reason}`, 'Try again in a minute.');
}

/** Has GitHub merge the base in. No commit is rewritten, and approvals last while the diff stays the same. */
async function updateBranch(
  { client, ownerAndRepo }: Repository,
  { number, head }: Pull,
): Promise<Result<MergeCallResult>> {
  const reply = await client.request(`bring #${number} up to date`, replyShape, ({ rest }) =>
    acceptStatuses(
      [422],
      rest.pulls.updateBranch({ ...ownerAndRepo, pull_number: number, expected_head_sha: head }),
    ),
  );
  if (failed(reply)) return reply;
  return reply.status === 422 ? toMergeRefusal(reply.data.message) : { kind: 'updated' };
}

/** Notices a merge, or a change of head or base since the approval. GitHub itself guards only the head. */
function detectChange(current: FullPull, pull: Pull): MergeOutcome | undefined {
  if (current.merged_at) return { kind: 'merged' };
  return current.head.sha === pull.head && current.base.ref === pull.base ? undefined : { kind: 'moved' };
}

async function requestMerge(
  repository: Repository,
  pull: Pull,
  nodeId: string,
): Promise<Result<MergeCallResult>> {
  const { client, ownerAndRepo, list } = repository;
  const { base: branch } = pull;
  // The rules are read first, because GitHub would not refuse a token that may bypass the queue.
  const rules = await list(`read the rules of ${branch}`, rulePages, 'rules/branches/{branch}', { branch });
  if (failed(rules) && isTransient(rules)) return rules;
  if (!failed(rules) && rules.some(({ type }) => type === 'merge_queue'))
    return enqueue(repository, pull, nodeId);

  const title = `${pull.title} (#${pull.number})`;
  const fields = { ...ownerAndRepo, pull_number: pull.number, sha: pull.head, commit_title: title };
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

type MergeCallResult = Exclude<MergeOutcome, { kind: 'refused' }> | MergeRefusal;

const asyncMergeShape = z.object({
  status: z.enum(['pending', 'merged', 'enqueued', 'failed']),
  details: z.object({
    message: z.string(),
    uuid: z.string().optional(),
    expected_head_sha: z.string().optional(),
  }),
});
const enqueueShape = z.object({ data: asyncMergeShape });
const maxPolls = 10;

const enqueueMutation = `mutation ($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { mergeQueueEntry { id } }
}`;
const mutationShapeOf = (name: string) =>
  z.union([
    z.object({ errors: z.array(z.object({ message: z.string() })).min(1) }),
    z.object({ data: z.object({ [name]: z.object({}) }) }),
  ]);
const enqueueMutationShape = mutationShapeOf('enqueuePullRequest');

const enqueueGoal = ({ number }: Pull) => `add #${number} to the merge queue`;

async function enqueue(repository: Repository, pull: Pull, nodeId: string): Promise<Result<MergeCallResult>> {
  const outcome =
    (await enqueueByRest(repository, pull)) ?? (await enqueueByGraphQl(repository, pull, nodeId));
  if (outcome.kind !== 'refused' && outcome.kind !== 'network') return outcome;
  // The pull request may have been in the queue already, or only the reply was lost.
  const events = await readEvents(repository, pull.number);
  if (failed(events)) return events;
  return isInQueue(events) ? { kind: 'queued' } : outcome;
}

/** Returns undefined if the server lacks this endpoint, as Enterprise Server does. */
async function enqueueByRest(
  { client, ownerAndRepo }: Repository,
  pull: Pull,
): Promise<Result<MergeCallResult | undefined>> {
  const target = { ...ownerAndRepo, pull_number: pull.number };
  const path = '/repos/{owner}/{repo}/pulls/{pull_number}/merge-async';
  const reply = await client.requestIfAny(enqueueGoal(pull), enqueueShape, ({ request }) =>
    acceptStatuses(
      [400, 409],
      request(`PUT ${path}`, { ...target, sha: pull.head, merge_action: 'merge_queue' }),
    ),
  );
  if (reply === undefined || failed(reply)) return reply;
  let result = reply.data;
  // A 409 describes an earlier request. Its outcome applies only if it was for the same head.
  const { uuid, expected_head_sha: head = pull.head } = result.details;
  for (let poll = 0; result.status === 'pending' && uuid && head === pull.head && poll < maxPolls; poll++) {
    await client.backOff(Math.min(poll, 1));
    const next = await client.request(enqueueGoal(pull), asyncMergeShape, ({ request }) =>
      request(`GET ${path}/{uuid}`, { ...target, uuid }),
    );
    if (failed(next)) return next;
    result = next;
  }
  if (result.status === 'failed') return toMergeRefusal(result.details.message);
  if (result.status !== 'pending') return { kind: result.status === 'merged' ? 'merged' : 'queued' };
  const cause = `GitHub is still busy with a request to merge #${pull.number}.`;
  return failure('network', cause, 'Try again in a minute.');
}

async function enqueueByGraphQl(
  { client }: Repository,
  pull: Pull,
  id: string,
): Promise<Result<MergeCallResult>> {
  const reply = await requestGraphQl(client, enqueueGoal(pull), enqueueMutationShape, enqueueMutation, {
    id,
    head: pull.head,
  });
  if (failed(reply)) return reply;
  if (!('errors' in reply)) return { kind: 'queued' };
  return toMergeRefusal(reply.errors.map(({ message }) => message).join(' '));
}

const dequeueMutation =
  'mutation ($id: ID!) { dequeuePullRequest(input: { id: $id }) { mergeQueueEntry { id } } }';
const dequeueMutationShape = mutationShapeOf('dequeuePullRequest');

export async function dequeue(repository: Repository, number: number): Promise<Result> {
  const { client } = repository;
  const [pull, events] = await Promise.all([
    readFullPull(repository, number),
    readEvents(repository, number),
  ]);
  if (failed(pull)) return pull;
  if (failed(events)) return events;
  if (!isInQueue(events)) return undefined;
  const goal = `take #${number} out of the merge queue`;
  const reply = await requestGraphQl(client, goal, dequeueMutationShape, dequeueMutation, {
    id: pull.node_id,
  });
  if (!failed(reply) && !('errors' in reply)) return undefined;
  // The pull request may have left the queue in the meantime, or only the reply was lost.
  const after = await readEvents(repository, number);
  if (!failed(after) && !isInQueue(after)) return undefined;
  if (failed(reply)) return reply;
  const reason = oneLine(redact(reply.errors.map(({ message }) => message).join(' ')), 400);
  return failure('refused', `GitHub keeps #${number} in its merge queue: ${reason}`, 'Take it out by hand.');
}
