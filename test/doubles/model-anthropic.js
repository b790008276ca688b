// Lets the scripted model speak the streamed Anthropic Messages protocol, with Claude Code's tools.
import { randomUUID } from 'node:crypto';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { findTurn } from './model-turns.js';

const errorsByStatus = {
  400: ['invalid_request_error', 'The request is not valid.'],
  401: ['authentication_error', 'invalid x-api-key'],
  403: ['permission_error', 'This key may not use that resource.'],
  404: ['not_found_error', 'No such model.'],
  429: ['rate_limit_error', 'This request would exceed your rate limit.'],
  500: ['api_error', 'Internal server error'],
  529: ['overloaded_error', 'Overloaded'],
};

export const tokensPerReply = { input: 100, output: 20 };

export const anthropic = {
  serves: (request) => request.method === 'POST' && /^\/v1\/messages(\?|$)/.test(request.url),
  keyOf: ({ headers }) => headers['x-api-key'] ?? headers.authorization?.replace(/^Bearer /, ''),
  read,
  reply,
  refuse,
};

const blocksOf = (content) =>
  typeof content === 'string' ? [{ type: 'text', text: content }] : (content ?? []);
const textsOf = (content) =>
  blocksOf(content).flatMap((block) => (block.type === 'text' ? [block.text] : []));

function read(request, body) {
  const blocks = body.messages.flatMap((message) => blocksOf(message.content));
  const first = body.messages.find((message) => message.role === 'user');
  const isReminder = (text) => text.startsWith('<system-reminder>');
  const fromAgent = [
    ...textsOf(body.system),
    ...body.messages.filter(({ role }) => role === 'system').flatMap(({ content }) => textsOf(content)),
    ...textsOf(first.content).filter(isReminder),
  ];
  const tools = (body.tools ?? []).map((tool) => tool.name);
  // Claude Code only names its less usual tools, and describes one when the model asks for it.
  const named = /load tool schemas before calling them:\n((?:\w+\n)+)/.exec(fromAgent.join('\n'))?.[1];
  const said = body.messages.flatMap(({ role, content }) => (role === 'user' ? textsOf(content) : []));
  const results = blocks
    .filter((block) => block.type === 'tool_result')
    .map((block) => ({
      id: block.tool_use_id,
      text: textsOf(block.content).join('\n'),
      isError: block.is_error === true,
    }));
  return {
    ...findTurn(
      said.filter((text) => !isReminder(text)),
      results,
    ),
    isSideCall: tools.length === 0,
    conversation: request.headers['x-claude-code-session-id'],
    model: body.model,
    // Claude Code names the folder again when it has changed.
    cwd: [...fromAgent.join('\n').matchAll(/working directory: (.+?)(?: \(was .*)?$/gim)].at(-1)?.[1],
    tools: [...tools, ...(named?.trim().split('\n') ?? [])],
    body,
  };
}

/** Lists the tool calls that the plan needs. Each has a fixed id, so a request shows which of them are done. */
function callsOf(plan, { cwd, idPrefix }) {
  const at = (file) => path.resolve(cwd, file);
  return [
    ...(plan.read ?? []).map((file) => ({ name: 'Read', input: { file_path: at(file) } })),
    ...Object.entries(plan.write ?? {}).flatMap(([file, content]) => [
      // Claude Code will not overwrite a file that it has not read.
      { name: 'Read', input: { file_path: at(file) }, isNeeded: () => existsSync(at(file)) },
      { name: 'Write', input: { file_path: at(file), content } },
    ]),
    ...(plan.run ?? []).map((command) => ({ name: 'Bash', input: { command } })),
    ...(plan.call ?? []).map(([name, input]) => ({ name, input })),
    ...(plan.answer ? [{ name: 'StructuredOutput', input: plan.answer }] : []),
  ].map((call, index) => ({ id: idPrefix + index, isNeeded: () => true, ...call }));
}

function reply(response, turn, plan) {
  const calls = callsOf(plan, turn);
  const done = calls.findLastIndex((call) => turn.toolResults.some(({ id }) => id === call.id));
  const next = calls.slice(done + 1).find((call) => call.isNeeded());
  if (next)
    return send(response, turn, { type: 'tool_use', id: next.id, name: next.name, input: next.input });
  if (plan.status || plan.usageLimitUntil) return refuse(response, plan);
  return send(response, turn, { type: 'text', text: plan.prose ?? 'Done.' });
}

function refuse(response, { status = 429, message, retryAfterSeconds, usageLimitUntil }) {
  const [type, usual] = errorsByStatus[status] ?? errorsByStatus[500];
  const limitHeaders = usageLimitUntil && {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
    'anthropic-ratelimit-unified-reset': String(Math.floor(usageLimitUntil.getTime() / 1000)),
  };
  if (retryAfterSeconds) response.setHeader('retry-after', retryAfterSeconds);
  response.writeHead(status, { 'content-type': 'application/json', ...limitHeaders });
  response.end(JSON.stringify({ type: 'error', error: { type, message: message ?? usual } }));
}

/** Also notes the block as the request's `reply`. */
function send(response, turn, block) {
  const { model, body } = Object.assign(turn, { reply: block });
  const isCall = block.type === 'tool_use';
  const stop = { stop_reason: isCall ? 'tool_use' : 'end_turn', stop_sequence: null };
  const usage = { input_tokens: tokensPerReply.input, output_tokens: tokensPerReply.output };
  const message = { id: `msg_${randomUUID()}`, type: 'message', role: 'assistant', model };
  if (!body.stream) {
    response.writeHead(200, { 'content-type': 'application/json' });
    return response.end(JSON.stringify({ ...message, content: [block], ...stop, usage }));
  }
  const opening = { ...message, content: [], stop_reason: null, usage: { ...usage, output_tokens: 1 } };
  const delta = isCall
    ? { type: 'input_json_delta', partial_json: JSON.stringify(block.input) }
    : { type: 'text_delta', text: block.text };
  const events = [
    { type: 'message_start', message: opening },
    {
      type: 'content_block_start',
      index: 0,
      content_block: { ...block, ...(isCall ? { input: {} } : { text: '' }) },
    },
    { type: 'content_block_delta', index: 0, delta },
    { type: 'content_block_stop', index: 0 },
    { type: 'message_delta', delta: stop, usage: { output_tokens: usage.output_tokens } },
    { type: 'message_stop' },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  return response.end(
    events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''),
  );
}
