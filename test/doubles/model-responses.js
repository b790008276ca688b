// Lets the scripted model speak the streamed OpenAI Responses protocol, with Codex's tools.
import { randomUUID } from 'node:crypto';
import Ajv from 'ajv';
import { findTurn } from './model-turns.js';

const errorsByStatus = {
  400: ['invalid_request_error', 'The request is not valid.'],
  401: ['invalid_api_key', 'Incorrect API key provided.'],
  403: ['permission_denied', 'This key may not use that resource.'],
  404: ['model_not_found', 'No such model.'],
  429: ['rate_limit_exceeded', 'Rate limit reached for requests.'],
  500: ['server_error', 'The server had an error.'],
  503: ['server_is_overloaded', 'The server is overloaded.'],
};

export const tokensPerReply = { input: 100, output: 20 };

export const responses = {
  serves: (request) => request.method === 'POST' && /^\/v1\/responses(\?|$)/.test(request.url),
  keyOf: ({ headers }) => headers.authorization?.replace(/^Bearer /, ''),
  read,
  reply,
  refuse,
};

const textOf = (content) =>
  typeof content === 'string' ? content : content.map(({ text }) => text).join('');
const namesOf = (tools) =>
  tools.flatMap((tool) => (tool.tools ? namesOf(tool.tools) : (tool.name ?? tool.type)));

function read(request, body) {
  const tools = namesOf([...(body.tools ?? []), ...body.input.flatMap((item) => item.tools ?? [])]);
  const format = body.text?.format;
  if (format?.strict) checkStrict(format.schema);
  // Codex sends its own notes on the folder and the project as user messages too.
  const said = body.input
    .flatMap(({ role, content }) => (role === 'user' ? textOf(content) : []))
    .filter((text) => !/^(<\w+>|# AGENTS\.md)/.test(text));
  const results = body.input
    .filter(({ type }) => type === 'custom_tool_call_output')
    .map(({ call_id: id, output }) => ({
      id,
      text: textOf(output),
      isError: /^Script failed|"exit_code":[1-9]/.test(textOf(output)),
    }));
  return {
    ...findTurn(said, results),
    isSideCall: tools.length === 0,
    conversation: request.headers['thread-id'],
    model: body.model,
    tools,
    body,
  };
}

const strictKeywords = new Set(
  `type description title enum const anyOf properties required additionalProperties items $defs $ref
  pattern format minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems`.split(/\s+/),
);

/** Throws for a schema that the service refuses. Only the keywords that its guide lists as supported pass. */
export function checkStrict(schema, context = []) {
  const demand = (holds, rule) => {
    if (!holds) throw new Error(`Invalid schema for response_format: In context=(${context}), ${rule}.`);
  };
  demand(context.length > 0 || (schema.type === 'object' && !schema.anyOf), 'the root must be an object');
  for (const keyword of Object.keys(schema))
    demand(strictKeywords.has(keyword), `'${keyword}' is not permitted`);
  demand(schema.type ?? schema.anyOf ?? schema.$ref, "schema must have a 'type' key");
  const types = [schema.type].flat();
  demand(!types.includes('array') || schema.items, 'array schema missing items');
  if (types.includes('object')) {
    demand(schema.additionalProperties === false, "'additionalProperties' must be supplied and be false");
    const [names, required] = [Object.keys(schema.properties ?? {}), schema.required ?? []];
    demand(`${names.sort()}` === `${required.toSorted()}`, "'required' must hold every key in properties");
  }
  const children = [schema.properties, schema.anyOf, schema.$defs, schema.items && { items: schema.items }];
  for (const [name, child] of children.flatMap((each) => Object.entries(each ?? {}))) {
    checkStrict(child, [...context, name]);
  }
}

/** A model under a strict schema gives every property, with null for one that it leaves out, and no other. */
function filled(value, schema) {
  if (typeof value !== 'object' || value === null) return value;
  const shape = [schema, ...(schema.anyOf ?? [])].find((each) =>
    Array.isArray(value) ? each.items : each.properties,
  );
  if (!shape) return value;
  if (shape.items) return value.map((each) => filled(each, shape.items));
  return Object.fromEntries(
    Object.entries(shape.properties).map(([name, property]) => [name, filled(value[name] ?? null, property)]),
  );
}

/**
 * The real service cannot return an answer that violates the schema. To test a malformed answer, use `prose`.
 */
export function strictAnswer(answer, schema) {
  const whole = filled(answer, schema);
  const ajv = new Ajv({ strict: false });
  if (!ajv.validate(schema, whole)) throw new Error(`The answer misses the schema: ${ajv.errorsText()}`);
  return whole;
}

/** Each call is JavaScript for Codex's `exec` tool, which by itself would not wait for a slow command. */
function callsOf(plan) {
  const shell = (cmd) => `
    let ran = await tools.exec_command(${JSON.stringify({ cmd })});
    let output = ran.output;
    while (ran.session_id) output += (ran = await tools.write_stdin({ session_id: ran.session_id })).output;
    text({ exit_code: ran.exit_code, output });`;
  const write = ([file, content]) => {
    const lines = content === '' ? [] : content.replace(/\n$/, '').split('\n');
    const patch = [
      '*** Begin Patch',
      `*** Add File: ${file}`,
      ...lines.map((line) => `+${line}`),
      '*** End Patch',
    ];
    return `text(await tools.apply_patch(${JSON.stringify(patch.join('\n'))}));`;
  };
  return [
    ...(plan.read ?? []).map((file) => shell(`cat '${file}'`)),
    ...Object.entries(plan.write ?? {}).map(write),
    ...(plan.run ?? []).map(shell),
  ].map((source) => `// @exec: {"yield_time_ms": 600000}\n${source}`);
}

function reply(response, turn, plan) {
  const done = turn.toolResults.length;
  const input = callsOf(plan)[done];
  if (input)
    return send(response, { type: 'custom_tool_call', call_id: turn.idPrefix + done, name: 'exec', input });
  if (plan.status || plan.usageLimitUntil) return refuse(response, plan);
  const format = turn.body.text?.format;
  const answer = plan.answer && format?.strict ? strictAnswer(plan.answer, format.schema) : plan.answer;
  const content = [{ type: 'output_text', text: answer ? JSON.stringify(answer) : (plan.prose ?? 'Done.') }];
  return send(response, { type: 'message', id: `msg_${randomUUID()}`, role: 'assistant', content });
}

/** A plan may also give the service's `code` for the error, such as `insufficient_quota`. */
function refuse(response, { status = 429, code, message, retryAfterSeconds, usageLimitUntil }) {
  const [usualCode, usual] = errorsByStatus[status] ?? errorsByStatus[500];
  const error = usageLimitUntil
    ? { type: 'usage_limit_reached', plan_type: 'plus', resets_at: Math.floor(usageLimitUntil / 1000) }
    : { type: code ?? usualCode, code: code ?? usualCode, message: message ?? usual };
  if (retryAfterSeconds) response.setHeader('retry-after', retryAfterSeconds);
  response.writeHead(status, { 'content-type': 'application/json' });
  response.end(JSON.stringify({ error }));
}

function send(response, item) {
  const id = `resp_${randomUUID()}`;
  const usage = {
    input_tokens: tokensPerReply.input,
    input_tokens_details: { cached_tokens: 30 },
    output_tokens: tokensPerReply.output,
    output_tokens_details: { reasoning_tokens: 5 },
    total_tokens: tokensPerReply.input + tokensPerReply.output,
  };
  const events = [
    { type: 'response.created', response: { id } },
    { type: 'response.output_item.done', output_index: 0, item },
    { type: 'response.completed', response: { id, usage } },
  ];
  response.writeHead(200, { 'content-type': 'text/event-stream' });
  response.end(events.map((event) => `event: ${event.type}\ndata: ${JSON.stringify(event)}\n\n`).join(''));
}
