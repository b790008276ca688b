// Who edited an issue's body, and when. Only GraphQL tells, and it has no conditional requests.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import { digest } from '../../../support/text.ts';
import { askGraphQl } from '../api/graphql.ts';
import { userShape } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';
import type { Issue } from './issues.ts';

const query = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      body
      userContentEdits(first: 100) { totalCount nodes { editedAt editor { __typename login } } }
    }
  }
}`;

const editor = z.object({ __typename: z.string(), login: z.string() }).nullable();
const history = z.object({
  body: z.string(),
  userContentEdits: z.object({
    totalCount: z.number(),
    nodes: z.array(z.object({ editedAt: z.string(), editor })),
  }),
});
const replyShape = z.object({
  data: z
    .object({ repository: z.object({ issue: history }) })
    .optional()
    .catch(undefined),
  errors: z.array(z.unknown()).default([]),
});
const editsShape = z.array(z.object({ at: z.string(), by: userShape })).nullable();

/** Null where GitHub does not tell, or not all. */
export type BodyEdits = z.infer<typeof editsShape>;

export async function readBodyEdits({ client, at }: Repository, issue: Issue): Promise<Result<BodyEdits>> {
  const key = `edits ${client.options.apiUrl} ${issue.id}`;
  // `updated_at` alone would miss a second change within one second.
  const tag = `${issue.updated_at} ${digest(issue.body ?? '')}`;
  const known = client.cache.get(key, editsShape);
  if (known?.tag === tag) return known.value;

  const goal = `find out who edited #${issue.number}`;
  const reply = await askGraphQl(client, goal, replyShape, query, { ...at, number: issue.number });
  if (failed(reply) && isTransient(reply)) return reply;
  const told = failed(reply) || reply.errors.length > 0 ? undefined : reply.data?.repository.issue;
  // The history of another version of the body says nothing of this one, and the next look may do better.
  if (told && squeezed(told.body) !== squeezed(issue.body ?? '')) return null;
  const edits = told ? editsOf(told, issue) : null;
  client.cache.set(key, tag, edits);
  return edits;
}

const squeezed = (text: string) => text.replace(/\s+/g, ' ').trim();

function editsOf(
  { userContentEdits: { totalCount, nodes } }: z.infer<typeof history>,
  issue: Issue,
): BodyEdits {
  if (totalCount > nodes.length) return null;
  return (
    nodes
      // The history of an edited body begins with the original.
      .filter(({ editedAt }) => Date.parse(editedAt) > Date.parse(issue.created_at))
      .map(({ editedAt, editor: by }) => ({
        at: editedAt,
        by: by && { login: by.__typename === 'Bot' ? `${by.login}[bot]` : by.login, type: by.__typename },
      }))
  );
}
