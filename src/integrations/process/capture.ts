// Reads a child's output as it arrives, redacts secrets, and keeps a bounded amount of it.
import { Socket } from 'node:net';
import type { Readable } from 'node:stream';
import { finished } from 'node:stream/promises';
import type { TrustedSpec } from '../../model/ports/processes.ts';
import { redacting, splittingLines, createTailBuffer } from '../../support/text-streams.ts';
import { openCappedLog } from './capped-log.ts';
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
