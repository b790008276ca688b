// Configures Octokit: retries, timeouts, and the pacing of writes.
import { setTimeout as sleep } from 'node:timers/promises';
import { retry } from '@octokit/plugin-retry';
import { throttling, type ThrottlingOptions } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import { send } from '../../../support/http.ts';

export interface GitHubOptions {
  token: string;
  apiUrl?: string;
  /** The limit for one attempt at one request, including its body. */
  timeoutMs?: number;
  /** The wait before the first retry. The second waits four times as long. */
  retryDelayMs?: number;
  /** The file in which replies are cached for later processes. */
  cacheFile?: string;
  /** How long a person's write permission is cached. */
  permissionTtlMs?: number;
}

export const maxRetries = 2;
export const defaultRetryDelayMs = 250;
/** A longer wait is returned to the caller, which can show it and can survive a restart. */
const maxLimitWaitSeconds = 3;

export function createOctokit(options: GitHubOptions): Octokit {
  const { token, apiUrl, timeoutMs = 20_000, retryDelayMs = defaultRetryDelayMs } = options;
  const reserveWrite = createWriteBudget();
  const ignore = () => undefined;
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const shouldWaitForLimit = (seconds: number, _request: unknown, _octokit: unknown, retries: number) =>
    seconds <= maxLimitWaitSeconds && retries === 0;
  const octokit = new (Octokit.plugin(retry, throttling))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: 'tflo',
    log,
    request: { log, fetch: (url: string, init: RequestInit) => fetchWholeBody(url, init, timeoutMs) },
    retry: {
      retries: maxRetries,
      retryAfterBaseValue: retryDelayMs,
      doNotRetry: Array.from({ length: 100 }, (_, index) => 400 + index),
    },
    throttle: {
      onRateLimit: shouldWaitForLimit,
      onSecondaryRateLimit: shouldWaitForLimit,
      write: createQueue(() => reserveWrite(performance.now())),
      notifications: createQueue(() => 0),
    },
  });
  octokit.hook.before('request', (request) => {
    // The object is copied because the plugins count retries on it, and all requests would share it. A POST is
    // not retried, because one that got no reply may have been applied.
    request.request = { ...request.request, ...(request.method === 'POST' ? { retries: 0 } : {}) };
    if (request.request.isEcho === true)
      request.request.fetch = (url: string, init: RequestInit) => fetchWholeBody(url, init, timeoutMs, true);
  });
  return octokit;
}

/**
 * Reads the whole body under a timeout. Octokit has none, and would accept a truncated body or a proxy's page.
 * `isEcho` marks a request that sends GitHub's own text back, so it is not scanned for secrets.
 */
async function fetchWholeBody(url: string, init: RequestInit, timeoutMs: number, isEcho = false) {
  const response = await send(url, { ...init, signal: AbortSignal.timeout(timeoutMs) }, { isEcho });
  const body = await response.clone().text();
  // GraphQL reports its rate limit with status 200. A user's text cannot match, as its quotes are escaped.
  if (url.endsWith('/graphql') && /"type":\s*"RATE_LIMIT/.test(body)) {
    return new Response(body, { status: 429, headers: response.headers });
  }
  const isWebPage = response.headers.get('content-type')?.includes('text/html');
  if (isWebPage && ![302, 304, 429].includes(response.status))
    throw new Error(`a web page came back, with status ${response.status}`);
  return response;
}

type Queue = NonNullable<ThrottlingOptions['write']>;

// GitHub allows 80 creations a minute, which is 20 at once and then one a second.
const maxBurstWrites = 20;
const writeSpacingMs = 1000;

/** Returns a function that reserves the next write, and says how long that write must wait. */
export function createWriteBudget(): (nowMs: number) => number {
  let reservedUntilMs = -Infinity;
  return (nowMs) => {
    reservedUntilMs = Math.max(reservedUntilMs, nowMs) + writeSpacingMs;
    return Math.max(0, reservedUntilMs - maxBurstWrites * writeSpacingMs - nowMs);
  };
}

/**
 * Replaces the throttling plugin's own queue, which puts up to three seconds between any two writes although a
 * ticket makes only a few. No timer runs unless a write is waiting.
 */
function createQueue(nextWaitMs: () => number): Queue {
  const schedule = async () => {
    const waitMs = nextWaitMs();
    if (waitMs > 0) await sleep(waitMs);
  };
  // The plugin asks for a whole Bottleneck group, but only ever awaits `key(…).schedule(…)`.
  return { key: () => ({ schedule }) } as unknown as Queue;
}
