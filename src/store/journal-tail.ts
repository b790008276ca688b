// For those who only look. Whoever acts on a ticket reads its whole journal, and so finds damage anywhere.
import type { FileHandle } from 'node:fs/promises';
import { lacksEarlierClaims, withEarlierClaims } from '../model/budget.ts';
import { entrySchema, type Entry } from '../model/entry.ts';
import { failed, type Result } from '../model/failure.ts';
import { isNews } from '../model/progress.ts';
import { openIfExists } from '../support/files.ts';
import { bytesAt, lineFeed, readSlices, sliceBytes, start } from './journal-lines.ts';

/** A tail holds this many entries that are news, if the journal does. */
export const newsInTail = 6;

/** Enough for a usual line. */
const lastLineBytes = 8 * 2 ** 10;

type Tail = Promise<Result<{ entries: Entry[] }>>;

/** A journal's last entry, after the latest that are news. */
export function readTail(file: string): Tail {
  return readEnd(file, sliceBytes, (entries) => entries.filter(isNews).length >= newsInTail);
}

/** A journal's last entry, perhaps after others. */
export function readLast(file: string): Tail {
  return readEnd(file, lastLineBytes, (entries) => entries.length > 0);
}

async function readEnd(file: string, firstBytes: number, isEnough: (entries: Entry[]) => boolean): Tail {
  const opened = await openIfExists(file);
  if (!opened) return { entries: [] };
  const { handle, size } = opened;
  try {
    for (let length = firstBytes; length < size; length *= 4) {
      const offset = await nextLine(handle, size - length);
      if (offset === undefined) continue;
      const tail = await readFrom(file, handle, size, { ...start, offset, seq: undefined });
      // Only a reading from the start can name the line that is damaged.
      if (failed(tail)) break;
      if (isEnough(tail.entries) && !tail.entries.slice(-1).some(lacksEarlierClaims)) return tail;
    }
    return await readFrom(file, handle, size, start);
  } finally {
    await handle.close();
  }
}

async function nextLine(handle: FileHandle, offset: number): Promise<number | undefined> {
  const found = (await bytesAt(handle, offset, sliceBytes)).indexOf(lineFeed);
  return found === -1 ? undefined : offset + found + 1;
}

async function readFrom(
  file: string,
  handle: FileHandle,
  size: number,
  place: { offset: number; line: number; seq: number | undefined },
): Tail {
  let entries: Entry[] = [];
  function take(entry: Entry): void {
    entries = [...entries.filter(isNews).slice(-newsInTail), withEarlierClaims(entry, entries.at(-1))];
  }
  const rest = await readSlices({ ...place, file, schema: entrySchema, take }, handle, size);
  return failed(rest) ? rest : { entries };
}
