// tflo changes nothing of a person's file but its status and labels, so a part names its parent.
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import { failed, type Result } from '../../model/failure.ts';
import { defaultListNames } from '../../model/lists.ts';
import type { Card, Part } from '../../model/ticket.ts';
import { writeAtomically } from '../../support/files.ts';
import { oneLine, plain } from '../../support/text.ts';
import { textOf } from './add-tickets.ts';
import { filesHolding, readBoard, type LocalBoard } from './board.ts';
import { listTickets, nameFor } from './file-names.ts';

const maxLineLength = 2000;

const asLine = (text: string) => oneLine(text, maxLineLength);

/** Call under the board's lock. One atomic write makes all of it. */
export async function addPart(
  board: LocalBoard,
  parentId: string,
  part: Part,
): Promise<Result<Pick<Card, 'id' | 'key' | 'url'>>> {
  const placeOf = (id: string, name: string) => ({
    id,
    key: id,
    url: pathToFileURL(path.join(board.dir, name)).href,
  });
  // By the text of its front matter, so that a part which someone has since damaged is not made again.
  const marked = String.raw`^\s*---(?:(?![\r\n]---)[^])*?[\r\n]tflo_part: *["']?${part.marker}["']?\s`;
  const [made] = await filesHolding(board.dir, new RegExp(marked));
  if (made) return placeOf(made[0], made[1][0]);

  const { cards, lists } = await readBoard(board);
  const taken = [
    ...(await listTickets(board.dir)).numbered.keys(),
    ...cards.flatMap((card) => card.blockedBy),
  ];
  const id = String(taken.map(BigInt).reduce((a, b) => (a > b ? a : b), 0n) + 1n);
  const above = cards.filter(({ listId }) => listId === 'todo');
  const title = asLine(part.title);
  const name = nameFor(id, title);
  const file = path.join(board.dir, name);
  const ticket = {
    id,
    title,
    list: lists.find((list) => list.id === 'todo')?.name ?? defaultListNames.todo,
    position: above.reduce((lowest, { position }) => Math.max(lowest, position + 1), Number(id)),
    labels: [],
    blockedBy: part.blockedBy.map((blocker) => blocker.id),
    description: plain(part.description).trim(),
    criteria: part.criteria.map(asLine).flatMap((text) => (text ? [{ text, done: false }] : [])),
    comments: [],
    moreSettings: [`part_of: ${parentId}`, `tflo_part: ${part.marker}`],
  };
  const text = textOf(ticket, file);
  if (failed(text)) return text;
  await writeAtomically(file, text);
  return placeOf(id, name);
}
