// Ranks the board without claiming anything, for `tflo dry-run` and for the editor's Board view.
import { failed, type Result } from '../../model/failure.ts';
import { roleOfName } from '../../model/lists.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { byPosition, type Board, type TicketSummary } from '../../model/ticket.ts';
import type { BoardView, BoardTicketView, RankingView } from '../../model/views.ts';
import { findTicketsToSkip, readBoard, remoteTicketsOn } from '../../runtime/skip-tickets.ts';
import { loadBoard, saveBoard } from '../../store/board-snapshot.ts';
import { mapInSlices } from '../../support/collections.ts';
import { diskFailure, exists } from '../../support/files.ts';
import { inboxHint, rank, type Ranking } from '../../triage/rank.ts';
import { detectType } from '../../triage/ticket-type.ts';

async function rankBoard(project: Project, board: Board, tracker?: Tracker): Promise<Result<Ranking>> {
  const remoteTickets = tracker && (await remoteTicketsOn(project, board));
  if (failed(remoteTickets)) return remoteTickets;
  const { skipReasons } = await findTicketsToSkip(project, board, tracker, remoteTickets);
  return rank(board, project.settings, skipReasons);
}

export async function dryRun(project: Project): Promise<Result<RankingView>> {
  const tracker = await adaptersFor(project).tracker();
  if (failed(tracker)) return tracker;
  const board = await tracker.board();
  if (failed(board)) return board;
  const ranking = await rankBoard(project, board, tracker);
  if (failed(ranking)) return ranking;
  const ranked = ranking.ranked.map(({ card: { id, title, url }, ...scored }) => ({
    id,
    title,
    url,
    ...scored,
  }));
  const hint = ranked.length === 0 ? inboxHint(board, project.settings) : undefined;
  return { ranked, skipped: ranking.skipped, ...(hint !== undefined && { hint }) };
}

/** Returns the board as it was last read. It starts no process and makes no request, so it is fast. */
export async function savedBoard(project: Project): Promise<BoardView | undefined> {
  const snapshot = await loadBoard(project.layout, adaptersFor(project).boardSource());
  if (!snapshot) return undefined;
  return { ...(await boardView(project, snapshot.board)), readAt: snapshot.at, isStale: true };
}

/** Reads the board. If that fails, it returns the saved board together with the failure. */
export async function freshBoard(project: Project): Promise<Result<BoardView>> {
  const tracker = await adaptersFor(project).tracker();
  const board = await readBoard(tracker);
  if (failed(board)) {
    const saved = await savedBoard(project);
    return saved ? { ...saved, problem: board } : board;
  }
  const at = new Date().toISOString();
  // Nothing is saved in a folder that does not use tflo.
  const usesTflo = project.hasSettingsFile || (await exists(project.layout.dir));
  const snapshot = { at, readWith: adaptersFor(project).boardSource(), board };
  const saveProblem = usesTflo ? await saveBoard(project.layout, snapshot).catch(diskFailure) : undefined;
  const view = await boardView(project, board, failed(tracker) ? undefined : tracker);
  return { ...view, problem: view.problem ?? saveProblem ?? undefined, readAt: at, isStale: false };
}

async function boardView(project: Project, board: Board, tracker?: Tracker) {
  const ranking = await rankBoard(project, board, tracker);
  const { ranked, skipped } = failed(ranking) ? { ranked: [], skipped: [] } : ranking;
  const ranks = new Map(
    ranked.map(({ card: ticket, score, parts }, index) => [ticket.id, { place: index + 1, score, parts }]),
  );
  const reasons = new Map(skipped.map(({ id, reason }) => [id, reason]));
  const ticketView = (ticket: TicketSummary): BoardTicketView => {
    const { id, title, url, labels } = ticket;
    const type = detectType(ticket);
    return { id, title, url, labels, type, rank: ranks.get(id), skipReason: reasons.get(id) };
  };
  const tickets = await mapInSlices(board.cards.toSorted(byPosition), (ticket) => ({
    listId: ticket.listId,
    view: ticketView(ticket),
  }));
  const lists = board.lists
    .filter(({ archived }) => !archived)
    .map(({ id, name }) => ({
      id,
      name,
      role: roleOfName(name, project.settings.tracker.lists) ?? null,
      cards: tickets.filter(({ listId }) => listId === id).map(({ view }) => view),
    }));
  const { name, url, unreadable, isUnordered } = board;
  return { name, url, lists, unreadable, isUnordered, problem: failed(ranking) ? ranking : undefined };
}
