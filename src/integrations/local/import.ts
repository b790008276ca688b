// Adds an exported board's tickets to the local board, each only once. One whose number is taken gets a new one.
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { ExportedBoard } from '../../model/ticket.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { jsonWithoutCredentials } from '../../support/credentials/scan.ts';
import { diskFailure, maxOpenFiles } from '../../support/files.ts';
import { addTickets, type TicketLocation } from './add-tickets.ts';
import { highestNumber, listTickets, fileNameFor } from './file-names.ts';
import { parseTicket, readRawText } from './ticket-file.ts';

type ImportedTicket = ExportedBoard['tickets'][number];

export interface ImportResult {
  /** `cardNumber` (a JSON field) is the original number of a ticket that had to be renumbered. */
  written: (TicketLocation & { cardNumber?: string })[];
  /** Tickets that already had a file, which is left as it is. */
  kept: TicketLocation[];
}

interface ExistingFile {
  id: string;
  name: string;
  /** The original board, and the ticket's id in that tracker's API, if the file records them. */
  board?: string;
  key?: string;
  title?: string;
  description?: string;
  order?: number;
  blockedBy: string[];
}

export async function importTickets(
  dir: string,
  { kind, id: board, tickets }: ExportedBoard & { kind: string },
): Promise<Result<ImportResult>> {
  const existing = await readExisting(dir, kind).catch(diskFailure);
  if (failed(existing)) return existing;
  const filesByTicket = findImported(board, tickets, existing);
  const notYetImported = tickets.filter((ticket) => !filesByTicket.has(ticket));
  const numbers = assignNumbers(notYetImported, existing);
  const idOf = (ticket: ImportedTicket) => filesByTicket.get(ticket)?.id ?? numbers.get(ticket) ?? ticket.id;

  const byOldNumber = new Map(tickets.map((ticket) => [ticket.id, idOf(ticket)]));
  const takenIds = new Set(existing.map(({ id }) => id));
  const newTickets = notYetImported.map((ticket) => ({
    ...withoutSecrets(ticket),
    id: idOf(ticket),
    // A blocker that was not imported must not be mistaken for the ticket that has its number here.
    blockedBy: ticket.blockedBy.flatMap((id) => byOldNumber.get(id) ?? (takenIds.has(id) ? [] : id)),
    extraFrontMatter: [`imported_from: ${kind}/${board}/${ticket.key}`],
  }));
  const written = await addTickets(dir, newTickets);
  if (failed(written)) return written;
  return {
    written: written.map((location, index) => {
      const cardNumber = notYetImported[index]?.id;
      return cardNumber && cardNumber !== location.id ? { ...location, cardNumber } : location;
    }),
    kept: [...filesByTicket].map(([{ title }, { id, name }]) => ({
      id,
      title,
      file: path.resolve(dir, name),
    })),
  };
}

/** The local board is committed, so it has more readers than the board that was exported. */
function withoutSecrets(ticket: ImportedTicket): ImportedTicket {
  return JSON.parse(jsonWithoutCredentials(ticket)) as ImportedTicket;
}

async function readExisting(dir: string, kind: string): Promise<ExistingFile[]> {
  // The origin is read from the raw text, so that a file with damaged front matter is still recognised.
  const origin = new RegExp(String.raw`^imported_from:[ \t]*["']?${kind}/([\w-]*)/([\w-]+)`, 'm');
  const { numbered } = await listTickets(dir);
  const files = [...numbered].flatMap(([id, names]) => names.map((name) => ({ id, name })));
  return mapConcurrently(maxOpenFiles, files, async ({ id, name }) => {
    const text = await readRawText(path.join(dir, name));
    const [, board, key] = origin.exec(text) ?? [];
    const parsed = parseTicket(name, text);
    if (failed(parsed)) return { id, name, board, key, blockedBy: [] };
    const { order, blockedBy = [], dependencies = [] } = parsed.fields;
    const { title, description } = parsed.body;
    return { id, name, board, key, title, description, order, blockedBy: [...blockedBy, ...dependencies] };
  });
}

/** Finds the file that each ticket already has. No file matches twice, and the more reliable tests come first. */
function findImported(board: string, tickets: readonly ImportedTicket[], existing: readonly ExistingFile[]) {
  const sameText = (ticket: ImportedTicket, file: ExistingFile) =>
    ticket.description.trim() !== '' && file.description?.trim() === ticket.description.trim();
  const sameTitle = (ticket: ImportedTicket, file: ExistingFile) =>
    file.title === ticket.title ||
    (file.name === fileNameFor(file.id, ticket.title) && file.name !== `${file.id}.md`);
  // Unrelated tickets can share a number and a short title.
  const contradicts = (ticket: ImportedTicket, file: ExistingFile) =>
    Boolean(file.description) && !sameText(ticket, file) && file.order !== ticket.position;
  const matchers: ((ticket: ImportedTicket, file: ExistingFile) => boolean)[] = [
    // A ticket keeps its key when it moves to another board.
    (ticket, file) => file.key === ticket.key && (file.board === board || sameTitle(ticket, file)),
    // The remaining tests are for a file that does not record its origin.
    (ticket, file) =>
      !file.key && file.id === ticket.id && sameTitle(ticket, file) && !contradicts(ticket, file),
    (ticket, file) =>
      !file.key && file.id === ticket.id && file.order === ticket.position && sameText(ticket, file),
    (ticket, file) => !file.key && file.order === ticket.position && file.title === ticket.title,
  ];
  const filesByTicket = new Map<ImportedTicket, ExistingFile>();
  const unmatched = new Set(existing);
  for (const matches of matchers) {
    for (const ticket of tickets.filter((each) => !filesByTicket.has(each))) {
      const file = [...unmatched].find((each) => matches(ticket, each));
      if (!file) continue;
      filesByTicket.set(ticket, file);
      unmatched.delete(file);
    }
  }
  return filesByTicket;
}

/** A new number is above every number that a ticket has or waits for. */
function assignNumbers(tickets: readonly ImportedTicket[], existing: readonly ExistingFile[]) {
  const takenIds = new Set(existing.map(({ id }) => id));
  let highest = highestNumber([...existing, ...tickets].flatMap(({ id, blockedBy }) => [id, ...blockedBy]));
  const numbers = new Map<ImportedTicket, string>();
  for (const ticket of tickets) {
    const id = ticket.id === '' || takenIds.has(ticket.id) ? String(++highest) : ticket.id;
    numbers.set(ticket, id);
    takenIds.add(id);
  }
  return numbers;
}
