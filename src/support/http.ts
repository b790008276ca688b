// Every HTTP request that tflo makes goes through `send`. A lint rule keeps `fetch` out of other files.
import { jsonWithoutCredentials } from './credentials/scan.ts';
import { fetchByProxy, proxyVariables } from './proxy.ts';

/**
 * Like `fetch`, but removes credentials from the body, which must be JSON. It may throw a `ProxyError`.
 * `isEcho` skips the removal, for a body that only returns a person's own text to the service that it came from.
 */
export function send(
  url: string | URL,
  { body, ...init }: RequestInit = {},
  { isEcho = false } = {},
): Promise<Response> {
  if (body && typeof body !== 'string') throw new Error('Only a body of JSON can be scanned for secrets.');
  const scanned = body && !isEcho ? jsonWithoutCredentials(JSON.parse(body)) : body;
  return fetchByProxy(new URL(url), { ...init, body: scanned }, proxyVariables.env);
}
