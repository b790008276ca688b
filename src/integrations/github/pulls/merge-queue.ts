// Handing a pull request to GitHub's own merge queue.
import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Merge, Pull } from '../../../model/ports/pulls.ts';
import { redact } from '../../../support/secrets.ts';
import { oneLine } from '../../../support/text.ts';
import { readEvents } from '../api/events.ts';
import { mergeRefusalOf, replyDespite, type MergeRefusal } from '../api/failures.ts';
import { askGraphQl } from '../api/graphql.ts';
import type { Repository } from '../api/repository.ts';
import { isInQueue } from './details.ts';
import { readFullPull } from './list.ts';

export type Attempt = Exclude<Merge, { kind: 'refused' }> | MergeRefusal;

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
  const outcome = (await byRest(repository, pull)) ?? (await byGraphQl(repository, pull, nodeId));
  if (outcome.kind !== 'refused' && outcome.kind !== 'network') return outcome;
  // It may have been there already, or only the reply was lost.
  const history = await readEvents(repository, pull.number);
  if (failed(history)) return history;
  return isInQueue(history) ? { kind: 'queued' } : outcome;
}

/** Undefined where GitHub lacks this way, as Enterprise Server does. */
async function byRest({ client, at }: Repository, pull: Pull): Promise<Result<Attempt | undefined>> {
  const it = { ...at, pull_number: pull.number };
  const path = '/repos/{owner}/{repo}/pulls/{pull_number}/merge-async';
  const reply = await client.find(goalOf(pull), replyShape, ({ request }) =>
    replyDespite([400, 409], request(`PUT ${path}`, { ...it, sha: pull.head, merge_action: 'merge_queue' })),
  );
  if (reply === undefined || failed(reply)) return reply;
  let result = reply.data;
  // A 409 tells of an earlier request, whose outcome is this one's only if it is for the same head.
  const { uuid, expected_head_sha: head = pull.head } = result.details;
  for (let poll = 0; result.status === 'pending' && uuid && head === pull.head && poll < maxPolls; poll++) {
    await client.backOff(Math.min(poll, 1));
    const next = await client.ask(goalOf(pull), resultShape, ({ request }) =>
      request(`GET ${path}/{uuid}`, { ...it, uuid }),
    );
    if (failed(next)) return next;
    result = next;
  }
  if (result.status === 'failed') return mergeRefusalOf(result.details.message);
  if (result.status !== 'pending') return { kind: result.status === 'merged' ? 'merged' : 'queued' };
  return failure(
    'network',
    `GitHub is still busy with a request to merge #${pull.number}.`,
    'Try again in a minute.',
  );
}

async function byGraphQl({ client }: Repository, pull: Pull, id: string): Promise<Result<Attempt>> {
  const reply = await askGraphQl(client, goalOf(pull), mutationShape, mutation, { id, head: pull.head });
  if (failed(reply)) return reply;
  if (!('errors' in reply)) return { kind: 'queued' };
  return mergeRefusalOf(reply.errors.map(({ message }) => message).join(' '));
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
  const reply = await askGraphQl(client, goal, removalShape, removal, { id: pull.node_id });
  if (!failed(reply) && !('errors' in reply)) return undefined;
  // It may have left meanwhile, or only the reply was lost.
  const after = await readEvents(repository, number);
  if (!failed(after) && !isInQueue(after)) return undefined;
  if (failed(reply)) return reply;
  const said = oneLine(redact(reply.errors.map(({ message }) => message).join(' ')), 400);
  return failure('refused', `GitHub keeps #${number} in its merge queue: ${said}`, 'Take it out by hand.');
}
