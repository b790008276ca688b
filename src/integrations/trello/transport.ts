// Calls trello.js's endpoint functions through tflo's own HTTP code, and validates the replies.
import type { Client, SendRequestOptions } from 'trello.js/core';
import * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import { tryParseJson } from '../../support/json.ts';
import { noReply, toFailure, type Resource } from './failures.ts';
import { isSuccess, sendWithRetries, type TrackerCall } from './http.ts';
import { hasIdSchema, keepReadable } from './schemas.ts';

/** One of trello.js's endpoint functions, with its parameters filled in. */
export type Endpoint = (client: Client) => Promise<unknown>;

interface ApiRequest<T> {
  resource: Resource;
  endpoint: Endpoint;
  /** Parameters that Trello takes and the endpoint function does not pass on. */
  extra?: Record<string, string | number | boolean | undefined>;
  schema: z.ZodType<T>;
}

const maxReplyBytes = 32 * 1024 * 1024;

/**
 * trello.js supplies the routes and the names of the parameters. Its own transport is not used, because it puts
 * the token in the address, has no timeout, and has schemas that reject most real cards.
 */
export async function requestJson<T>(call: TrackerCall, spec: ApiRequest<T>): Promise<Result<T>> {
  const client = { sendRequest: (options: SendRequestOptions) => send(call, options, spec) } as Client;
  // An endpoint function returns whatever the transport does, not the type that it declares.
  return (await spec.endpoint(client)) as Result<T>;
}

async function send<T>(
  call: TrackerCall,
  { url: path, method = 'GET', searchParams }: SendRequestOptions,
  { resource, extra, schema }: ApiRequest<T>,
): Promise<Result<T>> {
  const url = new URL(call.apiUrl + path);
  const parameters: Record<string, unknown> = { ...searchParams, ...extra };
  // Trello refuses an address of more than about 8 KB, so text travels in the body.
  const hasBody = method === 'POST' || method === 'PUT';
  for (const [name, value] of hasBody ? [] : Object.entries(parameters)) {
    if (['string', 'number', 'boolean'].includes(typeof value)) url.searchParams.set(name, String(value));
  }
  const reply = await sendWithRetries(call, {
    url,
    method,
    headers: {
      accept: 'application/json',
      authorization: call.authorization,
      ...(hasBody && { 'content-type': 'application/json' }),
    },
    body: hasBody ? JSON.stringify(parameters) : undefined,
    maxBytes: maxReplyBytes,
    // A slow write may still be applied, so it is never cut short for a retry.
    timeoutMs: method === 'GET' ? call.readMs : undefined,
  });
  if (failed(reply)) return reply;
  if (!isSuccess(reply)) return toFailure(reply, resource);
  const { host } = url;
  if (!reply.body) return noReply(`The reply from ${host} is too large to be Trello's.`);
  const json = tryParseJson(new TextDecoder().decode(reply.body));
  if (json === undefined)
    return noReply(`${host} answered with a web page or other text, not with Trello's data.`);
  const parsed = schema.safeParse(json);
  return parsed.success ? parsed.data : noReply(`${host} answered with data that is not in Trello's form.`);
}

const pageSize = 1000;

/** A board holds 5,000 open cards at most, and pages overlap. */
const maxPages = 20;

/**
 * Fetches all pages, and returns each item once. Items are not validated, so that the caller can handle a
 * malformed one by itself. With `oldestId`, paging stops once only older items can follow.
 */
export async function requestAllPages(
  call: TrackerCall,
  spec: Omit<ApiRequest<unknown>, 'schema'>,
  oldestId = '',
): Promise<Result<unknown[]>> {
  const items = new Map<unknown, unknown>();
  let before: string | undefined;
  for (let pages = 0; pages < maxPages; pages++) {
    const extra = { ...spec.extra, limit: pageSize, before };
    const page = await requestJson(call, { ...spec, extra, schema: z.array(z.unknown()) });
    if (failed(page)) return page;
    for (const item of page) items.set(hasIdSchema.safeParse(item).data?.id ?? item, item);
    const next = page.length < pageSize ? undefined : cursorAfter(page);
    if (next === undefined || next === before || next.slice(0, 8) < oldestId.slice(0, 8))
      return [...items.values()];
    before = next;
  }
  return failure(
    'refused',
    `The ${spec.resource} holds more than tflo can read, which is about ${maxPages * pageSize} items.`,
    'Archive what is finished, or carry on with a copy that leaves it out.',
  );
}

/**
 * Returns the cursor for the next page. A page holds the newest items, though not always in order. An id starts
 * with the second of its creation, and `before` can skip the rest of that second, so the oldest second is
 * requested again.
 */
function cursorAfter(page: readonly unknown[]): string | undefined {
  const ids = keepReadable(hasIdSchema, page).map(({ id }) => id);
  const [oldest, ...newer] = ids.sort();
  return newer.find((id) => id.slice(0, 8) !== oldest?.slice(0, 8)) ?? oldest;
}
