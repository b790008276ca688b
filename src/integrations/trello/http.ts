import { setTimeout as sleep } from 'node:timers/promises';
import { failed, messageOf, type Result } from '../../model/failure.ts';
import { errorCode } from '../../support/files.ts';
import { send } from '../../support/http.ts';
import { ProxyError } from '../../support/proxy.ts';
import { redact } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';
import type { Connection } from './connection.ts';
import { isServerTrouble, noReply } from './failures.ts';
import { isSuccess, readReply, type Reply } from './reply.ts';

/** Nobody can cancel a tracker's call, so these stay short. Longer waits are the caller's to make. */
export interface Patience {
  /** For a whole call, with its pages and retries. */
  callMs: number;
  /** For one read, so that a stalled one leaves time for another. */
  readMs: number;
  /** The pause before each retry. */
  backOffMs: readonly number[];
}

export const defaultPatience: Patience = { callMs: 30_000, readMs: 12_000, backOffMs: [250, 1000] };

/** One use of the tracker, which may take several requests. */
export interface Call extends Connection, Patience {
  /** On the clock of `performance.now()`. */
  deadlineMs: number;
}

interface HttpRequest {
  url: URL;
  method: string;
  headers: Record<string, string>;
  body?: string;
  maxBytes: number;
  /** Without one, the request may take the rest of the call's time. */
  timeoutMs?: number;
}

const maxErrorBytes = 64 * 1024;

export function beginCall(connection: Connection, patience: Patience): Call {
  return { ...connection, ...patience, deadlineMs: performance.now() + patience.callMs };
}

/** Pauses before retry number `retry`, counted from 0. False if the retries or the time are used up. */
export async function backOff(call: Call, retry: number): Promise<boolean> {
  const pauseMs = call.backOffMs[retry];
  if (pauseMs === undefined || performance.now() + pauseMs >= call.deadlineMs) return false;
  await sleep(pauseMs);
  return true;
}

/** Repeats a read that got no usable reply. A write is repeated only after a 429, which applies nothing. */
export async function exchange(call: Call, request: HttpRequest): Promise<Result<Reply>> {
  for (let retry = 0; ; retry++) {
    const reply = await sendOnce(call, request);
    const isLimited = !failed(reply) && reply.status === 429;
    const isLost = failed(reply) ? reply.kind === 'network' : isServerTrouble(reply);
    const isWorthRepeating = isLimited || (isLost && request.method === 'GET');
    if (!isWorthRepeating || !(await backOff(call, retry))) return reply;
  }
}

async function sendOnce(call: Call, request: HttpRequest): Promise<Result<Reply>> {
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
