// Reads a child's output as it arrives, redacts secrets, and keeps a bounded amount in memory and in a log file.
import { appendFile, mkdir, readFile, stat } from 'node:fs/promises';
import { Socket } from 'node:net';
import path from 'node:path';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { TrustedSpec } from '../../model/ports/processes.ts';
import { ifExists, writeAtomically } from '../../support/files.ts';
import { createRedactor, splittingLines, createTailBuffer } from '../../support/text-streams.ts';
import { waitAtMost } from './time-limits.ts';

/** These limits are in characters. An agent's answer must fit once in stdout, and twice in one line. */
export const maxStdoutLength = 1024 * 1024;
export const maxOutputLength = 64 * 1024;
export const maxLineLength = 2 * 1024 * 1024;

/** How long tflo waits for the pipes to close, since a descendant that it could not find may hold them open. */
const drainMs = 1000;
const shortDrainMs = 100;

export function capture(
  child: { stdout: Readable; stderr: Readable },
  { logFile, onLine, onErrorLine, onText, printsToken }: TrustedSpec,
  events: { onOutput: (length: number) => void; onListenerError: () => void },
) {
  const stdout = createTailBuffer(maxStdoutLength);
  const output = createTailBuffer(maxOutputLength);
  const log = logFile === undefined ? undefined : openCappedLog(logFile);
  let listenerError: { error: unknown } | undefined;
  const [lines, errorLines] = [onLine, onErrorLine].map(
    (listener) =>
      listener &&
      splittingLines(maxLineLength, (line) => {
        try {
          if (!listenerError) listener(line);
        } catch (error) {
          listenerError = { error };
          events.onListenerError();
        }
      }),
  );

  const read = (name: 'stdout' | 'stderr', targets: ({ write(text: string): void } | undefined)[]) => {
    const stream = child[name];
    const sink = createRedactor((text) => {
      for (const target of targets) target?.write(text);
      onText?.(text, name);
    });
    stream.setEncoding('utf8').on('data', (chunk: string) => {
      events.onOutput(chunk.length);
      sink.write(chunk);
    });
    return { stream, sink, closed: finished(stream).catch(() => undefined) };
  };
  const readers = [
    read('stdout', [printsToken ? undefined : stdout, output, log, lines]),
    read('stderr', [output, log, errorLines]),
  ];
  if (printsToken) child.stdout.on('data', (chunk: string) => stdout.write(chunk));

  return {
    /** Call this after the process has ended. It rejects with any error that `onLine` threw. */
    async finish(keepsPipesOpen: boolean) {
      const allClosed = Promise.all(readers.map(({ closed }) => closed));
      await waitAtMost(keepsPipesOpen ? shortDrainMs : drainMs, allClosed);
      for (const { stream, sink } of readers) {
        // A server that still holds the pipe would die at its next write if tflo closed it.
        if (keepsPipesOpen) stream.removeAllListeners('data').resume();
        else stream.destroy();
        if (stream instanceof Socket) stream.unref();
        sink.end();
      }
      lines?.end();
      errorLines?.end();
      await log?.close();
      if (listenerError) throw listenerError.error;
      return { stdout: stdout.take(), output: output.take() };
    },
  };
}

export const maxLogBytes = 2 * 1024 * 1024;
const headBytes = maxLogBytes / 4;
const tailBytes = maxLogBytes / 2;
const gapNotice = Buffer.from('\n[… the middle of this log is left out …]\n');

/** Writing in batches bounds the disk traffic, however fast a child prints. */
const batchMs = 250;

/** Appends to `file`. Its middle is dropped whenever it would exceed the cap, so it is bounded even after a crash. */
export function openCappedLog(file: string) {
  // A batch that overflows these two buffers exceeds the cap by itself, so the dropped text would be cut anyway.
  let start = '';
  const rest = createTailBuffer(maxLogBytes - headBytes + 2);
  let saving: Promise<void> | undefined;

  const flush = () => {
    const batch = Buffer.from(start + rest.take());
    start = '';
    // A failure to write the log, as on a full disk, must not fail the process.
    return appendCapped(file, batch).catch(() => undefined);
  };
  const flushIfIdle = () => {
    if (start && !saving) saving = flush().finally(() => (saving = undefined));
  };
  const timer = setInterval(flushIfIdle, batchMs).unref();

  return {
    write(text: string) {
      if (start.length < headBytes) start += text;
      else rest.write(text);
    },
    async close() {
      clearInterval(timer);
      await saving;
      await flush();
    },
  };
}

async function appendCapped(file: string, batch: Buffer): Promise<void> {
  const size = (await ifExists(stat(file)))?.size;
  if (size === undefined) await mkdir(path.dirname(file), { recursive: true });
  if ((size ?? 0) + batch.length <= maxLogBytes) return appendFile(file, batch);
  const whole = size ? Buffer.concat([await readFile(file), batch]) : batch;
  const earlierGap = whole.subarray(0, headBytes + gapNotice.length).indexOf(gapNotice, headBytes - 3);
  const start = whole.subarray(0, earlierGap >= 0 ? earlierGap : characterStart(whole, headBytes));
  const end = whole.subarray(characterStart(whole, whole.length - tailBytes));
  await writeAtomically(file, Buffer.concat([start, gapNotice, end]), { durable: false });
}

/** Steps back to the first byte of the UTF-8 character that `index` lies in. */
function characterStart(bytes: Buffer, index: number): number {
  let at = index;
  while (at > index - 3 && ((bytes[at] ?? 0) & 0xc0) === 0x80) at--;
  return at;
}
