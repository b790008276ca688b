import { failed, type Result } from '../../../model/failure.ts';
import type { Board, Card, Comment, Person, Ticket } from '../../../model/ticket.ts';
import { mapAtMost } from '../../../support/collections.ts';
import { maxOpenFiles } from '../../../support/files.ts';
import { readComments } from '../api/comments.ts';
import type { Repository } from '../api/repository.ts';
import { blockersOf } from './blockers.ts';
import { attachmentsOf, readBody } from './body.ts';
import { labelsOf, listIssues, type Issue } from './issues.ts';
import { listIdOf, roleOfLabel, type ListLabels } from './lists.ts';
import { isUnvouched } from './provenance.ts';

/** tflo with an app's token. No login has this form, and nothing can be assigned to it. */
export const someBot: Person = { id: '[bot]', name: '[bot]' };

/** More than this is the network's doing, not the issues'. */
const maxLostIssues = 3;

export function personOf(login: string): Person {
  return { id: login.toLowerCase(), name: login };
}

async function cardOf(
  repository: Repository,
  lists: ListLabels,
  issue: Issue,
  openIssues: () => Promise<Result<Issue[]>>,
): Promise<Result<Card>> {
  const blockedBy = await blockersOf(repository, issue, openIssues);
  if (failed(blockedBy)) return blockedBy;
  const listId = listIdOf(issue, lists);
  const unvouched = listId === 'todo' && (await isUnvouched(repository, issue, lists));
  if (failed(unvouched)) return unvouched;
  return {
    id: String(issue.number),
    key: String(issue.number),
    aliases: [],
    title: issue.title,
    url: issue.html_url,
    listId,
    position: Date.parse(issue.created_at) / 1000,
    labels: labelsOf(issue).filter((name) => !roleOfLabel(name, lists)),
    assignees: (issue.assignees ?? []).map(({ login }) => personOf(login)),
    blockedBy,
    updatedAt: issue.updated_at,
    ...(unvouched && { isUnvouched: true }),
  };
}

export async function readCards(
  repository: Repository,
  lists: ListLabels,
): Promise<Result<Pick<Board, 'cards' | 'unreadable'> & { issues: Issue[] }>> {
  const listed = await listIssues(repository);
  if (failed(listed)) return listed;
  const { issues, odd } = listed;
  const reason = 'is in a form that tflo does not know. Update tflo.';
  const unreadable = odd.map(({ number, title }) => ({
    id: String(number),
    title,
    reason: `Issue #${number} ${reason}`,
  }));
  let problem: Result;
  let lost = 0;
  const cards = await mapAtMost(maxOpenFiles, issues, async (issue) => {
    const card = problem ?? (await cardOf(repository, lists, issue, () => Promise.resolve(issues)));
    if (!failed(card)) return [card];
    if (card.kind === 'limit' || card.kind === 'login' || (card.kind === 'network' && ++lost > maxLostIssues))
      problem = card;
    else
      unreadable.push({ id: String(issue.number), title: issue.title, reason: `${card.cause} ${card.fix}` });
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

export async function ticketOf(
  repository: Repository,
  lists: ListLabels,
  issue: Issue,
): Promise<Result<Ticket>> {
  const openIssues = async () => {
    const listed = await listIssues(repository);
    return failed(listed) ? listed : listed.issues;
  };
  const [card, comments] = await Promise.all([
    cardOf(repository, lists, issue, openIssues),
    commentsOf(repository, issue),
  ]);
  if (failed(card)) return card;
  if (failed(comments)) return comments;
  return {
    ...card,
    ...readBody(issue.body),
    closed: issue.state !== 'open',
    comments,
    attachments: attachmentsOf(issue),
  };
}

/** tflo's and writers'. Anybody else's must reach no agent, and answer no question. */
async function commentsOf(repository: Repository, { number }: Issue): Promise<Result<Comment[]>> {
  const all = await readComments(repository, number);
  if (failed(all)) return all;
  const comments: Comment[] = [];
  for (const { user, created_at: at, text, marker } of all) {
    const counts = marker !== undefined || (await repository.people.isWriter(user));
    if (failed(counts)) return counts;
    if (counts)
      comments.push({ author: user?.login ?? '', at, text, ...(marker !== undefined && { marker }) });
  }
  return comments;
}
