import { foldName, roleOfName } from '../model/lists.ts';
import type { Settings } from '../model/settings.ts';
import type { Board, Card, Person } from '../model/ticket.ts';

export function isSamePerson(a: Person, b: Person): boolean {
  return a.id === b.id || namesOf(a).some((name) => namesOf(b).includes(name));
}

function namesOf({ name, aliases = [] }: Person): string[] {
  return [name, ...aliases].map(asName).filter(Boolean);
}

function asName(name: string): string {
  return name.trim().replace(/^@/, '').toLowerCase();
}

/** Why a card cannot be worked on at all, even when it is picked. */
export function whyNotWork(card: Card, board: Board): string | undefined {
  if (card.special) return `it is a ${card.special} card`;
  const list = board.lists.find(({ id }) => id === card.listId);
  return list?.archived ? `its list "${list.name}" is archived` : undefined;
}

/** Returns a function that says why tflo would not choose a card by itself. */
export function skipRules(board: Board, tracker: Settings['tracker']): (card: Card) => string | undefined {
  const blockersOf = openBlockers(board, tracker);

  return (card) => {
    const { assignees, labels } = card;
    const blockers = blockersOf(card);
    const unknown = blockers.filter(isUnknown);
    const isOthers = assignees.length > 0 && !assignees.some((person) => isSamePerson(person, board.me));
    const reasons = [
      whyNotWork(card, board),
      card.isUnvouched &&
        'an outsider wrote it, and no writer has put it in this list since they last changed it',
      isOthers && `it is assigned to ${assignees.map(({ name }) => name).join(', ')}`,
      labels.some((label) => foldName(label) === 'blocked') && 'it has the "blocked" label',
      unknown.length > 0 && `it depends on ${unknown.join(', ')}, which is not a ticket's number`,
      blockers.length > 0 && `it is blocked by open ticket ${blockers.join(', ')}`,
      !isWithinOnly(card, board.me, tracker.only) && 'it is outside "tracker.only"',
    ];
    return reasons.find((reason): reason is string => typeof reason === 'string');
  };
}

/** Returns a function that says which tickets a card still waits for. A special card is no work, and never finishes. */
export function openBlockers(board: Board, tracker: Settings['tracker']): (card: Card) => string[] {
  const finishedLists = board.lists.filter(
    ({ name, archived }) => archived || roleOfName(name, tracker.lists) === 'done',
  );
  const open = board.cards.filter(
    ({ listId, special }) => !special && !finishedLists.some(({ id }) => id === listId),
  );
  const openIds = new Set([...open, ...board.unreadable].map(({ id }) => id));
  return (card) =>
    card.blockedBy.filter((id) => id !== card.id && (openIds.has(id) || isElsewhere(id) || isUnknown(id)));
}

/** A dependency that the tracker could not read as a ticket, and gives in quotes. */
function isUnknown(blocker: string): boolean {
  return blocker.startsWith('"');
}

/** A blocker in another repository, which a tracker names only while it is open. */
function isElsewhere(blocker: string): boolean {
  return /^[\w.-]+\/[\w.-]+#\d+$/.test(blocker);
}

function isWithinOnly(
  card: Card,
  me: Person,
  { labels = [], members = [] }: Settings['tracker']['only'] = {},
): boolean {
  const isMember = (name: string, person: Person) =>
    isSamePerson(person, asName(name) === 'me' ? me : { id: name, name });
  return (
    labels.length + members.length === 0 ||
    labels.some((label) => card.labels.map(foldName).includes(foldName(label))) ||
    members.some((name) => card.assignees.some((person) => isMember(name, person)))
  );
}
