// Finds out who wrote, edited and labelled an issue, so that an outsider's text reaches no agent unapproved.
import * as z from 'zod';
import { failed, isTransient, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import { editableText, type Provenance } from '../../../model/ticket.ts';
import { digest } from '../../../support/text.ts';
import { requestGraphQl } from '../api/client.ts';
import { splitCommentKey } from '../api/comments.ts';
import { findLabelApplications, findLabelEvent, readEvents, type IssueEvent } from '../api/labels.ts';
import { isBot, userShape, type User } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';
import { readBody } from './body.ts';
import type { Issue } from './issues.ts';
import type { ListLabels } from './lists.ts';

/** A bot's issue is trusted only if it is tflo's, because another bot may repeat what an outsider typed. */
async function hasTrustedAuthor({ people }: Repository, { user, body }: Issue): Promise<Result<boolean>> {
  if (!isBot(user)) return people.isCollaborator(user);
  return splitCommentKey(body ?? '').commentKey !== undefined && people.mayBeTflo(user);
}

export async function readProvenance(
  repository: Repository,
  issue: Issue,
  labels: readonly string[],
): Promise<Result<Provenance>> {
  const isByCollaborator = await hasTrustedAuthor(repository, issue);
  if (failed(isByCollaborator)) return isByCollaborator;
  const events = isByCollaborator && labels.length === 0 ? [] : await readEvents(repository, issue.number);
  if (failed(events)) return events;
  const applied = await findLabelApplications(repository, events, labels);
  if (failed(applied)) return applied;
  if (isByCollaborator) return { isByCollaborator, applied };
  const editedAt = await findLastOutsiderEdit(repository, issue, events);
  if (failed(editedAt)) return editedAt;
  const words = editableText({ title: issue.title, ...readBody(issue.body) });
  return { isByCollaborator, ...(editedAt !== undefined && { editedAt }), words, applied };
}

/** Whether an outsider's issue is in the to-do list without approval. An issue template can add the label. */
export async function lacksApproval(
  repository: Repository,
  issue: Issue,
  lists: ListLabels,
): Promise<Result<boolean>> {
  const isByCollaborator = await hasTrustedAuthor(repository, issue);
  if (isByCollaborator !== false) return failed(isByCollaborator) && isByCollaborator;
  const events = await readEvents(repository, issue.number);
  if (failed(events)) return events;
  const approval = findApproval(events, lists);
  const isTrusted = await repository.people.isCollaborator(approval?.actor);
  if (failed(isTrusted)) return isTrusted;
  if (!approval || !isTrusted) return true;
  const editedAt = await findLastOutsiderEdit(repository, issue, events);
  if (failed(editedAt)) return editedAt;
  return editedAt !== undefined && Date.parse(editedAt) >= Date.parse(approval.created_at);
}

/**
 * Finds the event with which someone put the issue in the to-do list. When tflo gives up its claim, perhaps
 * with a collaborator's token, it adds the to-do label while the doing label is still there. That is not an
 * approval, so the event before it counts.
 */
function findApproval(events: readonly IssueEvent[], { todo, doing }: ListLabels): IssueEvent | undefined {
  if (!findLabelEvent(events, todo)) return undefined;
  let approval: IssueEvent | undefined;
  let hasDoingLabel = false;
  for (const event of events) {
    const name = event.label?.name ?? '';
    if (isSameLabel(name, doing)) hasDoingLabel = event.event === 'labeled';
    else if (isSameLabel(name, todo) && event.event === 'labeled' && !hasDoingLabel) approval = event;
  }
  return approval;
}

/** Returns the time of the last change that an outsider made to the title or the body, if there was one. */
async function findLastOutsiderEdit(repository: Repository, issue: Issue, events: readonly IssueEvent[]) {
  const bodyEdits = await readBodyEdits(repository, issue);
  if (failed(bodyEdits)) return bodyEdits;
  const renames = events
    .filter(({ event }) => event === 'renamed')
    .map(({ created_at: at, actor: by }) => ({ at, by }));
  const edits = [...renames, ...(bodyEdits ?? latestPossibleEdit(issue, events))];
  for (const { at, by } of edits.sort((a, b) => Date.parse(b.at) - Date.parse(a.at))) {
    // A bot needs write access to edit someone else's issue. tflo's bot does so when it ticks criteria.
    const isTrusted = isBot(by)
      ? by?.login !== issue.user?.login
      : await repository.people.isCollaborator(by);
    if (isTrusted !== true) return failed(isTrusted) ? isTrusted : at;
  }
  return undefined;
}

/**
 * Without a list of edits, the last update must count as one. If that update added a label, the edit is dated
 * just before it, because otherwise no label could ever approve the issue.
 */
function latestPossibleEdit(issue: Issue, events: readonly IssueEvent[]): { at: string; by: User }[] {
  const { updated_at: at } = issue;
  const isLabelling = events.some(({ event, created_at }) => event === 'labeled' && created_at === at);
  return [{ at: isLabelling ? new Date(Date.parse(at) - 1).toISOString() : at, by: null }];
}

const editsQuery = `query ($owner: String!, $repo: String!, $number: Int!) {
  repository(owner: $owner, name: $repo) {
    issue(number: $number) {
      body
      userContentEdits(first: 100) { totalCount nodes { editedAt editor { __typename login } } }
    }
  }
}`;

const editorShape = z.object({ __typename: z.string(), login: z.string() }).nullable();
const historyShape = z.object({
  body: z.string(),
  userContentEdits: z.object({
    totalCount: z.number(),
    nodes: z.array(z.object({ editedAt: z.string(), editor: editorShape })),
  }),
});
const replyShape = z.object({
  data: z
    .object({ repository: z.object({ issue: historyShape }) })
    .optional()
    .catch(undefined),
  errors: z.array(z.unknown()).default([]),
});
const editsShape = z.array(z.object({ at: z.string(), by: userShape })).nullable();

/** The edits of an issue's body. Null if GitHub does not list all of them. */
type BodyEdits = z.infer<typeof editsShape>;

/** Only GraphQL lists the edits. It has no ETags, so the result is cached until the issue changes. */
async function readBodyEdits({ client, ownerAndRepo }: Repository, issue: Issue): Promise<Result<BodyEdits>> {
  const key = `edits ${client.options.apiUrl} ${issue.id}`;
  // `updated_at` alone would miss a second change within one second.
  const issueVersion = `${issue.updated_at} ${digest(issue.body ?? '')}`;
  const cached = client.cache.get(key, editsShape);
  if (cached?.tag === issueVersion) return cached.value;

  const goal = `find out who edited #${issue.number}`;
  const reply = await requestGraphQl(client, goal, replyShape, editsQuery, {
    ...ownerAndRepo,
    number: issue.number,
  });
  if (failed(reply) && isTransient(reply)) return reply;
  const history = failed(reply) || reply.errors.length > 0 ? undefined : reply.data?.repository.issue;
  // A history for another version of the body is useless. It is not cached, so that the next read tries again.
  if (history && collapseSpaces(history.body) !== collapseSpaces(issue.body ?? '')) return null;
  const edits = history ? toEdits(history, issue) : null;
  client.cache.set(key, issueVersion, edits);
  return edits;
}

const collapseSpaces = (text: string) => text.replace(/\s+/g, ' ').trim();

function toEdits({ userContentEdits }: z.infer<typeof historyShape>, issue: Issue): BodyEdits {
  const { totalCount, nodes } = userContentEdits;
  if (totalCount > nodes.length) return null;
  // The history of an edited body begins with the original.
  const edits = nodes.filter(({ editedAt }) => Date.parse(editedAt) > Date.parse(issue.created_at));
  return edits.map(({ editedAt, editor: by }) => ({
    at: editedAt,
    by: by && { login: by.__typename === 'Bot' ? `${by.login}[bot]` : by.login, type: by.__typename },
  }));
}
