// A ticket's journal is an append-only file with one JSON entry on each line. Each entry holds the ticket's
// whole state, so the last one is the current state.
import { appendFile, mkdir, truncate, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { withEarlierClaimsCost } from '../model/budget.ts';
import { entrySchema, type Entry } from '../model/entry.ts';
import { failed, type Result } from '../model/failure.ts';
import { faultPoint } from '../support/fault-points.ts';
import { openIfExists, syncFolder } from '../support/files.ts';
import { redact } from '../support/secrets.ts';
import { withUserFacingPaths } from '../support/shown-paths.ts';
import { bytesAt, journalStart, lineFeed, readLines, readSlices, type Cursor } from './journal-lines.ts';

export interface Journal {
  entries: Entry[];
  /** The remains of an interrupted write, and where they begin. */
  torn?: { offset: number; bytes: Buffer };
  /** True if the last entry is complete but has no line feed. */
  lacksLineEnd: boolean;
}

/** It changes nothing, so it is safe while the owner writes. A missing file counts as an empty journal. */
export async function readJournal(file: string): Promise<Result<Journal>> {
  const opened = await openIfExists(file);
  if (!opened) return { entries: [], lacksLineEnd: false };
  const { handle, size } = opened;
  try {
    const { cursor, finish } = createCollector(file);
    const unparsed = await readSlices(cursor, handle, size);
    return finish(unparsed, await bytesAt(handle, Math.max(size - 1, 0), Math.min(size, 1)));
  } finally {
    await handle.close();
  }
}

/** `file` is the name to use in failures. */
export function parseJournal(bytes: Buffer, file: string): Result<Journal> {
  const { cursor, finish } = createCollector(file);
  return finish(readLines(cursor, bytes, true), bytes);
}

function createCollector(file: string) {
  const entries: Entry[] = [];
  const onEntry = (entry: Entry) => entries.push(withEarlierClaimsCost(entry, entries.at(-1)));
  const cursor: Cursor<Entry> = { ...journalStart, file, schema: entrySchema, onEntry };
  function finish(unparsed: Result<Buffer>, finalBytes: Buffer): Result<Journal> {
    if (failed(unparsed)) return unparsed;
    return unparsed.length > 0
      ? { entries, torn: { offset: cursor.offset, bytes: unparsed }, lacksLineEnd: false }
      : { entries, lacksLineEnd: finalBytes.length > 0 && finalBytes.at(-1) !== lineFeed };
  }
  return { cursor, finish };
}

/**
 * Makes the journal safe to append to. A half-written line is moved to a new file, whose path is returned.
 * Only the owner may call this.
 */
export async function repairJournal(
  file: string,
  { torn, lacksLineEnd }: Journal,
): Promise<string | undefined> {
  if (lacksLineEnd) await appendFile(file, '\n', { flush: true });
  if (!torn) return undefined;
  const tornFile = `${file}.torn-${Date.now()}`;
  await writeFile(tornFile, torn.bytes, { flush: true });
  await truncate(file, torn.offset);
  return tornFile;
}

/** Flushes the entry to disk, and returns it as it will be read back, with its secrets redacted. */
export async function appendEntry(file: string, entry: Entry): Promise<Entry> {
  const line = JSON.stringify(entry, (_key, value: unknown) =>
    typeof value === 'string' ? redact(withUserFacingPaths(value)) : value,
  );
  const folder = path.dirname(file);
  if (entry.seq === 1) await mkdir(folder, { recursive: true });
  faultPoint(`before-journal:${entry.event}`);
  await appendFile(file, `${line}\n`, { flush: true });
  if (entry.seq === 1) await Promise.all([syncFolder(folder), syncFolder(path.dirname(folder))]);
  faultPoint(`after-journal:${entry.event}`);
  return JSON.parse(line) as Entry;
}
