// Finds possible duplicates of a ticket by the words in their titles.
import { ticketNumber, type TicketSummary, type Ticket } from '../model/ticket.ts';
import { splitWords } from '../support/text.ts';

const maxLengthRead = 5000;

function wordStemsIn(text: string): Set<string> {
  const words = splitWords(text.slice(0, maxLengthRead), 3);
  return new Set(words.map((word) => word.slice(0, 5)));
}

/** Returns the `count` tickets whose titles share the most words with this one. The newer wins a tie. */
export function mostSimilar(
  ticket: Ticket,
  tickets: readonly TicketSummary[],
  count: number,
): TicketSummary[] {
  const [titleStems, descriptionStems] = [wordStemsIn(ticket.title), wordStemsIn(ticket.description)];
  const scoreOf = (other: TicketSummary) =>
    [...wordStemsIn(other.title)].reduce(
      (sum, word) => sum + (titleStems.has(word) ? 3 : descriptionStems.has(word) ? 1 : 0),
      0,
    );
  return tickets
    .filter(({ id, special }) => id !== ticket.id && !special)
    .map((other) => ({ other, score: scoreOf(other) }))
    .sort((a, b) => b.score - a.score || ticketNumber(b.other.id) - ticketNumber(a.other.id))
    .slice(0, count)
    .map(({ other }) => other);
}
