// Turns GitHub issues into tickets.
import { failed, type Result } from '../../../model/failure.ts';
import type { Board, TicketSummary, Comment, Person, Ticket } from '../../../model/ticket.ts';
import { mapAtMost } from '../../../support/collections.ts';
import { maxOpenFiles } from '../../../support/files.ts';
import { readComments } from '../api/comments.ts';
import type { Repository } from '../api/repository.ts';
import { findBlockers } from './blockers.ts';
import { attachmentsOf, readBody } from './body.ts';
import { labelsOf, listIssues, type Issue } from './issues.ts';
import { listIdOf, roleOfLabel, type ListLabels } from './lists.ts';
import { isUnvouched } from './provenance.ts';

/** Stands for tflo when it has an app's token. No login has this form, and nothing can be assigned to it. */
export const appAccount: Person = { id: '[bot]', name: '[bot]' };

/** If more issues than this cannot be fetched, the network is to blame and the whole read fails. */
const maxLostIssues = 3;

export function toPerson(login: string): Person {
  return { id: login.toLowerCase(), name: login };
}

async function toSummary(
  repository: Repository,
  lists: ListLabels,
  issue: Issue,
  openIssues: () => Promise<Result<Issue[]>>,
): Promise<Result<TicketSummary>> {
  const blockedBy = await findBlockers(repository, issue, openIssues);
  if (failed(blockedBy)) return blockedBy;
  const listId = listIdOf(issue, lists);
  const isUnapproved = listId === 'todo' && (await isUnvouched(repository, issue, lists));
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
  const reason = 'is in a form that tflo does not know. Update tflo.';
  const unreadable = malformed.map(({ number, title }) => ({
    id: String(number),
    title,
    reason: `Issue #${number} ${reason}`,
  }));
  let problem: Result;
  let unreachable = 0;
  const cards = await mapAtMost(maxOpenFiles, issues, async (issue) => {
    const summary = problem ?? (await toSummary(repository, lists, issue, () => Promise.resolve(issues)));
    if (!failed(summary)) return [summary];
    if (
      summary.kind === 'limit' ||
      summary.kind === 'login' ||
      (summary.kind === 'network' && ++unreachable > maxLostIssues)
    )
      problem = summary;
    else
      unreadable.push({
        id: String(issue.number),
        title: issue.title,
        reason: `${summary.cause} ${summary.fix}`,
      });
    return [];
  });
  return (
    problem ?? {
      issues,
      cards: cards.flat(),
      unreadable: unreadable.sort((a, b) => Number(a.id) - Number(b.id)),
    }
  );
}

export async function toTicket(
  repository: Repository,
  lists: ListLabels,
  issue: Issue,
): Promise<Result<Ticket>> {
  const openIssues = async () => {
    const listed = await listIssues(repository);
    return failed(listed) ? listed : listed.issues;
  };
  const [summary, comments] = await Promise.all([
    toSummary(repository, lists, issue, openIssues),
    readTrustedComments(repository, issue),
  ]);
  if (failed(summary)) return summary;
  if (failed(comments)) return comments;
  return {
    ...summary,
    ...readBody(issue.body),
    closed: issue.state !== 'open',
    comments,
    attachments: attachmentsOf(issue),
  };
}

/** Keeps only tflo's and collaborators' comments. Others must reach no agent and answer no escalation. */
async function readTrustedComments(repository: Repository, { number }: Issue): Promise<Result<Comment[]>> {
  const all = await readComments(repository, number);
  if (failed(all)) return all;
  const comments: Comment[] = [];
  for (const { user, created_at: at, text, marker } of all) {
    const isTrusted = marker !== undefined || (await repository.people.isCollaborator(user));
    if (failed(isTrusted)) return isTrusted;
    if (isTrusted)
      comments.push({ author: user?.login ?? '', at, text, ...(marker !== undefined && { marker }) });
  }
  return comments;
}
