import type { Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';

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
