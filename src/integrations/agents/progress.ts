import path from 'node:path';
import type { AgentTask } from '../../model/ports/agent.ts';
import { isInside } from '../../support/files.ts';
import { clipMiddle, oneLine, plain } from '../../support/text.ts';

/** Whoever follows a run as it goes. */
export type Follower = Pick<AgentTask, 'cwd' | 'onActivity' | 'onUsage' | 'onCommand' | 'onEdit'>;

const maxOutputLength = 4000;

/** The text may be megabytes long, so only its start is looked at. */
export function asActivity(text: string): string {
  return oneLine(text.slice(0, 1000));
}

export function tellActivity({ onActivity }: Follower, text: string): void {
  const activity = asActivity(text);
  if (activity) onActivity(activity);
}

export function tellCommand(follower: Follower, command: string, hasFailed: boolean, output: string): void {
  follower.onCommand?.({ command, hasFailed, output: clipMiddle(plain(output).trim(), maxOutputLength) });
}

export function shortPath(cwd: string, file: string): string {
  return path.isAbsolute(file) && isInside(cwd, file) ? path.relative(cwd, file) : file;
}
