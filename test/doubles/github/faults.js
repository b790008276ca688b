// The faults that a test can make the GitHub double answer with.
import { error, invalid, ok } from './replies.js';

const limit = (status, message, headers) => ({ ...error(status, message), headers });
const html = (status) => ({
  status,
  text: '<!DOCTYPE html><title>Sign in</title>',
  headers: { 'content-type': 'text/html' },
});

/**
 * Each fault returns the reply to send, or nothing. `serve` carries out the request and returns the normal
 * reply. `seconds` is how long a rate limit lasts.
 */
export const faults = {
  403: () => error(403, 'Resource not accessible by personal access token'),
  429: ({ seconds }) => limit(429, 'Too many requests', { 'retry-after': seconds }),
  500: () => error(500, 'Server Error'),
  'rate-limit': ({ seconds }) =>
    limit(403, 'API rate limit exceeded', {
      'x-ratelimit-remaining': 0,
      'x-ratelimit-reset': Math.ceil(Date.now() / 1000 + seconds),
    }),
  'secondary-limit': ({ seconds }) =>
    limit(403, 'You have exceeded a secondary rate limit', { 'retry-after': seconds }),
  /** The rate limit on creating content, which has no special header or status. */
  'too-quick': () => invalid('Issue', { code: 'custom', message: 'was submitted too quickly' }),
  /** A list that does not yet show what has just been made. */
  'stale-list': () => ok([]),
  /** For some seconds after a push, a pull request is refused as if there had been none. */
  'unseen-branch': () => invalid('PullRequest', { field: 'head', code: 'invalid' }),
  'unseen-commits': () => invalid('PullRequest', { code: 'custom', message: 'No commits between a and b' }),
  'graphql-limit': ({ seconds }) => ({
    status: 200,
    headers: { 'x-ratelimit-remaining': 0, 'x-ratelimit-reset': Math.ceil(Date.now() / 1000 + seconds) },
    body: { errors: [{ type: 'RATE_LIMITED', message: 'API rate limit exceeded' }] },
  }),
  'graphql-error': () => ({
    status: 200,
    body: { errors: [{ type: 'FORBIDDEN', message: 'Not accessible' }] },
  }),
  404: () => error(404, 'Not Found'),
  html: () => html(200),
  'html-403': () => html(403),
  empty: () => ({ status: 200, text: '' }),
  hang: () => undefined,
  /** Drops the connection before doing anything. */
  reset: ({ response }) => void response.destroy(),
  /** Applies the request, then drops the connection. */
  drop({ serve, response }) {
    serve();
    response.destroy();
  },
  /** Something else happens just before the request arrives. */
  meanwhile({ work, serve }) {
    work();
    return serve();
  },
  /** Applies the request, and never answers. */
  'apply-and-hang': ({ serve }) => void serve(),
  /** Applies the request, and stops sending halfway through the reply. */
  stall({ serve, response }) {
    const { status, body } = serve();
    response
      .writeHead(status, { 'content-type': 'application/json' })
      .write(JSON.stringify(body ?? {}).slice(0, 20));
  },
};
