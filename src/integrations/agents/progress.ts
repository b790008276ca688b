// Reports what an agent is doing while it runs, with bounds on the length of its text.
import path from 'node:path';
import type { AgentTask } from '../../model/ports/agent.ts';
import { isInside } from '../../support/files.ts';
import { clipMiddle, oneLine, plain } from '../../support/text.ts';

/** The callbacks that receive a run's progress. */
export type RunListener = Pick<AgentTask, 'cwd' | 'onActivity' | 'onUsage' | 'onCommand' | 'onEdit'>;

const maxOutputLength = 4000;

/** Shortens a text to an activity, which is one line of progress. The text may be megabytes long. */
export function asActivity(text: string): string {
  return oneLine(text.slice(0, 1000));
}

export function reportActivity({ onActivity }: RunListener, text: string): void {
  const activity = asActivity(text);
  if (activity) onActivity(activity);
}

export function reportCommand(
  listener: RunListener,
  command: string,
  hasFailed: boolean,
  output: string,
): void {
  listener.onCommand?.({ command, hasFailed, output: clipMiddle(plain(output).trim(), maxOutputLength) });
}

export function shortPath(cwd: string, file: string): string {
  return path.isAbsolute(file) && isInside(cwd, file) ? path.relative(cwd, file) : file;
}

/** Keeps the end of a text, without splitting a surrogate pair. */
export function tailOfText(text: string, maxLength = 16_000): string {
  return text
    .trim()
    .slice(-maxLength)
    .replace(/^[\uDC00-\uDFFF]/, '');
}
