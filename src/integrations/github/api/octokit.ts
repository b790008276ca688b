import { retry } from '@octokit/plugin-retry';
import { throttling } from '@octokit/plugin-throttling';
import { Octokit } from '@octokit/rest';
import { send } from '../../../support/http.ts';
import { writeGates } from './pacing.ts';

interface OctokitOptions {
  token: string;
  apiUrl: string;
  timeoutMs?: number;
  retryDelayMs?: number;
}

export const maxRetries = 2;
export const defaultRetryDelayMs = 250;
/** A longer rate limit goes back to the caller, which can show it and survive a restart during it. */
const maxLimitWaitSeconds = 3;

export function createOctokit({
  token,
  apiUrl,
  timeoutMs = 20_000,
  retryDelayMs = defaultRetryDelayMs,
}: OctokitOptions): Octokit {
  const ignore = () => undefined;
  const log = { debug: ignore, info: ignore, warn: ignore, error: ignore };
  const waitsOut = (seconds: number, _request: unknown, _octokit: unknown, retries: number) =>
    seconds <= maxLimitWaitSeconds && retries === 0;
  const octokit = new (Octokit.plugin(retry, throttling))({
    auth: token,
    baseUrl: apiUrl,
    userAgent: 'tflo',
    log,
    request: { log, fetch: (url: string, init: RequestInit) => fetchWhole(url, init, timeoutMs) },
    retry: {
      retries: maxRetries,
      retryAfterBaseValue: retryDelayMs,
      doNotRetry: Array.from({ length: 100 }, (_, index) => 400 + index),
    },
    throttle: { onRateLimit: waitsOut, onSecondaryRateLimit: waitsOut, ...writeGates() },
  });
  octokit.hook.before('request', (request) => {
    // A copy, as the plugins count retries on this object, which all requests would otherwise share.
    // A POST that got no reply may have been applied, so its sender must look before sending it again.
    request.request = { ...request.request, ...(request.method === 'POST' ? { retries: 0 } : {}) };
    if (request.request.isEcho === true)
      request.request.fetch = (url: string, init: RequestInit) => fetchWhole(url, init, timeoutMs, true);
  });
  return octokit;
}

/** Octokit has no timeout, and takes a body that breaks off, or a proxy's page, for a good reply. */
async function fetchWhole(
  url: string,
  init: RequestInit,
  timeoutMs: number,
  isEcho = false,
): Promise<Response> {
  const response = await send(url, { ...init, signal: AbortSignal.timeout(timeoutMs) }, { isEcho });
  const body = await response.clone().text();
  // GraphQL answers 200 at its rate limit. Within a JSON string these quotes would be escaped.
  if (url.endsWith('/graphql') && /"type":\s*"RATE_LIMIT/.test(body)) {
    return new Response(body, { status: 429, headers: response.headers });
  }
  if (
    ![302, 304, 429].includes(response.status) &&
    response.headers.get('content-type')?.includes('text/html')
  ) {
    throw new Error(`a web page came back, with status ${response.status}`);
  }
  return response;
}
