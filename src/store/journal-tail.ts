// Reads only the end of a journal, for views. A process that changes a ticket reads the whole journal, so
// that it notices damage anywhere.
import type { FileHandle } from 'node:fs/promises';
import { lacksEarlierClaims, withEarlierClaimsCost } from '../model/budget.ts';
import { entrySchema, type Entry } from '../model/entry.ts';
import { failed, type Result } from '../model/failure.ts';
import { isNoteworthy } from '../model/progress.ts';
import { openIfExists } from '../support/files.ts';
import { bytesAt, journalStart, lineFeed, readSlices, sliceBytes } from './journal-lines.ts';

/** A tail holds up to this many of the entries that are worth showing to the user. */
export const maxEntriesShown = 6;

/** A typical journal line is shorter than this. */
const lastLineBytes = 8 * 2 ** 10;

type Tail = Promise<Result<{ entries: Entry[] }>>;

/** Returns the latest entries that are worth showing, followed by the last entry. */
export function readTail(file: string): Tail {
  return readEnd(file, sliceBytes, (entries) => entries.filter(isNoteworthy).length >= maxEntriesShown);
}

/** Returns the last entry, possibly preceded by a few others. */
export function readLast(file: string): Tail {
  return readEnd(file, lastLineBytes, (entries) => entries.length > 0);
}

async function readEnd(file: string, initialLength: number, isEnough: (entries: Entry[]) => boolean): Tail {
  const opened = await openIfExists(file);
  if (!opened) return { entries: [] };
  const { handle, size } = opened;
  try {
    for (let length = initialLength; length < size; length *= 4) {
      const lineFeedIndex = (await bytesAt(handle, size - length, sliceBytes)).indexOf(lineFeed);
      if (lineFeedIndex === -1) continue;
      const offset = size - length + lineFeedIndex + 1;
      const tail = await readFrom(file, handle, size, { ...journalStart, offset, seq: undefined });
      // Only a read from the start can report the number of the damaged line.
      if (failed(tail)) break;
      if (isEnough(tail.entries) && !tail.entries.slice(-1).some(lacksEarlierClaims)) return tail;
    }
    return await readFrom(file, handle, size, journalStart);
  } finally {
    await handle.close();
  }
}

async function readFrom(
  file: string,
  handle: FileHandle,
  size: number,
  position: { offset: number; line: number; seq: number | undefined },
): Tail {
  let entries: Entry[] = [];
  function onEntry(entry: Entry): void {
    entries = [
      ...entries.filter(isNoteworthy).slice(-maxEntriesShown),
      withEarlierClaimsCost(entry, entries.at(-1)),
    ];
  }
  const rest = await readSlices({ ...position, file, schema: entrySchema, onEntry }, handle, size);
  return failed(rest) ? rest : { entries };
}
