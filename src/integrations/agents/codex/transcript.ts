// Reads the events of `codex exec --json` into a summary of the run, and recognises obstacles, such as a rate
// limit, in its errors. An item is Codex's word for one message, command or edit.
import * as z from 'zod';
import type { Usage } from '../../../model/usage.ts';
import { withoutEarlierTurns } from '../continuing.ts';
import { count, maybe, parseEventLine, text } from '../event-fields.ts';
import { lastJsonObject, type JsonObject } from '../last-json.ts';
import { findObstacle, kindOfHttpStatus, maxRetryDelayMs, type Obstacle } from '../obstacles.ts';
import { reportActivity, reportCommand, shortPath, tailOfText, type RunListener } from '../progress.ts';
import { resetTime } from '../reset-time.ts';

export interface Retry {
  reason: string;
  /** The number of consecutive retries with no progress between them. */
  inARow: number;
  /** Codex gives up on most errors after a few tries, but waits for a lost network for ever. */
  isEndless: boolean;
}

/** The summary's size does not grow with the run. */
export interface Transcript {
  /** The end of the model's text. */
  said: string;
  /** Codex reports tokens only when its turn is complete, and never reports dollars. */
  usage: Usage;
  /** What the conversation's earlier turns have used. Codex's count includes that. */
  earlierUsage?: Usage;
  threadId?: string;
  hasModelReplied?: boolean;
  answer?: JsonObject;
  hasFinished?: boolean;
  hasRunCommands?: boolean;
  /** The ids of the commands that have started and not ended. */
  runningIds?: Set<string | undefined>;
  error?: string;
  /** The retry that Codex is still waiting on. */
  retry?: Retry;
}

const verbs: Record<string, string> = { add: 'Write', delete: 'Delete' };

/** Updates the transcript. If the line announces a retry, that is returned. */
export function readLine(transcript: Transcript, line: string, listener: RunListener): Retry | undefined {
  const event = parseEventLine(line, eventSchema);
  if (event?.type === 'error') return readError(transcript, event.message);
  if (event?.type === 'thread.started') transcript.threadId = event.thread_id;
  else if (event?.type === 'turn.failed') transcript.error = event.error?.message ?? transcript.error;
  else if (event?.type === 'turn.completed') {
    transcript.hasFinished = true;
    // Codex reports zero if the model's service does not count tokens.
    if (event.usage) transcript.usage = withoutEarlierTurns({ tokens: event.usage }, transcript.earlierUsage);
    if (event.usage) listener.onUsage?.(transcript.usage);
  } else if (event) {
    transcript.retry = undefined;
    transcript.hasModelReplied ||= event.item.type !== 'error';
    if (event.type === 'item.started') readItemStart(transcript, event.item, listener);
    else readItemEnd(transcript, event.item, listener);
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

function readItemStart(transcript: Transcript, item: Item, listener: RunListener): void {
  const { id, type, command = '', server = '', tool = '' } = item;
  if (type === 'command_execution') {
    (transcript.runningIds ??= new Set()).add(id);
    reportActivity(listener, `Run ${withoutShell(command)}`);
  } else if (type.endsWith('tool_call')) reportActivity(listener, `${server} ${tool}`);
}

function readItemEnd(transcript: Transcript, item: Item, listener: RunListener): void {
  const { type, text = '', command = '', changes = [] } = item;
  const hasFailed = item.status !== 'completed';
  if (type === 'agent_message') {
    transcript.said = tailOfText(`${transcript.said}\n\n${text}`);
    // With an output schema, a progress note can look like an answer too. Only the last message counts.
    transcript.answer = lastJsonObject(text);
    reportActivity(listener, transcript.answer && text.startsWith('{') ? 'Answer' : text);
  } else if (type === 'command_execution') {
    transcript.hasRunCommands = true;
    transcript.runningIds?.delete(item.id);
    reportCommand(listener, withoutShell(command), hasFailed, item.aggregated_output ?? '');
  } else if (type === 'file_change' && !hasFailed) {
    for (const { path, kind = '' } of changes) {
      reportActivity(listener, `${verbs[kind] ?? 'Edit'} ${shortPath(listener.cwd, path)}`);
    }
    listener.onEdit?.();
  } else if (type === 'web_search') reportActivity(listener, `Search ${item.query ?? ''}`);
  else if (type === 'reasoning' || type === 'error') reportActivity(listener, item.message ?? text);
}

/** Codex reports `npm test` as `/bin/bash -c 'npm test'`. */
function withoutShell(command: string): string {
  const script = /^\S*sh(?:\.exe)? -l?c (.*)$/s.exec(command)?.[1];
  const unquoted = (_: string, single?: string, double?: string, escaped?: string) =>
    single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? escaped ?? '';
  return script?.replace(/'([^']*)'|"((?:[^"\\]|\\.)*)"|\\(.)/gs, unquoted) ?? command;
}

const item = z.object({
  id: text,
  type: z.string(),
  status: text,
  text,
  message: text,
  command: text,
  aggregated_output: text,
  changes: maybe(z.array(z.object({ path: z.string(), kind: text }))),
  query: text,
  server: text,
  tool: text,
});

/** Cached tokens are part of the input, and reasoning is part of the output. */
const tokens = z
  .object({ input_tokens: count, output_tokens: count })
  .transform((usage) => usage.input_tokens + usage.output_tokens);

const eventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('thread.started'), thread_id: z.string() }),
  z.object({ type: z.enum(['item.started', 'item.completed']), item }),
  z.object({ type: z.literal('turn.completed'), usage: maybe(tokens) }),
  z.object({ type: z.literal('turn.failed'), error: maybe(z.object({ message: text })) }),
  z.object({ type: z.literal('error'), message: z.string() }),
]);

type Item = z.infer<typeof item>;

// Codex's error messages never contain the model's text, so these phrases may match anywhere in them.
const phrases: [Obstacle['kind'], RegExp][] = [
  ['usage-limit', /hit your usage limit/i],
  ['billing', /quota exceeded|out of credits|spend cap|to use codex with your chatgpt plan/i],
  ['rate-limit', /rate limit (?:reached|exceeded)/i],
  ['login', /missing environment variable|access token could not be refreshed|sign in again/i],
  [
    'network',
    /stream disconnected|connection failed|error sending request|timed out|high demand|at capacity|capacity (?:is )?unavailable|error while reading the server response/i,
  ],
];

/** After this many retries, Codex has waited for about 15 seconds. */
const maxEndlessRetries = 3;

export function classifyFailure(message: string, nowMs: number): Obstacle | undefined {
  const status = Number(/\b(?:unexpected|last) status:? (\d{3})\b/.exec(message)?.[1] ?? 0);
  const kind = kindOfHttpStatus(status) ?? phrases.find(([, phrase]) => phrase.test(message))?.[0];
  if (kind === undefined) return findObstacle(message, nowMs);
  return { kind, message, retryAt: kind.endsWith('limit') ? resetTime(message, nowMs) : undefined };
}

/** Returns the obstacle if this retry is not worth waiting for. */
export function reasonToGiveUp({ reason, inARow, isEndless }: Retry, nowMs: number): Obstacle | undefined {
  const obstacle = classifyFailure(reason, nowMs) ?? { kind: 'network', message: reason };
  // The first retry may succeed with a refreshed login. If a proxy refuses a WebSocket, Codex falls back to HTTP.
  const isLoginRefused = obstacle.kind === 'login' && inARow > 1 && !/\bwss?:\/\//.test(reason);
  const isLongWait = obstacle.retryAt !== undefined && Date.parse(obstacle.retryAt) > nowMs + maxRetryDelayMs;
  return isLoginRefused || isLongWait || (isEndless && inARow >= maxEndlessRetries) ? obstacle : undefined;
}
