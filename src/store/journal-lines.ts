// Parses a journal's bytes into entries. It reads in slices, so as not to block the event loop for long.
import type { FileHandle } from 'node:fs/promises';
import type * as z from 'zod';
import { journalVersion, type Transition } from '../model/entry.ts';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import { tryParseJson } from '../support/json.ts';

export const lineFeed = 0x0a;
export const sliceBytes = 256 * 2 ** 10;

/** This is thousands of times the size of a usual line. */
const maxLineBytes = 32 * 2 ** 20;

/** A position in a journal. Reading moves it past the last complete entry, never into a half-written line. */
export interface Cursor<T> {
  /** The name to use in failures. */
  file: string;
  schema: z.ZodType<T>;
  onEntry: (entry: T) => void;
  offset: number;
  line: number;
  /** The sequence number of the next entry. It is undefined if reading starts in the middle of the file. */
  seq: number | undefined;
}

export const journalStart = { offset: 0, line: 1, seq: 1 };

/**
 * Parses `bytes`, which start at the cursor, and returns the bytes that are left over. At the end of the
 * journal, those are the remains of an interrupted write.
 */
export function readLines<T extends Transition>(
  cursor: Cursor<T>,
  bytes: Buffer,
  isEndOfFile: boolean,
): Result<Buffer> {
  let unparsed = bytes;
  while (unparsed.length > 0) {
    const lineFeedIndex = unparsed.indexOf(lineFeed);
    if (lineFeedIndex === -1 && !isEndOfFile) break;
    const length = lineFeedIndex === -1 ? unparsed.length : lineFeedIndex + 1;
    const line = unparsed.toString('utf8', 0, length).trim();
    if (line !== '') {
      const value = tryParseJson(line);
      // A power cut can leave the start of a line, or zeros where its bytes should have been.
      const looksTruncated = /^[{\0]/.test(line) || (lineFeedIndex === -1 && cursor.seq !== 1);
      if (value === undefined && isEndOfFile && length === unparsed.length && looksTruncated) break;
      const entry = parseEntry(cursor, value);
      if (failed(entry)) return entry;
      cursor.onEntry(entry);
      cursor.seq = entry.seq + 1;
    }
    if (lineFeedIndex !== -1) cursor.line++;
    cursor.offset += length;
    unparsed = unparsed.subarray(length);
  }
  return unparsed;
}

/** Like `readLines`, for an open file up to `size`. Anything appended meanwhile is left for the next call. */
export async function readSlices<T extends Transition>(
  cursor: Cursor<T>,
  handle: FileHandle,
  size: number,
): Promise<Result<Buffer>> {
  let unparsed: Result<Buffer> = Buffer.alloc(0);
  for (let isEndOfFile = false; !isEndOfFile && !failed(unparsed);) {
    if (unparsed.length > maxLineBytes) return damaged(cursor, 'is over 32 MB long');
    const from: number = cursor.offset + unparsed.length;
    // Slices grow with a long line, so that it is not copied over and over.
    const slice = await bytesAt(handle, from, Math.min(Math.max(sliceBytes, unparsed.length), size - from));
    isEndOfFile = slice.length === 0 || from + slice.length >= size;
    unparsed = readLines(cursor, Buffer.concat([unparsed, slice]), isEndOfFile);
  }
  return unparsed;
}

export async function bytesAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

function parseEntry<T extends Transition>(cursor: Cursor<T>, value: unknown): T | Failure {
  const { file, schema, seq } = cursor;
  const version = typeof value === 'object' && value !== null && 'v' in value ? value.v : undefined;
  if (typeof version === 'number' && version > journalVersion) {
    const cause = `${file} was written by a newer tflo (format ${version}; this one reads ${journalVersion}). It is untouched.`;
    return failure('damaged', cause, 'Update tflo.');
  }
  const { data } = schema.safeParse(value);
  if (data && (seq === undefined || data.seq === seq)) return data;
  const problem = data ? `is entry ${data.seq} where entry ${seq} belongs` : 'is not a journal entry';
  return damaged(cursor, problem);
}

function damaged({ file, line }: { file: string; line: number }, problem: string): Failure {
  return failure(
    'damaged',
    `The journal ${file} is damaged: line ${line} ${problem}. It is untouched.`,
    "Restore it from a backup. Or, to start the ticket afresh, move its folder and current-ticket.md away and move the ticket back on the board; the ticket's branch keeps what was committed.",
  );
}
