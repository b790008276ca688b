import type { Client, SendRequestOptions } from 'trello.js/core';
import type * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import { jsonIn } from '../../support/json.ts';
import { failureOf, noReply, type Subject } from './failures.ts';
import { exchange, type Call } from './http.ts';
import { isSuccess } from './reply.ts';

/** One of trello.js's endpoint functions, with its parameters filled in. */
export type Endpoint = (client: Client) => Promise<unknown>;

export interface Question<T> {
  subject: Subject;
  endpoint: Endpoint;
  /** Parameters that Trello takes and the endpoint function does not pass on. */
  extra?: Record<string, string | number | boolean | undefined>;
  schema: z.ZodType<T>;
}

const maxReplyBytes = 32 * 1024 * 1024;

/**
 * trello.js knows the routes and the parameters' names. Its own transport is not used: that one puts the
 * token in the address, has no timeout, and has schemas that reject most real cards.
 */
export async function ask<T>(call: Call, question: Question<T>): Promise<Result<T>> {
  const client = { sendRequest: (options: SendRequestOptions) => send(call, options, question) } as Client;
  // An endpoint function returns whatever the transport does, not the type that it declares.
  return (await question.endpoint(client)) as Result<T>;
}

async function send<T>(
  call: Call,
  { url: path, method = 'GET', searchParams }: SendRequestOptions,
  { subject, extra, schema }: Question<T>,
): Promise<Result<T>> {
  const url = new URL(call.apiUrl + path);
  const parameters: Record<string, unknown> = { ...searchParams, ...extra };
  // Trello refuses an address of more than about 8 KB, so text travels in the body.
  const hasBody = method === 'POST' || method === 'PUT';
  for (const [name, value] of hasBody ? [] : Object.entries(parameters)) {
    if (['string', 'number', 'boolean'].includes(typeof value)) url.searchParams.set(name, String(value));
  }
  const reply = await exchange(call, {
    url,
    method,
    headers: {
      accept: 'application/json',
      authorization: call.authorization,
      ...(hasBody && { 'content-type': 'application/json' }),
    },
    body: hasBody ? JSON.stringify(parameters) : undefined,
    maxBytes: maxReplyBytes,
    // A slow write may yet be applied, so it is never cut short in order to be tried again.
    timeoutMs: method === 'GET' ? call.readMs : undefined,
  });
  if (failed(reply)) return reply;
  if (!isSuccess(reply)) return failureOf(reply, subject);
  return parseBody(reply.body, schema, url.host);
}

function parseBody<T>(body: Uint8Array | undefined, schema: z.ZodType<T>, host: string): Result<T> {
  if (!body) return noReply(`The reply from ${host} is too large to be Trello's.`);
  const json = jsonIn(new TextDecoder().decode(body));
  if (json === undefined)
    return noReply(`${host} answered with a web page or other text, not with Trello's data.`);
  const parsed = schema.safeParse(json);
  return parsed.success ? parsed.data : noReply(`${host} answered with data that is not in Trello's form.`);
}
