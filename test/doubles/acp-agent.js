// A small ACP agent, written without the SDK. It follows FOLDER/plan.json, a plan as in model.js,
// and appends each message that it gets to FOLDER/heard. Like OpenCode, it ends its turn at a refusal.
//
// A plan may also have `replies` (a result or an `error` for each method), `session` (more fields for a new
// one), `calls` (tool calls to ask about), `options` (the kinds to offer), `updates`, `flood` and `exit`.
import { spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';

const folder = process.argv[2];
const plan = JSON.parse(readFileSync(path.join(folder, 'plan.json'), 'utf8'));
const sessionId = 'session-1';
const waiting = new Map();
let turns = 0;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const emit = (update) => send({ method: 'session/update', params: { sessionId, update } });
const say = (text) => emit({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });

function write(file, content) {
  mkdirSync(path.dirname(file), { recursive: true });
  writeFileSync(file, content);
}

function run(command) {
  const { status, stdout, stderr } = spawnSync(command, { shell: 'bash', encoding: 'utf8' });
  const content = [{ type: 'content', content: { type: 'text', text: stdout + stderr } }];
  return { content, status: status === 0 ? 'completed' : 'failed' };
}

const deeds = [
  ...Object.entries(plan.write ?? {}).map(([file, content]) => ({
    call: { kind: 'edit', locations: [{ path: path.resolve(file) }] },
    act: () => write(file, content),
  })),
  ...(plan.run ?? []).map((command) => ({
    call: { kind: 'execute', rawInput: { command } },
    act: () => run(command),
  })),
  ...(plan.calls ?? []).map((call) => ({ call, act() {} })),
];

async function attempt({ call, act }) {
  const id = `call-${deeds.length}`;
  const toolCall = { toolCallId: id, title: 'A tool', ...call };
  const kinds = plan.options ?? ['allow_always', 'reject_always', 'reject_once', 'allow_once'];
  const options = kinds.map((kind, index) => ({ optionId: `option-${index}`, name: 'An option', kind }));
  emit({ sessionUpdate: 'tool_call', status: 'pending', ...toolCall });
  send({ id, method: 'session/request_permission', params: { sessionId, toolCall, options } });
  const { result } = await new Promise((resolve) => waiting.set(id, resolve));
  const chosen = options.find(({ optionId }) => optionId === result?.outcome.optionId)?.kind;
  if (chosen?.endsWith('always')) throw new Error('The client chose an option that persists.');
  const ending = chosen === 'allow_once' ? { status: 'completed', ...act() } : { status: 'failed' };
  emit({ sessionUpdate: 'tool_call_update', toolCallId: id, ...ending });
  return chosen === 'allow_once';
}

async function prompt() {
  const ended = { stopReason: 'end_turn', usage: { totalTokens: 120 * ++turns } };
  while (deeds.length > 0) if (!(await attempt(deeds.shift()))) return ended;
  if (plan.stalls) return new Promise(() => {});
  for (const update of plan.updates ?? []) emit(update);
  for (let count = 0; count < (plan.flood ?? 0); count++) {
    emit({ sessionUpdate: 'tool_call', toolCallId: `open-${count}`, title: 'x'.repeat(100_000) });
    if (!say('x'.repeat(100_000))) await once(process.stdout, 'drain');
  }
  if (plan.exit) {
    console.error('Out of memory');
    process.exit(plan.exit);
  }
  if (plan.status) return { error: { code: -32603, message: `API Error: ${plan.status}` } };
  if (plan.usageLimitUntil) say(`You've hit your usage limit. Try again at ${plan.usageLimitUntil}`);
  else
    for (const chunk of (plan.prose ?? JSON.stringify(plan.answer ?? {})).match(/[^]{1,500}/g) ?? [])
      say(chunk);
  emit({ sessionUpdate: 'usage_update', used: 9, size: 99, cost: { amount: 0.01, currency: 'USD' } });
  return ended;
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentInfo: { name: 'double', version: '1.2.3' } }),
  'session/new': () =>
    plan.login === 'none'
      ? { error: { code: -32000, message: 'Authentication required' } }
      : { sessionId, ...plan.session },
  'session/prompt': prompt,
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  appendFileSync(path.join(folder, 'heard'), `${line}\n`);
  const { id, method, ...rest } = JSON.parse(line);
  if (!method) return waiting.get(id)(rest);
  const unknown = { error: { code: -32601, message: 'Method not found' } };
  const result = plan.replies?.[method] ?? (await methods[method]?.()) ?? unknown;
  send(result.error ? { id, error: result.error } : { id, result });
});
