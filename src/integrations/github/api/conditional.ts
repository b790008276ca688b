// GET requests with ETags, which use no rate limit when nothing has changed.
import type { Octokit } from '@octokit/rest';
import * as z from 'zod';
import { digest } from '../../../support/text.ts';
import type { Cache } from './cache.ts';
import { isHttpError } from './failures.ts';

export type Route = `GET /${string}`;
export type Parameters = Record<string, string | number | boolean | undefined>;

export interface Reply<T> {
  data: T;
  /** The query of the next page. The link's host is dropped, so no reply can send the token elsewhere. */
  next?: Record<string, string>;
}

const nextShape = z.record(z.string(), z.string()).optional();

/** Returns undefined for a reply that does not match `shape`, and throws what Octokit throws. */
export async function getConditionally<T>(
  { octokit, cache }: { octokit: Octokit; cache: Cache },
  shape: z.ZodType<T>,
  route: Route,
  parameters: Parameters,
): Promise<Reply<T> | undefined> {
  const key = `${octokit.request.endpoint(route, parameters).url} ${fingerprintOf(shape)}`;
  const known = cache.get(key, z.object({ data: shape, next: nextShape }));
  try {
    const headers = known ? { 'if-none-match': known.tag } : {};
    const response = await octokit.request(route, { ...parameters, headers });
    const read = shape.safeParse(response.data);
    if (!read.success) return undefined;
    const reply = { data: read.data, next: nextQueryOf(response.headers.link) };
    // A full last page that was reached by cursor is not cached: a 304 would hide the cursor of a new page after
    // it.
    const isFull = Array.isArray(read.data) && read.data.length === parameters.per_page;
    const mayGainCursor = isFull && !reply.next && 'after' in parameters;
    if (response.headers.etag && !mayGainCursor) cache.set(key, response.headers.etag, reply);
    return reply;
  } catch (error) {
    if (known && isHttpError(error) && error.status === 304) return known.value;
    throw error;
  }
}

const fingerprints = new WeakMap<z.ZodType, string>();

/** The cache keeps only the fields that a shape reads, so each shape needs its own entry. */
function fingerprintOf(shape: z.ZodType): string {
  const fingerprint =
    fingerprints.get(shape) ??
    digest(JSON.stringify(z.toJSONSchema(shape, { io: 'input', unrepresentable: 'any' })));
  fingerprints.set(shape, fingerprint);
  return fingerprint;
}

function nextQueryOf(link: string | undefined): Record<string, string> | undefined {
  const query = /<[^<>?]*\?([^<>]*)>;\s*rel="next"/.exec(link ?? '')?.[1];
  if (query === undefined) return undefined;
  const paging = [...new URLSearchParams(query)].filter(([name]) => /^(page|after|before)$/.test(name));
  return Object.fromEntries(paging);
}
