import { appendFile, mkdir, truncate, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withEarlierClaims } from '../model/budget.ts';
import { entrySchema, type Entry } from '../model/entry.ts';
import { failed, type Result } from '../model/failure.ts';
import { faultPoint } from '../support/fault-points.ts';
import { openIfExists, syncFolder } from '../support/files.ts';
import { redact } from '../support/secrets.ts';
import { withShownPaths } from '../support/shown-paths.ts';
import { bytesAt, lineFeed, readLines, readSlices, start, type Reading } from './journal-lines.ts';

export interface Journal {
  entries: Entry[];
  /** What a write that was cut short left behind, and where it begins. */
  torn?: { offset: number; bytes: Buffer };
  /** The last line is whole but for its line end. */
  lacksLineEnd: boolean;
}

/** Reads without changing anything, so it is safe while the owner writes. No file is an empty journal. */
export async function readJournal(file: string): Promise<Result<Journal>> {
  const opened = await openIfExists(file);
  if (!opened) return { entries: [], lacksLineEnd: false };
  const { handle, size } = opened;
  try {
    const { reading, journal } = collecting(file);
    const rest = await readSlices(reading, handle, size);
    return journal(rest, await bytesAt(handle, Math.max(size - 1, 0), Math.min(size, 1)));
  } finally {
    await handle.close();
  }
}

/** `file` names it in a failure. */
export function parseJournal(bytes: Buffer, file: string): Result<Journal> {
  const { reading, journal } = collecting(file);
  return journal(readLines(reading, bytes, true), bytes);
}

function collecting(file: string) {
  const entries: Entry[] = [];
  const take = (entry: Entry) => entries.push(withEarlierClaims(entry, entries.at(-1)));
  const reading: Reading<Entry> = { ...start, file, schema: entrySchema, take };
  function journal(rest: Result<Buffer>, ending: Buffer): Result<Journal> {
    if (failed(rest)) return rest;
    return rest.length > 0
      ? { entries, torn: { offset: reading.offset, bytes: rest }, lacksLineEnd: false }
      : { entries, lacksLineEnd: ending.length > 0 && ending.at(-1) !== lineFeed };
  }
  return { reading, journal };
}

/** For the owner only. Makes the journal fit to append to, and returns where a torn line was put. */
export async function mendJournal(
  file: string,
  { torn, lacksLineEnd }: Journal,
): Promise<string | undefined> {
  if (lacksLineEnd) await appendFile(file, '\n', { flush: true });
  if (!torn) return undefined;
  const aside = `${file}.torn-${Date.now()}`;
  await writeFile(aside, torn.bytes, { flush: true });
  await truncate(file, torn.offset);
  return aside;
}

/** Returns the entry as it will be read back, once it is on disk. */
export async function appendEntry(file: string, entry: Entry): Promise<Entry> {
  const line = JSON.stringify(entry, (_key, value: unknown) =>
    typeof value === 'string' ? redact(withShownPaths(value)) : value,
  );
  const folder = path.dirname(file);
  if (entry.seq === 1) await mkdir(folder, { recursive: true });
  faultPoint(`before-journal:${entry.event}`);
  await appendFile(file, `${line}\n`, { flush: true });
  if (entry.seq === 1) await Promise.all([syncFolder(folder), syncFolder(path.dirname(folder))]);
  faultPoint(`after-journal:${entry.event}`);
  return JSON.parse(line) as Entry;
}
