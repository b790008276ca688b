// Detects changes that people make to a ticket after tflo has read it.
import type { TicketDigests } from '../model/escalation.ts';
import { labelIdOf, type LabelNames } from '../model/labels.ts';
import type { Person, Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';
import { digest } from '../support/text.ts';
import { isSamePerson } from './eligibility.ts';

/** The text is redacted, so that it compares equal to the stored copy of the ticket. */
const normalize = (text: string) => redact(text).replace(/\s+/g, ' ').trim();

/**
 * Hashes each field that matters to the work. It ignores ticked boxes, comments, spacing, the order of
 * labels, and the conductor's labels other than `needs-human`.
 */
export function digestFields(ticket: Ticket, me: Person, names: LabelNames = {}): TicketDigests {
  const isRelevantLabel = (label: string) => [undefined, 'needs-human'].includes(labelIdOf(label, names));
  const shortDigest = (value: unknown) => digest(JSON.stringify(value)).slice(0, 8);
  return {
    title: shortDigest(normalize(ticket.title)),
    description: shortDigest(normalize(ticket.description)),
    criteria: shortDigest(ticket.criteria.map(({ text }) => normalize(text))),
    labels: shortDigest(ticket.labels.filter(isRelevantLabel).toSorted()),
    assignees: shortDigest(
      ticket.assignees.map((person) => (isSamePerson(person, me) ? '' : person.id)).sort(),
    ),
    list: ticket.closed ? 'archived' : ticket.listId,
  };
}

/** Compares two results of `digestFields`, and describes what has changed. */
export function describeChanges(
  seen: TicketDigests,
  now: TicketDigests,
): { reason: 'card-edited' | 'card-moved'; detail: string } | undefined {
  const changed = Object.keys(seen).filter((field) => seen[field] !== now[field]);
  if (changed.length === 0) return undefined;
  const isGone = changed.includes('list') && (now.list === 'archived' || now.list === 'deleted');
  return {
    reason: changed.includes('list') || changed.includes('assignees') ? 'card-moved' : 'card-edited',
    detail: isGone ? `The ticket was ${now.list ?? ''}.` : `Changed on the ticket: ${changed.join(', ')}.`,
  };
}

export function isReworded(seen: TicketDigests = {}, now: TicketDigests = {}): boolean {
  return ['title', 'description', 'criteria'].some((field) => seen[field] !== now[field]);
}

/** Changes when a person changes what the ticket says, and not when tflo moves it or comments on it. */
export function fingerprintOf(ticket: Ticket): string {
  const { title, description, criteria, comments, attachments } = ticket;
  const texts = [...criteria, ...comments.filter(({ marker }) => marker === undefined)].map(
    ({ text }) => text,
  );
  return digest(JSON.stringify([title, description.trim(), texts, attachments.map(({ name }) => name)]));
}
