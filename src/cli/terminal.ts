// Prints the CLI's output, with secrets removed, and asks its questions. The questions are drawn on standard error,
// so that `--json` output stays clean.
import { isNoteworthy, type Progress } from '../model/progress.ts';
import { redact } from '../support/secrets.ts';
import { withUserFacingPaths } from '../support/shown-paths.ts';
import { plain } from '../support/text.ts';
import { formatId } from '../support/ticket-wording.ts';
import { createProgressRows } from './progress-rows.ts';
import { transitionLine } from './render/ticket.ts';
import type { Reply } from './reply.ts';
import { red, yellow } from './style.ts';
import { padded } from './table.ts';

export interface Terminal {
  /** Whether there is a person to ask. */
  readonly isInteractive: boolean;
  /** Whether standard output is a terminal, and not a file or another program. */
  readonly isOutputShown: boolean;
  /** Prints to standard error. */
  warn(text: string): void;
  /** With `--json` this goes to standard error, which leaves standard output to the one document. */
  say(text: string): void;
  showProgress: (progress: Progress) => void;
  /** Acknowledges the first Ctrl-C. */
  sayStopping(): void;
  finish(reply: Reply): void;
}

const stoppingText = 'Stopping. Press Ctrl-C again to leave at once; nothing is lost.';

export interface Streams {
  stdout: NodeJS.WriteStream;
  stderr: NodeJS.WriteStream;
}

export function createTerminal(wantsJson: boolean, { stdout, stderr }: Streams): Terminal {
  const progressStream = wantsJson ? stderr : stdout;
  // Only a terminal shows the agent's activity as it happens. Redirected output gets just the journal entries.
  const liveRows =
    progressStream.isTTY && process.env.TERM !== 'dumb' ? createProgressRows(progressStream) : undefined;
  const asLine = (text: string) => (text === '' ? '' : `${redact(withUserFacingPaths(text))}\n`);
  const write = (stream: NodeJS.WriteStream, text: string) =>
    void (text !== '' && stream.write(asLine(text)));
  const print = (text: string) => (liveRows ? liveRows.print(asLine(text)) : write(progressStream, text));
  const say = (text: string) => {
    liveRows?.removeTemporaryRows();
    print(text);
  };
  /** The width of the column of ticket ids. It is zero, which hides the column, outside a loop. */
  let idWidth = 0;

  function showEntry({ id, entry }: Extract<Progress, { kind: 'entry' }>): void {
    liveRows?.onEntry(id, entry);
    if (idWidth > 0) idWidth = Math.max(idWidth, formatId(id).length);
    const tag = idWidth > 0 ? `${padded(formatId(id), idWidth)} ` : '';
    print(
      isNoteworthy(entry) ? transitionLine(entry, { tag, maxWidth: liveRows && progressStream.columns }) : '',
    );
  }

  return {
    get isInteractive() {
      return progressStream.isTTY && process.stdin.isTTY;
    },
    isOutputShown: stdout.isTTY,
    warn: (text) => write(stderr, text),
    say,
    showProgress(event) {
      if (event.kind === 'loop') idWidth = 5;
      else if (event.kind === 'notice') say(yellow(event.text));
      else if (event.kind === 'entry') showEntry(event);
      else liveRows?.onActivity(event.id, event.text);
    },
    sayStopping: () => (liveRows ? say(stoppingText) : write(stderr, `\n${stoppingText}`)),
    finish({ json, text, problems = [] }) {
      liveRows?.end();
      write(stdout, wantsJson ? JSON.stringify(json, null, 2) : text);
      for (const { cause, fix } of problems) write(stderr, `${red('tflo:')} ${plain(cause)}\n${plain(fix)}`);
    },
  };
}

/** Shows the preview, and asks. Without a terminal the answer is no. */
export async function confirm(terminal: Terminal, preview: string, question: string): Promise<boolean> {
  terminal.say(preview);
  if (!terminal.isInteractive) return false;
  const clack = await import('@clack/prompts');
  return (await clack.confirm({ message: question, output: process.stderr })) === true;
}

/** Returns undefined if the user cancels. The terminal must be interactive. */
export async function choose(
  question: string,
  options: { value: string; label: string }[],
): Promise<string | undefined> {
  const clack = await import('@clack/prompts');
  const chosen = await clack.select({ message: question, options, maxItems: 12, output: process.stderr });
  return clack.isCancel(chosen) ? undefined : chosen;
}
