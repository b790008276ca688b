// Finds the tickets on the board that must be skipped because of what their journals say. It changes nothing.
import { listBeforeRevert } from '../effects/ticket/reverted-status.ts';
import { failed, type Result } from '../model/failure.ts';
import { roleOfName } from '../model/lists.ts';
import type { OtherMachines, RemoteTicket } from '../model/ports/store.ts';
import type { Tracker } from '../model/ports/tracker.ts';
import { storeFor, type Project } from '../model/project.ts';
import { isActive } from '../model/run.ts';
import type { State } from '../model/state.ts';
import { localSource, type Board, type Ticket, type TicketSummary } from '../model/ticket.ts';
import { readLast } from '../store/journal-tail.ts';
import { listFolder } from '../support/files.ts';
import { fingerprintOf } from '../triage/drift.ts';

interface TicketsToSkip {
  /** The reason to skip each ticket, by its id. */
  skipReasons: Map<string, string>;
  /** Finished local tickets whose files went back to an earlier status when the user switched branches. */
  revertedTickets: State[];
}

export async function readBoard(tracker: Result<Tracker>): Promise<Result<Board>> {
  return failed(tracker) ? tracker : tracker.board();
}

/** Whether the run is of this ticket on this board. `work.card` stores a ticket's place on its tracker. */
export function isRunOfTicket({ work }: State, board: Board, listed: TicketSummary): boolean {
  return work.card?.source === board.source && work.card.key === listed.key;
}

/** The tickets in the "to do" and "doing" lists, which are the only ones that can be claimed. */
function claimableTickets({ settings }: Project, board: Board): TicketSummary[] {
  const isClaimable = (name: string) =>
    ['todo', 'doing'].includes(roleOfName(name, settings.tracker.lists) ?? '');
  const lists = new Set(board.lists.filter(({ name }) => isClaimable(name)).map(({ id }) => id));
  return board.cards.filter(({ listId }) => lists.has(listId));
}

/** Asks what other machines know about the claimable tickets. Without `otherMachines`, it reads the remote first. */
export async function remoteTicketsOn(
  project: Project,
  board: Board,
  otherMachines?: OtherMachines,
): Promise<Result<Map<string, RemoteTicket>>> {
  const machines = otherMachines ?? (await (await storeFor(project)).readOtherMachines());
  return failed(machines) ? machines : machines.tickets(claimableTickets(project, board).map(({ id }) => id));
}

/** Without a tracker, as for a saved board, only the journals are consulted. */
export async function findTicketsToSkip(
  project: Project,
  board: Board,
  tracker?: Tracker,
  remoteTickets: ReadonlyMap<string, RemoteTicket> = new Map(),
): Promise<TicketsToSkip> {
  const { layout } = project;
  const idsWithJournal = new Set([...(await listFolder(layout.tickets)), ...remoteTickets.keys()]);
  const toSkip: TicketsToSkip = { skipReasons: new Map(), revertedTickets: [] };

  for (const listed of claimableTickets(project, board).filter(({ id }) => idsWithJournal.has(id))) {
    const { holder, state: remoteState } = remoteTickets.get(listed.id) ?? {};
    const state = remoteState ?? (await lastState(layout.journal(listed.id)));
    const skip = (reason: string) => toSkip.skipReasons.set(listed.id, reason);
    if (holder !== undefined) skip(`the machine ${holder} has it`);
    else if (failed(state)) skip(`its journal cannot be read. ${state.cause}`);
    else if (state && isActive(state)) {
      const situation = isRunOfTicket(state, board, listed)
        ? 'tflo has it'
        : 'an unfinished ticket from another board has its number';
      const hint = remoteState
        ? `\`tflo resume ${listed.id}\` brings it here`
        : `see \`tflo status ${listed.id}\``;
      skip(`${situation} (${state.phase}); ${hint}`);
    } else if (state && isRunOfTicket(state, board, listed)) {
      if (state.outcome?.kind !== 'given-back' && board.source !== localSource) continue;
      const ticket = await tracker?.ticket(listed.key);
      const current = ticket && !failed(ticket) ? ticket : undefined;
      if (isStillTooVague(state, current)) {
        skip('it was given back as too vague, and nobody has edited it since');
      } else if (current && listBeforeRevert(current, state)) {
        // Another machine's checkout has the new status. Writing it here too would cause a merge conflict.
        if (remoteState) skip('another machine has finished it');
        else {
          skip('it is finished, and a branch switch took its status back');
          toSkip.revertedTickets.push(state);
        }
      }
    }
  }
  return toSkip;
}

async function lastState(file: string): Promise<Result<State | undefined>> {
  const journal = await readLast(file);
  return failed(journal) ? journal : journal.entries.at(-1)?.state;
}

/** Whether the ticket was returned to its author as too vague, and has not been edited since. */
export function isStillTooVague({ outcome }: State, ticket: Ticket | undefined): boolean {
  return outcome?.kind === 'given-back' && (!ticket || fingerprintOf(ticket) === outcome.fingerprint);
}
