import type { Usage } from '../../../model/usage.ts';
import { lastJsonObject, type JsonObject } from '../last-json.ts';
import { shortPath, tellActivity, tellCommand, type Follower } from '../progress.ts';
import { endOfSaid } from '../said.ts';
import { parseEvent, type Item } from './events.ts';

export interface Retry {
  reason: string;
  /** How many there have been with no work between them. */
  inARow: number;
  /** Codex gives up on most errors after a few tries, but waits for a lost network for ever. */
  isEndless: boolean;
}

/** What is worth keeping of a run of Codex. Its size does not grow with the run. */
export interface Transcript {
  said: string;
  /** Codex counts only when its turn is complete, and never in dollars. */
  usage: Usage;
  answer?: JsonObject;
  hasFinished?: boolean;
  hasRunCommands?: boolean;
  /** The ids of the commands that have started and not ended. */
  running?: Set<string | undefined>;
  error?: string;
  /** The retry that it is still waiting on. */
  retry?: Retry;
}

const verbs: Record<string, string> = { add: 'Write', delete: 'Delete' };

/** Gives the retry that the line announces, if it does. */
export function readLine(transcript: Transcript, line: string, follower: Follower): Retry | undefined {
  const event = parseEvent(line);
  if (event?.type === 'error') return readError(transcript, event.message);
  if (event?.type === 'turn.failed') transcript.error = event.error?.message ?? transcript.error;
  else if (event?.type === 'turn.completed') {
    transcript.hasFinished = true;
    // A provider that does not count is reported as zero.
    if (event.usage) transcript.usage = { tokens: event.usage };
    if (event.usage) follower.onUsage?.(transcript.usage);
  } else if (event) {
    transcript.retry = undefined;
    if (event.type === 'item.started') readStart(transcript, event.item, follower);
    else readEnd(transcript, event.item, follower);
  }
  return undefined;
}

function readError(transcript: Transcript, message: string): Retry | undefined {
  const [, tries, reason] = /^Reconnecting\.\.\. ([^(]*)\((.*)\)$/s.exec(message) ?? [];
  const inARow = (transcript.retry?.inARow ?? 0) + 1;
  if (reason === undefined) transcript.error = message;
  transcript.retry = reason === undefined ? undefined : { reason, inARow, isEndless: !tries?.includes('/') };
  return transcript.retry;
}

function readStart(transcript: Transcript, item: Item, follower: Follower): void {
  const { id, type, command = '', server = '', tool = '' } = item;
  if (type === 'command_execution') {
    (transcript.running ??= new Set()).add(id);
    tellActivity(follower, `Run ${withoutShell(command)}`);
  } else if (type.endsWith('tool_call')) tellActivity(follower, `${server} ${tool}`);
}

function readEnd(transcript: Transcript, item: Item, follower: Follower): void {
  const { type, text = '', command = '', changes = [] } = item;
  const hasFailed = item.status !== 'completed';
  if (type === 'agent_message') {
    transcript.said = endOfSaid(`${transcript.said}\n\n${text}`);
    // Under a schema, a note on its progress can look like an answer too. Only its last word is one.
    transcript.answer = lastJsonObject(text);
    tellActivity(follower, transcript.answer && text.startsWith('{') ? 'Answer' : text);
  } else if (type === 'command_execution') {
    transcript.hasRunCommands = true;
    transcript.running?.delete(item.id);
    tellCommand(follower, withoutShell(command), hasFailed, item.aggregated_output ?? '');
  } else if (type === 'file_change' && !hasFailed) {
    for (const { path, kind = '' } of changes) {
      tellActivity(follower, `${verbs[kind] ?? 'Edit'} ${shortPath(follower.cwd, path)}`);
    }
    follower.onEdit?.();
  } else if (type === 'web_search') tellActivity(follower, `Search ${item.query ?? ''}`);
  else if (type === 'reasoning' || type === 'error') tellActivity(follower, item.message ?? text);
}

/** Codex reports `npm test` as `/bin/bash -c 'npm test'`. */
function withoutShell(command: string): string {
  const script = /^\S*sh(?:\.exe)? -l?c (.*)$/s.exec(command)?.[1];
  const unquoted = (_: string, single?: string, double?: string, escaped?: string) =>
    single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '';
  return script?.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, unquoted) ?? command;
}
