// Saves the board as it was last read, so that the editor can show it at once and while offline.
import type { Layout } from '../model/layout.ts';
import { byPosition, type Board, type TicketSummary } from '../model/ticket.ts';
import { mapInSlices } from '../support/collections.ts';
import { readIfExists, writeAtomically } from '../support/files.ts';
import { tryParseJson } from '../support/json.ts';
import { blocks, bullets, inline, section } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';
import { localDay, localTime } from '../support/time.ts';
import { prepareMemoryDir } from './layout.ts';

const snapshotVersion = 1;

interface BoardSnapshot {
  v: typeof snapshotVersion;
  at: string;
  /** The tracker settings that it was read with, so that it is never shown for another board. */
  readWith: string;
  board: Board;
}

/** Writes two files: Markdown for people, and JSON for the Board view. */
export async function saveBoard(layout: Layout, snapshot: Omit<BoardSnapshot, 'v'>): Promise<void> {
  await prepareMemoryDir(layout);
  const options = { durable: false };
  const json = JSON.stringify({ v: snapshotVersion, ...snapshot });
  await writeAtomically(layout.boardData, redact(json), options);
  await writeAtomically(layout.boardSnapshot, redact(await render(snapshot.board, snapshot.at)), options);
  await prepareMemoryDir(layout);
}

/** The snapshot is only a cache, so an unusable one is treated as missing. */
export async function loadBoard(layout: Layout, readWith: string): Promise<BoardSnapshot | undefined> {
  const text = await readIfExists(layout.boardData).catch(() => undefined);
  const snapshot = tryParseJson(text) as Partial<BoardSnapshot> | null | undefined;
  const isUsable = snapshot?.v === snapshotVersion && snapshot.readWith === readWith;
  return isUsable ? (snapshot as BoardSnapshot) : undefined;
}

async function render(board: Board, at: string): Promise<string> {
  const line = ({ id, title, labels }: TicketSummary) =>
    `${id}: ${inline(title)}${labels.length > 0 ? ` (${inline(labels.join(', '))})` : ''}`;
  const inOrder = board.cards.toSorted(byPosition);
  const lines = await mapInSlices(inOrder, (ticket) => ({ listId: ticket.listId, text: line(ticket) }));
  const linesIn = (id: string) => lines.filter(({ listId }) => listId === id).map(({ text }) => text);
  const lists = board.lists
    .filter(({ archived }) => !archived)
    .map(({ id, name }) => section(inline(name), bullets(linesIn(id)) || 'Empty.'));
  const unreadable = bullets(
    board.unreadable.map(({ title, reason }) => `${inline(title)}: ${inline(reason)}`),
  );
  return `${blocks(`# ${inline(board.name)}`, `As read on ${localDay(at)} at ${localTime(at)}.`, ...lists, section('Unreadable', unreadable))}\n`;
}
