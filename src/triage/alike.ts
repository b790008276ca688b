import { ticketNumber, type Card, type Ticket } from '../model/ticket.ts';
import { splitWords } from '../support/text.ts';

const maxLengthRead = 5000;

function wordsIn(text: string): Set<string> {
  const words = splitWords(text.slice(0, maxLengthRead), 3);
  return new Set(words.map((word) => word.slice(0, 5)));
}

/** The other cards, those whose titles share most with the ticket first, and the newer of two that tie. */
export function mostAlike(ticket: Ticket, cards: readonly Card[], count: number): Card[] {
  const [title, description] = [wordsIn(ticket.title), wordsIn(ticket.description)];
  const scoreOf = (card: Card) =>
    [...wordsIn(card.title)].reduce(
      (sum, word) => sum + (title.has(word) ? 3 : description.has(word) ? 1 : 0),
      0,
    );
  return cards
    .filter(({ id, special }) => id !== ticket.id && !special)
    .map((card) => ({ card, score: scoreOf(card) }))
    .sort((a, b) => b.score - a.score || ticketNumber(b.card.id) - ticketNumber(a.card.id))
    .slice(0, count)
    .map(({ card }) => card);
}
