// Creates a sub-ticket. The sub-ticket names its parent, so that tflo need not edit the parent's file.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { failed, type Result } from '../../model/failure.ts';
import { defaultListNames } from '../../model/lists.ts';
import type { Card, Part } from '../../model/ticket.ts';
import { writeAtomically } from '../../support/files.ts';
import { oneLine, plain } from '../../support/text.ts';
import { renderTicket } from './add-tickets.ts';
import { findFilesMatching, readBoard, type LocalBoard } from './board.ts';
import { highestNumber, listTickets, nameFor } from './file-names.ts';

const maxLineLength = 2000;

const asLine = (text: string) => oneLine(text, maxLineLength);

/** The caller must hold the board's lock. */
export async function addPart(
  board: LocalBoard,
  parentId: string,
  part: Part,
): Promise<Result<Pick<Card, 'id' | 'key' | 'url'>>> {
  const locate = (id: string, name: string) => ({
    id,
    key: id,
    url: pathToFileURL(path.join(board.dir, name)).href,
  });
  // The raw text is searched, so that a part whose front matter has since been damaged is not created again.
  const marked = String.raw`^\s*---(?:(?![\r\n]---)[^])*?[\r\n]tflo_part: *["']?${part.marker}["']?\s`;
  const [existing] = await findFilesMatching(board.dir, new RegExp(marked));
  if (existing) return locate(existing[0], existing[1][0]);

  const { cards, lists } = await readBoard(board);
  const taken = [
    ...(await listTickets(board.dir)).numbered.keys(),
    ...cards.flatMap((ticket) => ticket.blockedBy),
  ];
  const id = String(highestNumber(taken) + 1n);
  const waiting = cards.filter(({ listId }) => listId === 'todo');
  const title = asLine(part.title);
  const name = nameFor(id, title);
  const file = path.join(board.dir, name);
  const ticket = {
    id,
    title,
    list: lists.find((list) => list.id === 'todo')?.name ?? defaultListNames.todo,
    position: waiting.reduce((lowest, { position }) => Math.max(lowest, position + 1), Number(id)),
    labels: [],
    blockedBy: part.blockedBy.map((blocker) => blocker.id),
    description: plain(part.description).trim(),
    criteria: part.criteria.map(asLine).flatMap((text) => (text ? [{ text, done: false }] : [])),
    comments: [],
    extraFrontMatter: [`part_of: ${parentId}`, `tflo_part: ${part.marker}`],
  };
  const text = renderTicket(ticket, file);
  if (failed(text)) return text;
  await writeAtomically(file, text);
  return locate(id, name);
}
