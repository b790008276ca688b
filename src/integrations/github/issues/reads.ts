// Turns GitHub issues into tickets.
import { failed, type Result } from '../../../model/failure.ts';
import type { Board, Person, Ticket, TicketSummary, UnreadableTicket } from '../../../model/ticket.ts';
import { mapConcurrently } from '../../../support/collections.ts';
import { maxOpenFiles } from '../../../support/files.ts';
import { readTrustedComments } from '../api/comments.ts';
import type { Repository } from '../api/repository.ts';
import { findBlockers } from './blockers.ts';
import { attachmentsOf, readBody } from './body.ts';
import { labelsOf, listIssues, type Issue } from './issues.ts';
import { listIdOf, roleOfLabel, type ListLabels } from './lists.ts';
import { lacksApproval } from './provenance.ts';

/** Stands for tflo when it has a GitHub App's token. No login has this form, and it cannot be an assignee. */
export const appAccount: Person = { id: '[bot]', name: '[bot]' };

/** If more issues than this cannot be fetched, the network is to blame and the whole read fails. */
const maxUnreachableIssues = 3;

export function toPerson(login: string): Person {
  return { id: login.toLowerCase(), name: login };
}

async function toSummary(
  repository: Repository,
  lists: ListLabels,
  issue: Issue,
  openIssues?: Issue[],
): Promise<Result<TicketSummary>> {
  const blockedBy = await findBlockers(repository, issue, openIssues);
  if (failed(blockedBy)) return blockedBy;
  const listId = listIdOf(issue, lists);
  const isUnapproved = listId === 'todo' && (await lacksApproval(repository, issue, lists));
  if (failed(isUnapproved)) return isUnapproved;
  return {
    id: String(issue.number),
    key: String(issue.number),
    aliases: [],
    title: issue.title,
    url: issue.html_url,
    listId,
    position: Date.parse(issue.created_at) / 1000,
    labels: labelsOf(issue).filter((name) => !roleOfLabel(name, lists)),
    assignees: (issue.assignees ?? []).map(({ login }) => toPerson(login)),
    blockedBy,
    updatedAt: issue.updated_at,
    ...(isUnapproved && { isUnvouched: true }),
  };
}

export async function readSummaries(
  repository: Repository,
  lists: ListLabels,
): Promise<Result<Pick<Board, 'cards' | 'unreadable'> & { issues: Issue[] }>> {
  const listed = await listIssues(repository);
  if (failed(listed)) return listed;
  const { issues, malformed } = listed;
  const unreadable: UnreadableTicket[] = [];
  const skip = ({ number, title }: Pick<Issue, 'number' | 'title'>, reason: string) =>
    unreadable.push({ id: String(number), title, reason });
  for (const issue of malformed)
    skip(issue, `Issue #${issue.number} is in a form that tflo does not know. Update tflo.`);
  let fatalFailure: Result;
  let unreachableCount = 0;
  const summaries = await mapConcurrently(maxOpenFiles, issues, async (issue) => {
    const summary = fatalFailure ?? (await toSummary(repository, lists, issue, issues));
    if (!failed(summary)) return [summary];
    const isOffline = summary.kind === 'network' && ++unreachableCount > maxUnreachableIssues;
    if (isOffline || summary.kind === 'limit' || summary.kind === 'login') fatalFailure = summary;
    else skip(issue, `${summary.cause} ${summary.fix}`);
    return [];
  });
  unreadable.sort((a, b) => Number(a.id) - Number(b.id));
  return fatalFailure ?? { issues, cards: summaries.flat(), unreadable };
}

export async function toTicket(
  repository: Repository,
  lists: ListLabels,
  issue: Issue,
): Promise<Result<Ticket>> {
  const [summary, comments] = await Promise.all([
    toSummary(repository, lists, issue),
    readTrustedComments(repository, issue.number),
  ]);
  if (failed(summary)) return summary;
  if (failed(comments)) return comments;
  return {
    ...summary,
    ...readBody(issue.body),
    closed: issue.state !== 'open',
    comments: comments.map(({ by, created_at: at, text, commentKey }) => ({
      author: by,
      at,
      text,
      ...(commentKey !== undefined && { marker: commentKey }),
    })),
    attachments: attachmentsOf(issue),
  };
}
