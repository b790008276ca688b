// Posts messages to a Slack or Discord webhook. Anyone who has the address can post to it, so no failure quotes
// the address or the server's reply.
import { setTimeout as sleep } from 'node:timers/promises';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type { Webhook } from '../../model/ports/webhook.ts';
import { errorCode } from '../../support/files.ts';
import { send } from '../../support/http.ts';
import { ProxyError } from '../../support/proxy.ts';
import { bodiesOf, discord, slack } from './formats.ts';

const discordPath = /^\/api(?:\/v\d+)?(\/webhooks\/\d+\/[\w-]+)(?:\/slack)?\/?$/;
const loopback = /^(localhost|127(\.\d+){3}|\[::1\])$/;
const maxPauseMs = 3000;
const maxRetries = 2;
/** How long to wait after a timeout, or after a rate limit that names no duration. */
const cooldownMs = 60_000;
const maxCooldownMs = 3_600_000;
const retryFix = 'The messages are in the feed, and a later pass sends them.';

/** `variable` names the environment variable that holds `address`, for use in messages. */
export function openWebhook(variable: string, address: string, timeoutMs = 10_000): Result<Webhook> {
  const url = URL.canParse(address) ? new URL(address) : undefined;
  const isSafe = url?.protocol === 'https:' || (url?.protocol === 'http:' && loopback.test(url.hostname));
  if (!url || !isSafe || url.username || url.password) {
    return badAddress(variable, 'is not an https address without a user name');
  }
  const discordWebhookPath = discordPath.exec(url.pathname)?.[1];
  if (discordWebhookPath) {
    // Discord shows the address without a version, and its oldest API gives `Retry-After` in milliseconds.
    url.pathname = `/api/v10${discordWebhookPath}`;
    // Without this, Discord reports success for a message that it did not save.
    url.searchParams.set('wait', 'true');
  }
  return {
    piecesOf: (message) => bodiesOf(message, discordWebhookPath ? discord : slack),
    async send(requestBody) {
      for (let retry = 0; ; retry++) {
        const reply = await post(variable, url, requestBody, timeoutMs);
        if (failed(reply)) return reply;
        if (reply.status !== 429) return reply.ok ? undefined : toFailure(variable, reply.status);
        const waitMs = waitMsOf(reply);
        if (waitMs > maxPauseMs || retry >= maxRetries) {
          const cause = `The webhook in ${variable} has had too many messages.`;
          return failure('limit', cause, retryFix, fromNow(waitMs));
        }
        await sleep(waitMs);
      }
    },
  };
}

async function post(
  variable: string,
  url: URL,
  requestBody: object,
  timeoutMs: number,
): Promise<Result<Response>> {
  const signal = AbortSignal.timeout(timeoutMs);
  try {
    const reply = await send(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify(requestBody),
      redirect: 'manual',
      signal,
    });
    const firstChunk = await readFirstChunk(reply);
    // Slack labels its plain "ok" as HTML too, so only the body shows whether this is a web page.
    if (!reply.ok || !firstChunk.trimStart().startsWith('<')) return reply;
    return failure('network', `A web page answered in place of the webhook in ${variable}.`, retryFix);
  } catch (error) {
    if (error instanceof ProxyError) return error.failure;
    const tooSlow = `The webhook in ${variable} did not answer in time.`;
    if (signal.aborted) return failure('network', tooSlow, retryFix, fromNow(cooldownMs));
    const code = errorCode(error instanceof Error ? error.cause : undefined) ?? 'no reason given';
    return failure('network', `The webhook in ${variable} could not be reached (${code}).`, retryFix);
  }
}

/** Reads only the first chunk of the body. An error is ignored, because the status is already known. */
async function readFirstChunk({ body }: Response): Promise<string> {
  const reader = (body as ReadableStream<Uint8Array> | null)?.getReader();
  const first = await reader?.read().catch(() => undefined);
  await reader?.cancel().catch(() => undefined);
  return new TextDecoder().decode(first?.value);
}

function waitMsOf({ headers }: Response): number {
  const retryAfter = headers.get('retry-after') ?? '';
  return /^\d+(\.\d+)?$/.test(retryAfter) ? Math.min(Number(retryAfter) * 1000, maxCooldownMs) : cooldownMs;
}

function fromNow(ms: number): string {
  return new Date(Date.now() + ms).toISOString();
}

function toFailure(variable: string, status: number): Failure {
  if (status >= 500 || status === 408)
    return failure('network', `The webhook in ${variable} gave no usable reply (${status}).`, retryFix);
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
