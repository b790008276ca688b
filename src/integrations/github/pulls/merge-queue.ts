// Adds a pull request to GitHub's own merge queue, or removes it.
import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { MergeOutcome, Pull } from '../../../model/ports/pulls.ts';
import { redact } from '../../../support/secrets.ts';
import { oneLine } from '../../../support/text.ts';
import { requestGraphQl } from '../api/client.ts';
import { readEvents } from '../api/events.ts';
import { acceptStatuses, toMergeRefusal, type MergeRefusal } from '../api/failures.ts';
import type { Repository } from '../api/repository.ts';
import { isInQueue } from './details.ts';
import { readFullPull } from './list.ts';

export type Attempt = Exclude<MergeOutcome, { kind: 'refused' }> | MergeRefusal;

const resultShape = z.object({
  status: z.enum(['pending', 'merged', 'enqueued', 'failed']),
  details: z.object({
    message: z.string(),
    uuid: z.string().optional(),
    expected_head_sha: z.string().optional(),
  }),
});
const replyShape = z.object({ data: resultShape });
const maxPolls = 10;

const mutation = `mutation ($id: ID!, $head: GitObjectID!) {
  enqueuePullRequest(input: { pullRequestId: $id, expectedHeadOid: $head }) { mergeQueueEntry { id } }
}`;
const errorsShape = z.object({ errors: z.array(z.object({ message: z.string() })).min(1) });
const mutationShape = z.union([
  errorsShape,
  z.object({ data: z.object({ enqueuePullRequest: z.object({}) }) }),
]);

const goalOf = ({ number }: Pull) => `add #${number} to the merge queue`;

export async function enqueue(repository: Repository, pull: Pull, nodeId: string): Promise<Result<Attempt>> {
  const outcome =
    (await enqueueByRest(repository, pull)) ?? (await enqueueByGraphQl(repository, pull, nodeId));
  if (outcome.kind !== 'refused' && outcome.kind !== 'network') return outcome;
  // The pull request may have been in the queue already, or only the reply was lost.
  const history = await readEvents(repository, pull.number);
  if (failed(history)) return history;
  return isInQueue(history) ? { kind: 'queued' } : outcome;
}

/** Returns undefined if the server lacks this endpoint, as Enterprise Server does. */
async function enqueueByRest({ client, at }: Repository, pull: Pull): Promise<Result<Attempt | undefined>> {
  const target = { ...at, pull_number: pull.number };
  const path = '/repos/{owner}/{repo}/pulls/{pull_number}/merge-async';
  const reply = await client.requestIfAny(goalOf(pull), replyShape, ({ request }) =>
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
    const next = await client.request(goalOf(pull), resultShape, ({ request }) =>
      request(`GET ${path}/{uuid}`, { ...target, uuid }),
    );
    if (failed(next)) return next;
    result = next;
  }
  if (result.status === 'failed') return toMergeRefusal(result.details.message);
  if (result.status !== 'pending') return { kind: result.status === 'merged' ? 'merged' : 'queued' };
  return failure(
    'network',
    `GitHub is still busy with a request to merge #${pull.number}.`,
    'Try again in a minute.',
  );
}

async function enqueueByGraphQl({ client }: Repository, pull: Pull, id: string): Promise<Result<Attempt>> {
  const reply = await requestGraphQl(client, goalOf(pull), mutationShape, mutation, { id, head: pull.head });
  if (failed(reply)) return reply;
  if (!('errors' in reply)) return { kind: 'queued' };
  return toMergeRefusal(reply.errors.map(({ message }) => message).join(' '));
}

const removal = 'mutation ($id: ID!) { dequeuePullRequest(input: { id: $id }) { mergeQueueEntry { id } } }';
const removalShape = z.union([
  errorsShape,
  z.object({ data: z.object({ dequeuePullRequest: z.object({}) }) }),
]);

export async function dequeue(repository: Repository, number: number): Promise<Result> {
  const { client } = repository;
  const [pull, history] = await Promise.all([
    readFullPull(repository, number),
    readEvents(repository, number),
  ]);
  if (failed(pull)) return pull;
  if (failed(history)) return history;
  if (!isInQueue(history)) return undefined;
  const goal = `take #${number} out of the merge queue`;
  const reply = await requestGraphQl(client, goal, removalShape, removal, { id: pull.node_id });
  if (!failed(reply) && !('errors' in reply)) return undefined;
  // The pull request may have left the queue in the meantime, or only the reply was lost.
  const after = await readEvents(repository, number);
  if (!failed(after) && !isInQueue(after)) return undefined;
  if (failed(reply)) return reply;
  const reason = oneLine(redact(reply.errors.map(({ message }) => message).join(' ')), 400);
  return failure('refused', `GitHub keeps #${number} in its merge queue: ${reason}`, 'Take it out by hand.');
}
