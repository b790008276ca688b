// The board, ranked in the light of the journals. It changes nothing.
import { takenBackFrom } from '../effects/ticket/taken-back.ts';
import { failed, type Result } from '../model/failure.ts';
import { roleOfName } from '../model/lists.ts';
import type { Tracker } from '../model/ports/tracker.ts';
import type { Project } from '../model/project.ts';
import type { State } from '../model/state.ts';
import { localSource, type Board, type Card, type Ticket } from '../model/ticket.ts';
import { isActive } from '../model/work.ts';
import { readLast } from '../store/journal-tail.ts';
import { listFolder } from '../support/files.ts';
import { fingerprintOf } from '../triage/fingerprint.ts';

export interface History {
  /** By id: why the journals say that a waiting card must be skipped. */
  spokenFor: Map<string, string>;
  /** Finished local tickets that a branch switch has moved back. */
  takenBack: State[];
}

export async function readBoard(tracker: Result<Tracker>): Promise<Result<Board>> {
  return failed(tracker) ? tracker : tracker.board();
}

export function isSameCard({ work }: State, board: Board, card: Card): boolean {
  return work.card?.source === board.source && work.card.key === card.key;
}

/** What another machine knows of a ticket, and this one does not. */
export interface Elsewhere {
  /** The machine whose claim on it holds. */
  holder?: string;
  state?: Result<State>;
}

/** The cards that a journal may have something to say about. */
export function earlyCards({ settings }: Project, board: Board): Card[] {
  const isEarly = (name: string) =>
    ['todo', 'doing'].includes(roleOfName(name, settings.tracker.lists) ?? '');
  const lists = new Set(board.lists.filter(({ name }) => isEarly(name)).map(({ id }) => id));
  return board.cards.filter(({ listId }) => lists.has(listId));
}

/** Without a tracker, as for a snapshot, it goes by the journals alone. */
export async function historyOf(
  project: Project,
  board: Board,
  tracker?: Tracker,
  elsewhere: ReadonlyMap<string, Elsewhere> = new Map(),
): Promise<History> {
  const { layout } = project;
  const known = new Set([...(await listFolder(layout.tickets)), ...elsewhere.keys()]);
  const history: History = { spokenFor: new Map(), takenBack: [] };

  for (const card of earlyCards(project, board).filter(({ id }) => known.has(id))) {
    const { holder, state: theirs } = elsewhere.get(card.id) ?? {};
    const state = theirs ?? (await lastState(layout.journal(card.id)));
    const skip = (reason: string) => history.spokenFor.set(card.id, reason);
    if (holder !== undefined) skip(`the machine ${holder} has it`);
    else if (failed(state)) skip(`its journal cannot be read. ${state.cause}`);
    else if (state && isActive(state)) {
      const whose = isSameCard(state, board, card)
        ? 'tflo has it'
        : 'an unfinished ticket from another board has its number';
      const hint = theirs ? `\`tflo resume ${card.id}\` brings it here` : `see \`tflo status ${card.id}\``;
      skip(`${whose} (${state.phase}); ${hint}`);
    } else if (
      state &&
      isSameCard(state, board, card) &&
      (state.outcome?.kind === 'given-back' || board.source === localSource)
    ) {
      const ticket = await tracker?.ticket(card.key);
      const current = ticket && !failed(ticket) ? ticket : undefined;
      if (isStillTooVague(state, current)) {
        skip('it was given back as too vague, and nobody has edited it since');
      } else if (current && takenBackFrom(current, state)) {
        // That machine's checkout has the new status. Writing it here too would only make them conflict.
        skip(
          theirs
            ? 'another machine has finished it'
            : 'it is finished, and a branch switch took its status back',
        );
        if (!theirs) history.takenBack.push(state);
      }
    }
  }
  return history;
}

async function lastState(file: string): Promise<Result<State | undefined>> {
  const journal = await readLast(file);
  return failed(journal) ? journal : journal.entries.at(-1)?.state;
}

export function isStillTooVague({ outcome }: State, ticket: Ticket | undefined): boolean {
  return outcome?.kind === 'given-back' && (!ticket || fingerprintOf(ticket) === outcome.fingerprint);
}
