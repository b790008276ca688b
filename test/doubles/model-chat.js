// Lets the scripted model speak the OpenAI Chat protocol, with the tools of OpenCode and Copilot CLI.
import { existsSync, readFileSync } from 'node:fs';
import { nextMove, tokensPerReply } from './acp-calls.js';
import { findTurn } from './model-turns.js';

const errorsByStatus = {
  400: ['invalid_request_error', 'The request is not valid.'],
  401: ['invalid_api_key', 'Incorrect API key provided.'],
  404: ['model_not_found', 'The model does not exist.'],
  429: ['rate_limit_exceeded', 'Rate limit reached for requests.'],
  500: ['server_error', 'The server had an error while processing your request.'],
};

export const chat = {
  serves: (request) => request.method === 'POST' && request.url === '/v1/chat/completions',
  keyOf: ({ headers }) => headers.authorization?.replace(/^Bearer /, ''),
  read,
  reply,
  refuse,
};

const run = (command) => ['bash', { command, description: 'Run a command' }];

const openCodeTools = {
  read: (filePath) => ['read', { filePath }],
  write: (filePath, content) => ['write', { filePath, content }],
  run,
};

const copilotTools = {
  read: (path) => ['view', { path }],
  write: (path, content) =>
    existsSync(path)
      ? ['edit', { path, old_str: readFileSync(path, 'utf8'), new_str: content }]
      : ['create', { path, file_text: content }],
  run,
  needsFolder: true,
};

const textOf = (content) =>
  typeof content === 'string' ? content : (content ?? []).map(({ text }) => text ?? '').join('');

function read(_, body) {
  const said = (wanted) => body.messages.filter(({ role }) => role === wanted);
  const system = said('system').map(({ content }) => textOf(content));
  const cwd = /working directory: (.+)/i.exec(system.join('\n'))?.[1];
  // Copilot CLI puts the time before a prompt, and reminders after it.
  const texts = said('user').map(({ content }) =>
    textOf(content)
      .replace(/^<current_datetime>.*\n+/, '')
      .replace(/\n+<(system_)?reminder>[^]*$/, ''),
  );
  const results = said('tool').map((result) => ({ id: result.tool_call_id, text: textOf(result.content) }));
  const tools = (body.tools ?? []).map((tool) => tool.function?.name);
  return {
    ...findTurn(texts, results),
    isSideCall: tools.length === 0,
    conversation: `${cwd}\n${texts[0]}`,
    model: body.model,
    cwd,
    tools,
    body,
  };
}

function reply(response, turn, plan) {
  const { call, text } = nextMove(plan, turn, turn.tools.includes('view') ? copilotTools : openCodeTools);
  if (!call) return text === undefined ? refuse(response, plan) : send(response, turn, { content: text });
  const request = { name: call.name, arguments: JSON.stringify(call.input) };
  send(response, turn, { tool_calls: [{ index: 0, id: call.id, type: 'function', function: request }] });
}

function refuse(response, { status = 429, message, retryAfterSeconds, usageLimitUntil }) {
  const [code, usual] = usageLimitUntil
    ? ['usage_limit_reached', `You've hit your usage limit. Try again at ${usageLimitUntil.toISOString()}`]
    : (errorsByStatus[status] ?? errorsByStatus[500]);
  if (retryAfterSeconds) response.setHeader('retry-after', retryAfterSeconds);
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { message: message ?? usual, type: code, code } }));
}

function send(response, { model, body }, fields) {
  const { input, output } = tokensPerReply;
  const usage = { prompt_tokens: input, completion_tokens: output, total_tokens: input + output };
  const message = { role: 'assistant', content: null, ...fields };
  const ending = { index: 0, finish_reason: fields.tool_calls ? 'tool_calls' : 'stop' };
  const json = (object, rest) => JSON.stringify({ id: 'chatcmpl-1', object, created: 1, model, ...rest });
  if (!body.stream) {
    response.writeHead(200, { 'content-type': 'application/json' });
    return response.end(json('chat.completion', { choices: [{ ...ending, message }], usage }));
  }
  const chunks = [
    { choices: [{ index: 0, delta: message, finish_reason: null }] },
    { choices: [{ ...ending, delta: {} }], usage },
  ].map((chunk) => json('chat.completion.chunk', chunk));
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end([...chunks, '[DONE]'].map((data) => `data: ${data}\n\n`).join(''));
}
