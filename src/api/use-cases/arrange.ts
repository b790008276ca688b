// Moves tickets on the board at the user's request: to another list, to another position, or both.
import { findTracker } from '../../integrations/providers.ts';
import { cancelled, failed, failure, type Result } from '../../model/failure.ts';
import { roleOfName } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import {
  byPosition,
  cannotReorder,
  type Board,
  type BoardList,
  type TicketSummary,
} from '../../model/ticket.ts';
import { isRunOfTicket, remoteTicketsOn } from '../../runtime/skip-tickets.ts';
import { activeJournals, lastEntryOf } from '../../store/journal-index.ts';
import { readTail } from '../../store/journal-tail.ts';
import { catchDiskErrors } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { computePositions } from '../../triage/positions.ts';

export interface Arrangement {
  ids: readonly string[];
  /** The target list, or the ticket whose position they take. By default each moves to the top of its list. */
  to?: { list: string } | { card: string };
  /** Asks the user before a move that has side effects, such as closing an issue. */
  confirm: (warnings: string[]) => Promise<boolean>;
}

interface Move {
  tickets: TicketSummary[];
  list: BoardList;
  /** The list's other tickets in order, and the position among them. Without `index` the tracker chooses. */
  others: TicketSummary[];
  index: number | undefined;
}

/** Returns the ids of the moved tickets, or none if the user declines. */
export const arrange = catchDiskErrors(async (project: Project, request: Arrangement) => {
  const tracker = await adaptersFor(project).tracker();
  if (failed(tracker)) return tracker;
  // The user's view may be out of date, so positions are computed from a fresh board.
  const board = await tracker.board();
  if (failed(board)) return board;
  const moves = movesFor(board, request);
  if (failed(moves)) return moves;
  const warnings = await warningsOf(project, board, moves);
  if (failed(warnings)) return warnings;
  if (warnings.length > 0 && !(await request.confirm(warnings))) return [];
  for (const move of moves) {
    const problem = await applyMove(tracker, move, project.host.signal);
    if (problem) return problem;
  }
  return moves.flatMap(({ tickets }) => tickets.map(({ id }) => id));
});

function movesFor(board: Board, { ids, to }: Arrangement): Result<Move[]> {
  const all = board.lists.flatMap(({ id }) =>
    board.cards.filter((ticket) => ticket.listId === id).sort(byPosition),
  );
  const onto = to && 'card' in to ? to.card : undefined;
  const ticketsById = new Map(all.map((ticket) => [ticket.id, ticket]));
  const unknownId = [...ids, ...(onto === undefined ? [] : [onto])].find((id) => !ticketsById.has(id));
  if (unknownId !== undefined) return notOnBoard(`ticket ${unknownId}`);
  if (onto !== undefined && ids.includes(onto)) return [];
  const listId = to && ('list' in to ? to.list : ticketsById.get(to.card)?.listId);
  const lists = board.lists.filter(({ id, archived }) => !archived && (!to || id === listId));
  if (lists.length === 0) return notOnBoard(`list "${listId ?? ''}"`);

  const wanted = new Set(ids);
  const moves = lists.map((list): Move => {
    const tickets = all.filter((ticket) => wanted.has(ticket.id) && (to ?? ticket.listId === list.id));
    const inList = all.filter((ticket) => ticket.listId === list.id);
    const others = inList.filter(({ id }) => !wanted.has(id));
    const staysInList = tickets.every((ticket) => ticket.listId === list.id);
    if (onto === undefined) return { tickets, list, others, index: staysInList ? 0 : undefined };
    // Tickets that are dragged down land below their target, or the last position could not be reached.
    const isDown =
      staysInList && inList.findIndex(({ id }) => wanted.has(id)) < inList.findIndex(({ id }) => id === onto);
    return { tickets, list, others, index: others.findIndex(({ id }) => id === onto) + (isDown ? 1 : 0) };
  });
  const nonEmpty = moves.filter(({ tickets }) => tickets.length > 0);
  if (!board.isUnordered) return nonEmpty;
  const changesList = nonEmpty.some(({ tickets, list }) =>
    tickets.some((ticket) => ticket.listId !== list.id),
  );
  return changesList ? nonEmpty.map((move) => ({ ...move, index: undefined })) : cannotReorder();
}

function notOnBoard(thing: string) {
  const cause = `The board has no ${oneLine(thing, 80)}.`;
  return failure('missing', cause, 'Refresh the board. Nothing was moved.');
}

async function warningsOf(project: Project, board: Board, moves: Move[]): Promise<Result<string[]>> {
  const { layout, settings } = project;
  const { readable, damaged } = await activeJournals(layout, readTail);
  const remoteTickets = await remoteTicketsOn(project, board);
  if (failed(remoteTickets)) return remoteTickets;
  const isBeingWorkedOn = (ticket: TicketSummary) =>
    readable.some((entries) => isRunOfTicket(lastEntryOf(entries).state, board, ticket)) ||
    damaged.some(({ id }) => id === ticket.id) ||
    remoteTickets.get(ticket.id)?.holder !== undefined;
  return moves.flatMap(({ tickets, list }) => {
    const closesIssue =
      findTracker(board.source)?.tracker.closesWhenDone &&
      roleOfName(list.name, settings.tracker.lists) === 'done';
    return tickets.flatMap((ticket) => {
      const consequence =
        ticket.listId === list.id ? '' : ' If the ticket moves, tflo may stop and ask what to do.';
      return [
        ...(isBeingWorkedOn(ticket) ? [`tflo is working on ${formatId(ticket.id)}.${consequence}`] : []),
        ...(closesIssue ? [`This closes issue ${formatId(ticket.id)}.`] : []),
      ];
    });
  });
}

async function applyMove(tracker: Tracker, move: Move, signal: AbortSignal): Promise<Result> {
  const { tickets, list, others, index } = move;
  const repositioned = index === undefined ? [] : computePositions(others, index, tickets);
  const writes = [
    ...tickets
      .filter(({ listId }) => listId !== list.id)
      .map((ticket) => () => tracker.move(ticket.key, list)),
    ...repositioned.map((ticket) => () => tracker.reorder(ticket.key, ticket.position)),
  ];
  for (const write of writes) {
    const problem = signal.aborted ? cancelled() : await write();
    if (problem) return problem;
  }
  return undefined;
}
