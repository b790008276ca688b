// Writes new ticket files, and checks that each one reads back as the ticket that it was made from.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { isDeepStrictEqual } from 'node:util';
import { failed, failure, type Result } from '../../model/failure.ts';
import { defaultListNames } from '../../model/lists.ts';
import type { Criterion, SubTicket, Ticket } from '../../model/ticket.ts';
import { mapConcurrently } from '../../support/collections.ts';
import { diskFailure, maxOpenFiles, writeAtomically } from '../../support/files.ts';
import { oneLine, plain } from '../../support/text.ts';
import { escapeText, escapeInline } from '../ticket-text/escaping.ts';
import { commentLines, descriptionLines } from '../ticket-text/quotes.ts';
import { findFilesMatching, readBoard, type LocalBoard } from './board.ts';
import { highestNumber, listTickets, fileNameFor, withoutLeadingZeros } from './file-names.ts';
import { yamlString } from './front-matter.ts';
import { maxTicketBytes, parseTicket } from './ticket-file.ts';

type SummaryField = 'id' | 'title' | 'position' | 'labels' | 'type' | 'blockedBy';

export interface NewTicket extends Pick<Ticket, SummaryField | 'description' | 'criteria' | 'comments'> {
  list: string;
  /** Extra lines for the front matter. */
  extraFrontMatter?: string[];
}

export interface TicketLocation {
  id: string;
  title: string;
  /** An absolute path. */
  file: string;
}

/** Writes a file for each ticket. If any ticket cannot be written, or its number is taken, none is written. */
export async function addTickets(dir: string, tickets: NewTicket[]): Promise<Result<TicketLocation[]>> {
  const listing = await listTickets(dir).catch(diskFailure);
  if (failed(listing)) return listing;
  const newFiles: (TicketLocation & { text: string })[] = [];
  for (const ticket of tickets) {
    const [id, title] = [withoutLeadingZeros(ticket.id), ticket.title];
    const existingName = listing.numbered.get(id)?.[0];
    if (existingName)
      return failure('busy', `${path.join(dir, existingName)} already has the number ${id}.`, 'Try again.');
    const name = fileNameFor(id, title);
    const file = path.resolve(dir, name);
    const text = renderTicket(ticket, file);
    if (failed(text)) return text;
    listing.numbered.set(id, [name]);
    newFiles.push({ id, title, file, text });
  }
  const outcome = await mapConcurrently(maxOpenFiles, newFiles, ({ file, text }) =>
    writeAtomically(file, text),
  ).catch(diskFailure);
  return failed(outcome) ? outcome : newFiles.map(({ text, ...location }) => location);
}

function renderTicket(ticket: NewTicket, file: string): Result<string> {
  const fix = 'Fix or archive that ticket, then export again.';
  const refuse = (why: string) =>
    failure('refused', `"${oneLine(ticket.title)}" cannot be imported: ${why}.`, fix);
  if (!/^\d{1,20}$/.test(ticket.id)) return refuse('it has no number');
  // A description is written as it is, unless it would be misread, say as criteria. Then it is quoted.
  const lines = ticket.description.split('\n');
  const unquoted = render(ticket, lines);
  const needsNoQuoting =
    lines.every((line) => escapeText(line) === line) && readsBack(ticket, file, unquoted, true);
  const text = needsNoQuoting ? unquoted : render(ticket, descriptionLines(ticket.description));
  if (Buffer.byteLength(text) > maxTicketBytes)
    return refuse('it is larger than the 2 MB that a ticket may be');
  return needsNoQuoting || readsBack(ticket, file, text, false)
    ? text
    : refuse('its list, labels or position are not valid');
}

/** Whether `text` parses back into the ticket. With `isStrict`, the description may not affect other fields. */
function readsBack(ticket: NewTicket, file: string, text: string, isStrict: boolean): boolean {
  const parsed = parseTicket(file, text);
  if (failed(parsed)) return false;
  const { body } = parsed;
  const checklists = checklistsOf(ticket);
  const headings = checklists.flatMap(({ heading }) => heading ?? []);
  const comparable = (box: Criterion) => [box.text, isStrict && box.otherList === undefined];
  const [found, wanted] = [body.description, [ticket.description, ...headings].filter(Boolean).join('\n\n')];
  return (
    !(isStrict && body.status) &&
    isDeepStrictEqual(
      [found, body.tasks.map(comparable), body.comments.length],
      [wanted, checklists.flatMap(({ boxes }) => boxes.map(comparable)), ticket.comments.length],
    )
  );
}

/** Checkboxes get headings only if some of them are not criteria. */
function checklistsOf({ criteria }: NewTicket): { heading?: string; boxes: Criterion[] }[] {
  const names = [...new Set(criteria.map(({ otherList }) => otherList))].filter((name) => name !== undefined);
  if (names.length === 0) return [{ boxes: criteria }];
  return [undefined, ...names].map((name) => ({
    heading: name === undefined ? '## Acceptance criteria' : `## Checklist: ${escapeInline(name)}`,
    boxes: criteria.filter(({ otherList }) => otherList === name),
  }));
}

/** Assignees are left out, because their names belong to another service and tflo would skip those tickets. */
function render(ticket: NewTicket, description: string[]): string {
  const list = (key: string, items: string[]) => (items.length > 0 ? [`${key}: [${items.join(', ')}]`] : []);
  const labels = ticket.labels.map((label) => yamlString(label));
  const sections = [
    [
      '---',
      `status: ${yamlString(ticket.list)}`,
      `order: ${ticket.position}`,
      ...list('labels', labels),
      ...(ticket.type ? [`type: ${ticket.type}`] : []),
      ...list('blocked_by', ticket.blockedBy),
      ...(ticket.extraFrontMatter ?? []),
      '---',
      `# ${escapeInline(ticket.title)}`,
    ],
    description,
    ...checklistsOf(ticket).flatMap(({ heading, boxes }) => [
      heading ? [heading] : [],
      boxes.map(({ text, done }) => `- [${done ? 'x' : ' '}] ${escapeInline(text)}`),
    ]),
    ticket.comments.length > 0 ? ['## Activity'] : [],
    ...ticket.comments.map((comment) => commentLines(comment)),
  ];
  const texts = sections.map((lines) => lines.join('\n'));
  return `${texts.filter(Boolean).join('\n\n')}\n`;
}

const maxLineLength = 2000;

const asLine = (text: string) => oneLine(text, maxLineLength);

/** The sub-ticket names its parent, so the parent's file is not edited. The caller must hold the board's lock. */
export async function addPart(board: LocalBoard, parentId: string, subTicket: SubTicket) {
  const urlOf = (name: string) => pathToFileURL(path.join(board.dir, name)).href;
  const locate = (id: string, name: string) => ({ id, key: id, url: urlOf(name) });
  // The raw text is searched, so that a sub-ticket with damaged front matter is not created again.
  const keyPattern = String.raw`^\s*---(?:(?![\r\n]---)[^])*?[\r\n]tflo_part: *["']?${subTicket.marker}["']?\s`;
  const [existing] = await findFilesMatching(board.dir, new RegExp(keyPattern));
  if (existing) return locate(existing[0], existing[1][0]);

  const { cards: tickets, lists } = await readBoard(board);
  const takenIds = [
    ...(await listTickets(board.dir)).numbered.keys(),
    ...tickets.flatMap((ticket) => ticket.blockedBy),
  ];
  const id = String(highestNumber(takenIds) + 1n);
  const todoTickets = tickets.filter(({ listId }) => listId === 'todo');
  const title = asLine(subTicket.title);
  const name = fileNameFor(id, title);
  const file = path.join(board.dir, name);
  const ticket = {
    id,
    title,
    list: lists.find((list) => list.id === 'todo')?.name ?? defaultListNames.todo,
    position: todoTickets.reduce((lowest, { position }) => Math.max(lowest, position + 1), Number(id)),
    labels: [],
    blockedBy: subTicket.blockedBy.map((blocker) => blocker.id),
    description: plain(subTicket.description).trim(),
    criteria: subTicket.criteria.map(asLine).flatMap((text) => (text ? [{ text, done: false }] : [])),
    comments: [],
    extraFrontMatter: [`part_of: ${parentId}`, `tflo_part: ${subTicket.marker}`],
  };
  const text = renderTicket(ticket, file);
  if (failed(text)) return text;
  await writeAtomically(file, text);
  return locate(id, name);
}
