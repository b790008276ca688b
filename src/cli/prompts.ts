// The questions that the CLI asks. They are drawn on standard error, so that `--json` output stays clean.
import type { Terminal } from './terminal.ts';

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
