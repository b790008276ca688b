import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { ProcessResult, TrustedSpec } from '../../model/ports/processes.ts';
import { redacting, splittingLines, tailOf } from '../../support/text-streams.ts';
import { openCappedLog } from './capped-log.ts';
import { waitAtMost } from './time-limits.ts';

/** In characters. An agent's whole answer must fit in the first, and twice over in the third. */
export const maxStdoutLength = 1024 * 1024;
export const maxOutputLength = 64 * 1024;
export const maxLineLength = 2 * 1024 * 1024;

/** How long a descendant that could not be found may hold the pipes open. */
const drainMs = 1000;
const lastWordsMs = 100;

export interface Capture {
  /** Call once the process has ended. Rejects with whatever `onLine` threw. */
  finish(keepsPipesOpen?: boolean): Promise<Pick<ProcessResult, 'stdout' | 'output'>>;
}

/** Reads a child's output as it comes, redacts it, and keeps a bounded part. */
export function capture(
  child: { stdout: Readable; stderr: Readable },
  { logFile, onLine, onErrorLine, onText, printsToken }: TrustedSpec,
  events: { onOutput: (length: number) => void; onBug: () => void },
): Capture {
  const stdout = tailOf(maxStdoutLength);
  const output = tailOf(maxOutputLength);
  const log = logFile === undefined ? undefined : openCappedLog(logFile);
  let bug: { error: unknown } | undefined;
  const [lines, errorLines] = [onLine, onErrorLine].map(
    (listener) =>
      listener &&
      splittingLines(maxLineLength, (line) => {
        try {
          if (!bug) listener(line);
        } catch (error) {
          bug = { error };
          events.onBug();
        }
      }),
  );

  const read = (name: 'stdout' | 'stderr', targets: ({ write(text: string): void } | undefined)[]) => {
    const stream = child[name];
    const sink = redacting((text) => {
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
    async finish(keepsPipesOpen = false) {
      await waitAtMost(
        keepsPipesOpen ? lastWordsMs : drainMs,
        Promise.all(readers.map(({ closed }) => closed)),
      );
      for (const { stream, sink } of readers) {
        // A server that still holds the pipe would die at its next line if that were closed.
        if (keepsPipesOpen) stream.removeAllListeners('data').resume();
        else stream.destroy();
        if (stream instanceof Socket) stream.unref();
        sink.end();
      }
      lines?.end();
      errorLines?.end();
      await log?.close();
      if (bug) throw bug.error;
      return { stdout: stdout.take(), output: output.take() };
    },
  };
}
