// Lets the scripted model speak Gemini's generateContent protocol, with Gemini CLI's tools.
import { nextMove, tokensPerReply } from './acp-calls.js';
import { findTurn } from './model-turns.js';

const errorsByStatus = {
  400: ['INVALID_ARGUMENT', 'Request contains an invalid argument.'],
  401: ['UNAUTHENTICATED', 'Request had invalid authentication credentials.'],
  404: ['NOT_FOUND', 'The model is not found.'],
  429: ['RESOURCE_EXHAUSTED', 'Resource has been exhausted (e.g. check quota).'],
  500: ['INTERNAL', 'An internal error has occurred.'],
  503: ['UNAVAILABLE', 'The model is overloaded. Please try again later.'],
};

const route = /^\/v1beta\/models\/([^:]+):(streamG|g)enerateContent/;

export const gemini = {
  serves: (request) => request.method === 'POST' && route.test(request.url),
  keyOf: ({ headers }) => headers['x-goog-api-key'],
  read,
  reply,
  refuse,
};

const tools = {
  read: (file) => ['read_file', { file_path: file }],
  write: (file, content) => ['write_file', { file_path: file, content }],
  run: (command) => ['run_shell_command', { command }],
};

function read({ url }, body) {
  const parts = body.contents.flatMap((content) => content.parts);
  const texts = body.contents.flatMap(({ role, parts }) => (role === 'user' ? parts : []));
  const isContext = ({ text }) => text?.startsWith('<session_context>');
  const said = texts.filter((part) => part.text && !isContext(part)).map(({ text }) => text);
  const results = parts
    .flatMap((part) => part.functionResponse ?? [])
    .map(({ id, response }) => ({
      id,
      text: response.error ?? response.output,
      isError: 'error' in response,
    }));
  const cwd = /Workspace Directories:\*\*\s+- (.+)/.exec(texts.find(isContext)?.text)?.[1];
  const names = (body.tools ?? []).flatMap((tool) => tool.functionDeclarations ?? []).map(({ name }) => name);
  return {
    ...findTurn(said, results),
    isSideCall: names.length === 0,
    isStreamed: url.includes(':stream'),
    conversation: `${cwd}\n${said[0]}`,
    model: route.exec(url)[1],
    cwd,
    tools: names,
    body,
  };
}

function reply(response, turn, plan) {
  // Gemini CLI first asks a small model how hard the task is, and asks again until that answers in JSON.
  if (turn.isSideCall && turn.body.generationConfig?.responseMimeType === 'application/json') {
    return send(response, turn, { text: '{"complexity_reasoning":"Small.","complexity_score":1}' });
  }
  const { call, text } = nextMove(plan, turn, tools);
  if (call) return send(response, turn, { functionCall: { id: call.id, name: call.name, args: call.input } });
  return text === undefined ? refuse(response, plan) : send(response, turn, { text });
}

function refuse(response, { status = 429, message, retryAfterSeconds, usageLimitUntil }) {
  const [name, usual] = errorsByStatus[status] ?? errorsByStatus[500];
  const detail = (type, fields) => ({ '@type': `type.googleapis.com/google.rpc.${type}`, ...fields });
  const details = retryAfterSeconds ? [detail('RetryInfo', { retryDelay: `${retryAfterSeconds}s` })] : [];
  if (usageLimitUntil) {
    const seconds = Math.round((usageLimitUntil - Date.now()) / 1000);
    message = `You exceeded your current quota, please check your plan and billing details.\nPlease retry in ${seconds}s.`;
    details.push(detail('QuotaFailure', { violations: [{ quotaId: 'GenerateRequestsPerDayPerProject' }] }));
  }
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error: { code: status, message: message ?? usual, status: name, details } }));
}

function send(response, { isStreamed, model }, part) {
  const { input, output } = tokensPerReply;
  const json = JSON.stringify({
    candidates: [{ index: 0, content: { role: 'model', parts: [part] }, finishReason: 'STOP' }],
    usageMetadata: { promptTokenCount: input, candidatesTokenCount: output, totalTokenCount: input + output },
    modelVersion: model,
  });
  response.writeHead(200, { 'content-type': isStreamed ? 'text/event-stream' : 'application/json' });
  response.end(isStreamed ? `data: ${json}\n\n` : json);
}
