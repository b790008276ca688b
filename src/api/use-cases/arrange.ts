// A person moves cards: to another list, to a place in one, or both.
import { findTracker } from '../../integrations/providers.ts';
import { cancelled, failed, failure, type Result } from '../../model/failure.ts';
import { roleOfName } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { byPosition, noOrder, type Board, type BoardList, type Card } from '../../model/ticket.ts';
import { isSameCard, remoteTicketsOn } from '../../runtime/ranked-board.ts';
import { activeJournals, lastOf } from '../../store/journal-index.ts';
import { readTail } from '../../store/journal-tail.ts';
import { diskFailure } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { placings } from '../../triage/placing.ts';

export interface Arrangement {
  ids: readonly string[];
  /** A list's id, or the card whose place they take. Without either, each goes to the top of its own list. */
  to?: { list: string } | { card: string };
  /** Asked before a move that does more than it seems to. */
  confirm: (warnings: string[]) => Promise<boolean>;
}

interface Move {
  cards: Card[];
  list: BoardList;
  /** The list's other cards, in order, and where among them these go. Undefined leaves that to the tracker. */
  others: Card[];
  index: number | undefined;
}

/** Gives the ids of the cards that were asked for, or none if the person declines. */
export function arrange(project: Project, wish: Arrangement): Promise<Result<string[]>> {
  return arrangeOrThrow(project, wish).catch(diskFailure);
}

async function arrangeOrThrow(project: Project, wish: Arrangement): Promise<Result<string[]>> {
  const tracker = await adaptersFor(project).tracker();
  if (failed(tracker)) return tracker;
  // The view may be stale, so places are worked out on the board as it is.
  const board = await tracker.board();
  if (failed(board)) return board;
  const moves = movesFor(board, wish);
  if (failed(moves)) return moves;
  const warnings = await warningsOf(project, board, moves);
  if (failed(warnings)) return warnings;
  if (warnings.length > 0 && !(await wish.confirm(warnings))) return [];
  for (const move of moves) {
    const problem = await carryOut(tracker, move, project.host.signal);
    if (problem) return problem;
  }
  return moves.flatMap(({ cards }) => cards.map(({ id }) => id));
}

function movesFor(board: Board, { ids, to }: Arrangement): Result<Move[]> {
  const all = board.lists.flatMap(({ id }) =>
    board.cards.filter((card) => card.listId === id).sort(byPosition),
  );
  const onto = to && 'card' in to ? to.card : undefined;
  const known = new Map(all.map((card) => [card.id, card]));
  const lost = [...ids, ...(onto === undefined ? [] : [onto])].find((id) => !known.has(id));
  if (lost !== undefined) return gone(`card ${lost}`);
  if (onto !== undefined && ids.includes(onto)) return [];
  const listId = to && ('list' in to ? to.list : known.get(to.card)?.listId);
  const lists = board.lists.filter(({ id, archived }) => !archived && (!to || id === listId));
  if (lists.length === 0) return gone(`list "${listId ?? ''}"`);

  const wanted = new Set(ids);
  const moves = lists.map((list): Move => {
    const cards = all.filter((card) => wanted.has(card.id) && (to ?? card.listId === list.id));
    const there = all.filter((card) => card.listId === list.id);
    const others = there.filter(({ id }) => !wanted.has(id));
    const isWithin = cards.every((card) => card.listId === list.id);
    if (onto === undefined) return { cards, list, others, index: isWithin ? 0 : undefined };
    // Cards that come down the list land below the one that they are dropped on, so the last place can be had.
    const isDown =
      isWithin && there.findIndex(({ id }) => wanted.has(id)) < there.findIndex(({ id }) => id === onto);
    return { cards, list, others, index: others.findIndex(({ id }) => id === onto) + (isDown ? 1 : 0) };
  });
  const real = moves.filter(({ cards }) => cards.length > 0);
  if (!board.isUnordered) return real;
  const changesList = real.some(({ cards, list }) => cards.some((card) => card.listId !== list.id));
  return changesList ? real.map((move) => ({ ...move, index: undefined })) : noOrder();
}

function gone(thing: string) {
  return failure(
    'missing',
    `The board has no ${oneLine(thing, 80)}.`,
    'Refresh the board. Nothing was moved.',
  );
}

async function warningsOf(project: Project, board: Board, moves: Move[]): Promise<Result<string[]>> {
  const { layout, settings } = project;
  const { readable, damaged } = await activeJournals(layout, readTail);
  const elsewhere = await remoteTicketsOn(project, board);
  if (failed(elsewhere)) return elsewhere;
  const isInHand = (card: Card) =>
    readable.some((entries) => isSameCard(lastOf(entries).state, board, card)) ||
    damaged.some(({ id }) => id === card.id) ||
    elsewhere.get(card.id)?.holder !== undefined;
  return moves.flatMap(({ cards, list }) => {
    const closes =
      findTracker(board.source)?.tracker.closesWhenDone &&
      roleOfName(list.name, settings.tracker.lists) === 'done';
    return cards.flatMap((card) => {
      const effect = card.listId === list.id ? '' : ' If its card moves, it may stop and ask what to do.';
      return [
        ...(isInHand(card) ? [`tflo is working on ${tagOf(card.id)}.${effect}`] : []),
        ...(closes ? [`This closes issue ${tagOf(card.id)}.`] : []),
      ];
    });
  });
}

async function carryOut(tracker: Tracker, move: Move, signal: AbortSignal): Promise<Result> {
  const { cards, list, others, index } = move;
  const placed = index === undefined ? [] : placings(others, index, cards);
  const writes = [
    ...cards.filter(({ listId }) => listId !== list.id).map((card) => () => tracker.move(card.key, list)),
    ...placed.map((card) => () => tracker.reorder(card.key, card.position)),
  ];
  for (const write of writes) {
    const problem = signal.aborted ? cancelled() : await write();
    if (problem) return problem;
  }
  return undefined;
}
