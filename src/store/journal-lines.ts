// A journal's bytes as entries. A file is read a slice at a time, so a long one holds up nothing else.
import type { FileHandle } from 'node:fs/promises';
import type * as z from 'zod';
import { journalVersion, type Transition } from '../model/entry.ts';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import { jsonIn } from '../support/json.ts';

export const lineFeed = 0x0a;
export const sliceBytes = 256 * 2 ** 10;

/** Thousands of times the size of a usual line. */
const maxLineBytes = 32 * 2 ** 20;

/** How far a reading has come. Reading moves it on, to the end of the last entry and never into a torn line. */
export interface Reading<T> {
  /** Names the journal in a failure. */
  file: string;
  schema: z.ZodType<T>;
  take: (entry: T) => void;
  offset: number;
  line: number;
  /** Of the entry that comes next. Undefined where the reading begins in the middle. */
  seq: number | undefined;
}

export const start = { offset: 0, line: 1, seq: 1 };

/**
 * `bytes` begin where the reading stands. Gives those that are left over: at the journal's end, what a
 * write that was cut short left behind.
 */
export function readLines<T extends Transition>(
  reading: Reading<T>,
  bytes: Buffer,
  isEnd: boolean,
): Result<Buffer> {
  let rest = bytes;
  while (rest.length > 0) {
    const found = rest.indexOf(lineFeed);
    if (found === -1 && !isEnd) break;
    const length = found === -1 ? rest.length : found + 1;
    const line = rest.toString('utf8', 0, length).trim();
    if (line !== '') {
      const value = jsonIn(line);
      // A power cut can leave the start of a line, or zeros where its bytes should have been.
      const looksCut = /^[{\0]/.test(line) || (found === -1 && reading.seq !== 1);
      if (value === undefined && isEnd && length === rest.length && looksCut) break;
      const entry = check(reading, value);
      if (failed(entry)) return entry;
      reading.take(entry);
      reading.seq = entry.seq + 1;
    }
    if (found !== -1) reading.line++;
    reading.offset += length;
    rest = rest.subarray(length);
  }
  return rest;
}

/** The same for an open file, up to `size`. What is written meanwhile is left for the next reading. */
export async function readSlices<T extends Transition>(
  reading: Reading<T>,
  handle: FileHandle,
  size: number,
): Promise<Result<Buffer>> {
  let rest: Result<Buffer> = Buffer.alloc(0);
  for (let isEnd = false; !isEnd && !failed(rest);) {
    if (rest.length > maxLineBytes) return damaged(reading, 'is over 32 MB long');
    const from: number = reading.offset + rest.length;
    // Slices grow with a long line, so that it is not copied over and over.
    const slice = await bytesAt(handle, from, Math.min(Math.max(sliceBytes, rest.length), size - from));
    isEnd = slice.length === 0 || from + slice.length >= size;
    rest = readLines(reading, Buffer.concat([rest, slice]), isEnd);
  }
  return rest;
}

export async function bytesAt(handle: FileHandle, position: number, length: number): Promise<Buffer> {
  const { buffer, bytesRead } = await handle.read(Buffer.allocUnsafe(length), 0, length, position);
  return buffer.subarray(0, bytesRead);
}

function check<T extends Transition>(reading: Reading<T>, value: unknown): T | Failure {
  const { file, schema, seq } = reading;
  const version = typeof value === 'object' && value !== null && 'v' in value ? value.v : undefined;
  if (typeof version === 'number' && version > journalVersion) {
    const cause = `${file} was written by a newer tflo (format ${version}; this one reads ${journalVersion}). It is untouched.`;
    return failure('damaged', cause, 'Update tflo.');
  }
  const { data } = schema.safeParse(value);
  if (data && (seq === undefined || data.seq === seq)) return data;
  const problem = data ? `is entry ${data.seq} where entry ${seq} belongs` : 'is not a journal entry';
  return damaged(reading, problem);
}

function damaged({ file, line }: { file: string; line: number }, problem: string): Failure {
  return failure(
    'damaged',
    `The journal ${file} is damaged: line ${line} ${problem}. It is untouched.`,
    "Restore it from a backup. Or, to start the ticket afresh, move its folder and current-ticket.md away and put the card back; the ticket's branch keeps what was committed.",
  );
}
