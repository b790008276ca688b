// Whoever has a webhook's address can post with it. So no failure repeats it, or anything that a server said.
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Webhook } from '../../model/ports/webhook.ts';
import { errorCode } from '../../support/files.ts';
import { send } from '../../support/http.ts';
import { ProxyError } from '../../support/proxy.ts';
import { bodiesOf, discord, slack } from './forms.ts';

const discordPath = /^\/api(?:\/v\d+)?(\/webhooks\/\d+\/[\w-]+)(?:\/slack)?\/?$/;
const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const maxPauseMs = 3000;
const maxRetries = 2;
/** How long a webhook is left alone when it hangs, or limits tflo without saying for how long. */
const restMs = 60_000;
const maxRestMs = 3_600_000;
const keptFix = 'The messages are in the feed, and a later pass sends them.';

/** `variable` is the name of the one that holds `address`. */
export function openWebhook(variable: string, address: string, timeoutMs = 10_000): Result<Webhook> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const isSafe = url?.protocol === 'https:' || (url?.protocol === 'http:' && loopback.test(url.hostname));
  if (!url || !isSafe || url.username || url.password) {
    return badAddress(variable, 'is not an https address without a user name');
  }
  const path = discordPath.exec(url.pathname)?.[1];
  if (path) {
    // Discord shows the address without a version, and its oldest gives `Retry-After` in milliseconds.
    url.pathname = `/api/v10${path}`;
    // Without this, Discord reports success for a message that it did not save.
    url.searchParams.set('wait', 'true');
  }
  return {
    piecesOf: (message) => bodiesOf(message, path ? discord : slack),
    async send(piece) {
      for (let retry = 0; ; retry++) {
        const reply = await post(variable, url, piece, timeoutMs);
        if (failed(reply)) return reply;
        if (reply.status !== 429) return reply.ok ? undefined : failureOf(variable, reply.status);
        const waitMs = waitMsOf(reply);
        if (waitMs > maxPauseMs || retry >= maxRetries) {
          const cause = `The webhook in ${variable} has had too many messages.`;
          return failure('limit', cause, keptFix, fromNow(waitMs));
        }
        await sleep(waitMs);
      }
    },
  };
}

async function post(variable: string, url: URL, piece: object, timeoutMs: number): Promise<Result<Response>> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const reply = await send(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(piece),
      redirect: 'manual',
      signal,
    });
    const start = await startOf(reply);
    // Slack calls its plain "ok" HTML too, so only the body tells a page from it.
    if (!reply.ok || !start.trimStart().startsWith('<')) return reply;
    return failure('network', `A web page answered in place of the webhook in ${variable}.`, keptFix);
  } catch (error) {
    if (error instanceof ProxyError) return error.failure;
    if (signal.aborted)
      return failure(
        'network',
        `The webhook in ${variable} did not answer in time.`,
        keptFix,
        fromNow(restMs),
      );
    const code = errorCode(error instanceof Error ? error.cause : undefined) ?? 'no reason given';
    return failure('network', `The webhook in ${variable} could not be reached (${code}).`, keptFix);
  }
}

/** Hangs up after the first piece. A body that breaks off takes nothing from the status that came before it. */
async function startOf({ body }: Response): Promise<string> {
  const reader = (body as ReadableStream<Uint8Array> | null)?.getReader();
  const first = await reader?.read().catch(() => undefined);
  await reader?.cancel().catch(() => undefined);
  return new TextDecoder().decode(first?.value);
}

function waitMsOf({ headers }: Response): number {
  const stated = headers.get('retry-after') ?? '';
  return /^\d+(\.\d+)?$/.test(stated) ? Math.min(Number(stated) * 1000, maxRestMs) : restMs;
}

function fromNow(ms: number): string {
  return new Date(Date.now() + ms).toISOString();
}

function failureOf(variable: string, status: number): Failure {
  if (status >= 500 || status === 408)
    return failure('network', `The webhook in ${variable} gave no usable reply (${status}).`, keptFix);
  if (status < 400) return badAddress(variable, `is redirected (${status}), and tflo does not follow that`);
  if (status !== 400 && status !== 413) return badAddress(variable, `is no longer accepted (${status})`);
  return failure(
    'refused',
    `The webhook in ${variable} refused a message (${status}).`,
    'Read it in the feed. If every message is refused, check that the webhook posts to an ordinary channel.',
  );
}

function badAddress(variable: string, flaw: string): Failure {
  return failure(
    'settings',
    `The address in ${variable} ${flaw}.`,
    'Set it to the address of a Slack or Discord webhook, exactly as the service shows it, or unset it.',
  );
}
