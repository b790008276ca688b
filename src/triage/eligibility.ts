// The rules for which tickets tflo may take.
import { normalizeName, roleOfName } from '../model/lists.ts';
import type { Settings } from '../model/settings.ts';
import type { Board, TicketSummary, Person } from '../model/ticket.ts';

export function isSamePerson(a: Person, b: Person): boolean {
  return a.id === b.id || namesOf(a).some((name) => namesOf(b).includes(name));
}

function namesOf({ name, aliases = [] }: Person): string[] {
  return [name, ...aliases].map(normalizePersonName).filter(Boolean);
}

function normalizePersonName(name: string): string {
  return name.trim().replace(/^@/, '').toLowerCase();
}

/** Says why a ticket cannot be worked on at all, even if the user picks it. */
export function whyUnworkable(ticket: TicketSummary, board: Board): string | undefined {
  if (ticket.special) return `it is a ${ticket.special} card`;
  const list = board.lists.find(({ id }) => id === ticket.listId);
  return list?.archived ? `its list "${list.name}" is archived` : undefined;
}

/** Returns a function that says why tflo would not choose a ticket by itself. */
export function skipRules(board: Board, tracker: Settings['tracker']) {
  const blockersOf = openBlockers(board, tracker);

  return (ticket: TicketSummary) => {
    const { assignees, labels } = ticket;
    const blockers = blockersOf(ticket);
    const unparsed = blockers.filter(isUnparsedBlocker);
    const isAssignedToOthers =
      assignees.length > 0 && !assignees.some((person) => isSamePerson(person, board.me));
    const reasons = [
      whyUnworkable(ticket, board),
      ticket.isUnvouched &&
        'an outsider wrote it, and no collaborator has put it in this list since they last changed it',
      isAssignedToOthers && `it is assigned to ${assignees.map(({ name }) => name).join(', ')}`,
      labels.some((label) => normalizeName(label) === 'blocked') && 'it has the "blocked" label',
      unparsed.length > 0 && `it depends on ${unparsed.join(', ')}, which is not a ticket's number`,
      blockers.length > 0 && `it is blocked by open ticket ${blockers.join(', ')}`,
      !matchesOnlySetting(ticket, board.me, tracker.only) && 'it is outside "tracker.only"',
    ];
    return reasons.find((reason): reason is string => typeof reason === 'string');
  };
}

/** Returns a function that lists a ticket's open blockers. A special entry, such as a template, never blocks. */
export function openBlockers(board: Board, tracker: Settings['tracker']) {
  const finishedLists = board.lists.filter(
    ({ name, archived }) => archived || roleOfName(name, tracker.lists) === 'done',
  );
  const open = board.cards.filter(
    ({ listId, special }) => !special && !finishedLists.some(({ id }) => id === listId),
  );
  const openIds = new Set([...open, ...board.unreadable].map(({ id }) => id));
  return (ticket: TicketSummary) =>
    ticket.blockedBy.filter(
      (id) => id !== ticket.id && (openIds.has(id) || isInOtherRepository(id) || isUnparsedBlocker(id)),
    );
}

/** A tracker puts a dependency in quotes if it could not read it as a ticket's id. */
function isUnparsedBlocker(blocker: string): boolean {
  return blocker.startsWith('"');
}

/** A blocker in another repository, which a tracker names only while it is open. */
function isInOtherRepository(blocker: string): boolean {
  return /^[\w.-]+\/[\w.-]+#\d+$/.test(blocker);
}

function matchesOnlySetting(
  ticket: TicketSummary,
  me: Person,
  { labels = [], members = [] }: Settings['tracker']['only'] = {},
): boolean {
  const isMember = (name: string, person: Person) =>
    isSamePerson(person, normalizePersonName(name) === 'me' ? me : { id: name, name });
  return (
    labels.length + members.length === 0 ||
    labels.some((label) => ticket.labels.map(normalizeName).includes(normalizeName(label))) ||
    members.some((name) => ticket.assignees.some((person) => isMember(name, person)))
  );
}
