// Whether someone has changed what a card asks for, or whose it is.
import type { CardSeen } from '../model/escalation.ts';
import { labelIdOf, type LabelNames } from '../model/labels.ts';
import type { Comment, Person, Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';
import { digest } from '../support/text.ts';
import { isSamePerson } from './eligibility.ts';

/** Redacted, since the stored copy of a card is. */
const tidy = (text: string) => redact(text).replace(/\s+/g, ' ').trim();

/** Ticks, comments, spacing and the order of labels are no change. Nor are the conductor's labels, a hold aside. */
export function seenOf(ticket: Ticket, me: Person, names: LabelNames = {}): CardSeen {
  const counts = (label: string) => [undefined, 'needs-human'].includes(labelIdOf(label, names));
  const of = (value: unknown) => digest(JSON.stringify(value)).slice(0, 8);
  return {
    title: of(tidy(ticket.title)),
    description: of(tidy(ticket.description)),
    criteria: of(ticket.criteria.map(({ text }) => tidy(text))),
    labels: of(ticket.labels.filter(counts).toSorted()),
    assignees: of(ticket.assignees.map((person) => (isSamePerson(person, me) ? '' : person.id)).sort()),
    list: ticket.closed ? 'archived' : ticket.listId,
  };
}

export function driftOf(
  seen: CardSeen,
  now: CardSeen,
): { reason: 'card-edited' | 'card-moved'; detail: string } | undefined {
  const changed = Object.keys(seen).filter((field) => seen[field] !== now[field]);
  if (changed.length === 0) return undefined;
  const isGone = changed.includes('list') && (now.list === 'archived' || now.list === 'deleted');
  return {
    reason: changed.includes('list') || changed.includes('assignees') ? 'card-moved' : 'card-edited',
    detail: isGone ? `The card was ${now.list ?? ''}.` : `Changed on the card: ${changed.join(', ')}.`,
  };
}

export function isReworded(seen: CardSeen = {}, now: CardSeen = {}): boolean {
  return ['title', 'description', 'criteria'].some((field) => seen[field] !== now[field]);
}

function peoplesComments({ comments }: Ticket): Comment[] {
  return comments.filter(({ marker }) => marker === undefined);
}

/** Changes when a person changes what the ticket says, and not when tflo moves it or comments on it. */
export function fingerprintOf(ticket: Ticket): string {
  const { title, description, criteria, attachments } = ticket;
  const texts = [...criteria, ...peoplesComments(ticket)].map(({ text }) => text);
  return digest(JSON.stringify([title, description.trim(), texts, attachments.map(({ name }) => name)]));
}

/**
 * A box that came ticked is no criterion, but one that was ticked later, by tflo or by a person, still is. So
 * this unticks the boxes that were unticked in `stored`, the copy from tflo's previous read.
 */
export function withoutLaterTicks(ticket: Ticket, stored: Ticket | undefined): Ticket {
  // The stored copy is redacted.
  const open = new Set(stored?.criteria.filter(({ done }) => !done).map(({ text }) => redact(text)));
  const criteria = ticket.criteria.map((box) => (open.has(redact(box.text)) ? { ...box, done: false } : box));
  return { ...ticket, criteria };
}
