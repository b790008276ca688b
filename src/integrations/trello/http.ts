// Validates a Trello login, and sends HTTP requests with deadlines, retries and a limit on the reply's size.
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, messageOf, type Result } from '../../model/failure.ts';
import { errorCode } from '../../support/files.ts';
import { send } from '../../support/http.ts';
import { ProxyError } from '../../support/proxy.ts';
import { redact, registerSecret } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';
import { badApiUrl, badKey, badToken, isServerError, noReply, type Reply } from './failures.ts';

export interface TrelloLogin {
  key: string;
  token: string;
  /** Ends in `/1`. */
  apiUrl?: string;
}

interface Connection {
  apiUrl: string;
  /** The `Authorization` header. The key and the token are sent nowhere else. */
  authorization: string;
  /** The origins that may be sent that header. */
  trelloOrigins: string[];
}

const defaultApiUrl = 'https://api.trello.com/1';

/** `fetch` quotes an invalid header in its error, so an invalid secret must never reach it. */
const validSecret = /^[\w.~+/=-]+$/;

export function connect(login: TrelloLogin): Result<Connection> {
  const [key, token] = [login.key.trim(), login.token.trim()];
  registerSecret(key);
  registerSecret(token);
  const describeFlaw = (value: string) =>
    value ? 'holds a space, a quote or another character that does not belong in it' : 'is not set';
  if (!validSecret.test(key)) return badKey(`The Trello API key ${describeFlaw(key)}.`);
  if (!validSecret.test(token)) return badToken(`The Trello token ${describeFlaw(token)}.`);

  const url = parseWebUrl(login.apiUrl?.trim().replace(/\/$/, '') || defaultApiUrl);
  if (!url?.pathname.endsWith('/1') || url.href !== url.origin + url.pathname) {
    return badApiUrl("The address of Trello's API is not a plain web address that ends in /1.");
  }
  return {
    apiUrl: url.href,
    authorization: `OAuth oauth_consumer_key="${key}", oauth_token="${token}"`,
    trelloOrigins: url.href === defaultApiUrl ? [url.origin, 'https://trello.com'] : [url.origin],
  };
}

export function parseWebUrl(text: string, base?: string): URL | undefined {
  const url = URL.canParse(text, base) ? new URL(text, base) : undefined;
  return url?.protocol === 'https:' || url?.protocol === 'http:' ? url : undefined;
}

/** A tracker's call cannot be cancelled, so these limits are short. The caller handles longer waits. */
export interface TimeLimits {
  /** The limit for a whole call, including its pages and retries. */
  callMs: number;
  /** The limit for one read, so that a stalled one leaves time for a retry. */
  readMs: number;
  /** The pause before each retry. */
  backOffMs: readonly number[];
}

export const defaultTimeLimits: TimeLimits = { callMs: 30_000, readMs: 12_000, backOffMs: [250, 1000] };

/** One call of a tracker method. It may take several requests, which share a deadline. */
export interface TrackerCall extends Connection, TimeLimits {
  /** On the clock of `performance.now()`. */
  deadlineMs: number;
}

interface HttpRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  maxBytes: number;
  /** Without a timeout, the request may take the rest of the call's time. */
  timeoutMs?: number;
}

const maxErrorBytes = 64 * 1024;

export function beginCall(connection: Connection, limits: TimeLimits): TrackerCall {
  return { ...connection, ...limits, deadlineMs: performance.now() + limits.callMs };
}

/** Pauses before retry number `retry`, counted from 0. Returns false if the retries or the time are used up. */
export async function backOff(call: TrackerCall, retry: number): Promise<boolean> {
  const pauseMs = call.backOffMs[retry];
  if (pauseMs === undefined || performance.now() + pauseMs >= call.deadlineMs) return false;
  await sleep(pauseMs);
  return true;
}

/** Retries a read that got no usable reply. A write is retried only after a 429, when it was not applied. */
export async function sendWithRetries(call: TrackerCall, request: HttpRequest): Promise<Result<Reply>> {
  for (let retry = 0; ; retry++) {
    const reply = await sendOnce(call, request);
    const isLimited = !failed(reply) && reply.status === 429;
    const gotNoUsableReply = failed(reply) ? reply.kind === 'network' : isServerError(reply);
    const isWorthRepeating = isLimited || (gotNoUsableReply && request.method === 'GET');
    if (!isWorthRepeating || !(await backOff(call, retry))) return reply;
  }
}

async function sendOnce(call: TrackerCall, request: HttpRequest): Promise<Result<Reply>> {
  const { url, maxBytes, timeoutMs = Infinity, ...init } = request;
  const tooSlow = noReply(`${url.host} did not answer in time.`);
  const leftMs = Math.ceil(Math.min(timeoutMs, call.deadlineMs - performance.now()));
  if (leftMs <= 0) return tooSlow;
  const signal = AbortSignal.timeout(leftMs);
  try {
    const response = await send(url, { ...init, signal, redirect: 'manual' });
    return await readReply(response, isSuccess(response) ? maxBytes : maxErrorBytes);
  } catch (error) {
    if (signal.aborted) return tooSlow;
    if (error instanceof ProxyError) return error.failure;
    const cause = error instanceof Error ? (error.cause ?? error) : error;
    const detail = oneLine(redact(messageOf(cause) || (errorCode(cause) ?? 'no reason given')));
    return noReply(`The connection to ${url.host} failed (${detail}).`);
  }
}

export function isSuccess({ status }: { status: number }): boolean {
  return status >= 200 && status < 300;
}

/** Stops reading, and hangs up, as soon as the body passes `maxBytes`. */
async function readReply(response: Response, maxBytes: number): Promise<Reply> {
  const { status, headers } = response;
  const stream: AsyncIterable<Uint8Array> | Uint8Array[] = response.body ?? [];
  const chunks: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of stream) {
    bytes += chunk.length;
    if (bytes > maxBytes) return { status, headers, body: undefined };
    chunks.push(chunk);
  }
  return { status, headers, body: new Uint8Array(Buffer.concat(chunks)) };
}
