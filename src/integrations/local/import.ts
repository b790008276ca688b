// Adds the cards of another board to the local one: each once, and under a new number if its own is taken.
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { ExportedBoard } from '../../model/ticket.ts';
import { mapAtMost } from '../../support/collections.ts';
import { diskFailure, maxOpenFiles } from '../../support/files.ts';
import { decodeText } from '../../support/text-file.ts';
import { addTickets, type TicketPlace } from './add-tickets.ts';
import { listTickets, nameFor } from './file-names.ts';
import { parseTicket, readBytes } from './ticket-file.ts';

type ImportedTicket = ExportedBoard['tickets'][number];

export interface ImportResult {
  /** `cardNumber` is set where the ticket could not have the card's number. */
  written: (TicketPlace & { cardNumber?: string })[];
  /** Cards that already had a file, which is left as it is. */
  kept: TicketPlace[];
}

interface Existing {
  id: string;
  name: string;
  /** The board and the card that it was imported from, if it says so. */
  board?: string;
  key?: string;
  title?: string;
  description?: string;
  order?: number;
  blockedBy: string[];
}

export async function importTickets(
  dir: string,
  { kind, id: board, tickets: cards }: ExportedBoard & { kind: string },
): Promise<Result<ImportResult>> {
  const existing = await readExisting(dir, kind).catch(diskFailure);
  if (failed(existing)) return existing;
  const found = findImported(board, cards, existing);
  const fresh = cards.filter((card) => !found.has(card));
  const numbers = assignNumbers(fresh, existing);
  const idOf = (card: ImportedTicket) => found.get(card)?.id ?? numbers.get(card) ?? card.id;

  const byCardNumber = new Map(cards.map((card) => [card.id, idOf(card)]));
  const taken = new Set(existing.map(({ id }) => id));
  const tickets = fresh.map((card) => ({
    ...card,
    id: idOf(card),
    // A blocker that was not imported must not be mistaken for the ticket that has its number here.
    blockedBy: card.blockedBy.flatMap((id) => byCardNumber.get(id) ?? (taken.has(id) ? [] : id)),
    moreSettings: [`imported_from: ${kind}/${board}/${card.key}`],
  }));
  const written = await addTickets(dir, tickets);
  if (failed(written)) return written;
  return {
    written: written.map((place, index) => {
      const cardNumber = fresh[index]?.id;
      return cardNumber && cardNumber !== place.id ? { ...place, cardNumber } : place;
    }),
    kept: [...found].map(([{ title }, { id, name }]) => ({ id, title, file: path.resolve(dir, name) })),
  };
}

async function readExisting(dir: string, kind: string): Promise<Existing[]> {
  // The origin is read from the raw text, so that a file with damaged front matter is still recognised.
  const origin = new RegExp(String.raw`^imported_from:[ \t]*["']?${kind}/([\w-]*)/([\w-]+)`, 'm');
  const { numbered } = await listTickets(dir);
  const files = [...numbered].flatMap(([id, names]) => names.map((name) => ({ id, name })));
  return mapAtMost(maxOpenFiles, files, async ({ id, name }) => {
    const bytes = await readBytes(path.join(dir, name)).catch(diskFailure);
    const text = failed(bytes) ? '' : decodeText(bytes).text;
    const [, board, key] = origin.exec(text) ?? [];
    const parsed = parseTicket(name, text);
    if (failed(parsed)) return { id, name, board, key, blockedBy: [] };
    const { order, blockedBy = [], dependencies = [] } = parsed.fields;
    const { title, description } = parsed.body;
    return { id, name, board, key, title, description, order, blockedBy: [...blockedBy, ...dependencies] };
  });
}

/** The file that each card already has. No file stands for two cards, and the surer signs are tried first. */
function findImported(board: string, cards: readonly ImportedTicket[], existing: readonly Existing[]) {
  const sameText = (card: ImportedTicket, file: Existing) =>
    card.description.trim() !== '' && file.description?.trim() === card.description.trim();
  const sameTitle = (card: ImportedTicket, file: Existing) =>
    file.title === card.title ||
    (file.name === nameFor(file.id, card.title) && file.name !== `${file.id}.md`);
  // Unrelated tickets can share a number and a short title.
  const saysOtherwise = (card: ImportedTicket, file: Existing) =>
    Boolean(file.description) && !sameText(card, file) && file.order !== card.position;
  const signs: ((card: ImportedTicket, file: Existing) => boolean)[] = [
    // A card keeps its id when it moves to another board.
    (card, file) => file.key === card.key && (file.board === board || sameTitle(card, file)),
    // The rest are for a file that does not say where it came from.
    (card, file) => !file.key && file.id === card.id && sameTitle(card, file) && !saysOtherwise(card, file),
    (card, file) => !file.key && file.id === card.id && file.order === card.position && sameText(card, file),
    (card, file) => !file.key && file.order === card.position && file.title === card.title,
  ];
  const found = new Map<ImportedTicket, Existing>();
  const unmatched = new Set(existing);
  for (const matches of signs) {
    for (const card of cards.filter((each) => !found.has(each))) {
      const file = [...unmatched].find((each) => matches(card, each));
      if (!file) continue;
      found.set(card, file);
      unmatched.delete(file);
    }
  }
  return found;
}

/** A new number is above every number that a ticket has or waits for. */
function assignNumbers(cards: readonly ImportedTicket[], existing: readonly Existing[]) {
  const taken = new Set(existing.map(({ id }) => id));
  let highest = [...existing, ...cards]
    .flatMap(({ id, blockedBy }) => [id, ...blockedBy])
    // A dependency may be a package's name.
    .filter((id) => /^\d+$/.test(id))
    .map(BigInt)
    .reduce((a, b) => (a > b ? a : b), 0n);
  const numbers = new Map<ImportedTicket, string>();
  for (const card of cards) {
    const id = card.id === '' || taken.has(card.id) ? String(++highest) : card.id;
    numbers.set(card, id);
    taken.add(id);
  }
  return numbers;
}
