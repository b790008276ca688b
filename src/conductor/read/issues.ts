// Reads the open issues for a snapshot. It fetches who wrote and labelled one only if that may lead to a job.
import { failed, failure } from '../../model/failure.ts';
import { jobLabels, isOneOf, labelIdOf } from '../../model/labels.ts';
import { roleOfName, type ListRole } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { isActive } from '../../model/run.ts';
import { byPosition, inboxId, ticketNumber, type Board, type TicketSummary } from '../../model/ticket.ts';
import { isRunOfTicket } from '../../runtime/skip-tickets.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { openBlockers, skipRules } from '../../triage/eligibility.ts';
import { keyOf } from '../decide/ledger.ts';
import type { IssueSnapshot, Snapshot } from '../decide/snapshot.ts';
import { readsAtOnce, type ReadContext } from './context.ts';

export function ticketsInLists(
  board: Board,
  { project }: Pick<ReadContext, 'project'>,
  isWantedRole: (role: ListRole | undefined) => boolean,
): TicketSummary[] {
  const lists = board.lists.filter(
    ({ name, archived }) => !archived && isWantedRole(roleOfName(name, project.settings.tracker.lists)),
  );
  return board.cards.filter(({ listId, special }) => !special && lists.some(({ id }) => id === listId));
}

export async function readIssues(
  reading: ReadContext,
  tracker: Tracker,
  board: Board,
): Promise<Snapshot['board']> {
  const { settings } = reading.project;
  const { conductor } = settings;
  const tickets = ticketsInLists(board, reading, (role) => role !== 'done');
  const blockersOf = openBlockers(board, settings.tracker);
  const todo = new Set(ticketsInLists(board, reading, (role) => role === 'todo'));
  const whySkipped = skipRules(board, settings.tracker);
  const triageFrom = conductor.triageFrom ?? reading.ledger.triageFrom ?? Infinity;
  const fix = 'tflo skips it until it is fixed.';
  for (const { id, reason } of board.unreadable)
    reading.reportUnreadable(failure('damaged', reason, fix), keyOf({ kind: 'issue', id }));

  async function readIssue(ticket: TicketSummary): Promise<IssueSnapshot> {
    const { id, key, title, url, labels, updatedAt } = ticket;
    const subjectKey = keyOf({ kind: 'issue', id });
    const isWaiting = todo.has(ticket) || ticket.listId === inboxId;
    const issue = { id, key, title, url, labels, updatedAt, isWaiting, blockers: blockersOf(ticket) };
    const record = reading.ledger.items[subjectKey];
    const hasRequestLabel = labels.some((name) =>
      isOneOf([...jobLabels, 'triaged'], labelIdOf(name, conductor.labels)),
    );
    const isNew = conductor.dispatch && isWaiting && labels.length === 0 && ticketNumber(id) >= triageFrom;
    if (!hasRequestLabel && !isNew && !record?.run && !record?.applying.length) return issue;

    const [provenance, journal] = await Promise.all([tracker.provenance(ticket), reading.journal(id)]);
    for (const result of [provenance, journal])
      if (failed(result)) reading.reportUnreadable(result, subjectKey);
    if (failed(provenance) || failed(journal)) return issue;
    const state = journal.entries.at(-1)?.state;
    const endedStatus = state && isRunOfTicket(state, board, ticket) ? 'ended' : undefined;
    const work = state && isActive(state) ? 'active' : endedStatus;
    // The pass itself judges the blockers, and whether a collaborator accepted the issue.
    const skipReason = whySkipped({ ...ticket, blockedBy: [], isUnvouched: false });
    return { ...issue, provenance, work, skipReason };
  }

  const inOrder = tickets.toSorted(byPosition);
  return { source: board.source, issues: await mapConcurrently(readsAtOnce, inOrder, readIssue) };
}
