// The scripted agent as an ACP agent that keeps conversations: `node acp-conversations.js FOLDER [forgetful]`. It follows
// the rules of agent-script.js, and keeps each session's prompts in FOLDER/sessions. A forgetful one cannot load them.
//
// Each call that it records also has `session`, `history` (the earlier prompts), `model` and `mode`. A rule may have
// `error`, which fails the prompt with that message. With `holds`, it works until it is cancelled.
import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';
import { findRule, followRule, recordCall } from './agent-script.js';

const [folder, mood] = process.argv.slice(2);
const usdPerPrompt = 0.25;
const fileOf = (id) => path.join(folder, 'sessions', id);
let session;
let onCancel;

const send = (message) => process.stdout.write(`${JSON.stringify({ jsonrpc: '2.0', ...message })}\n`);
const emit = (update) => send({ method: 'session/update', params: { sessionId: session.id, update } });
const say = (text) => emit({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const modes = () => ({ currentModeId: session.mode, availableModes: [{ id: 'work' }, { id: 'plan' }] });
const reportCost = () =>
  emit({
    sessionUpdate: 'usage_update',
    cost: { amount: session.prompts.length * usdPerPrompt, currency: 'USD' },
  });

async function prompt({ prompt: [{ text }] }) {
  const { env } = process;
  const { call, rule } = findRule(folder, env);
  const { id, prompts: history, model, mode } = session;
  const details = { ...call, prompt: text, cwd: process.cwd(), session: id, history, model, mode };
  recordCall(folder, details);
  if (rule.error) throw new Error(rule.error);
  session.prompts = [...history, text];
  reportCost();
  if (rule.holds) {
    emit({ sessionUpdate: 'tool_call', toolCallId: 'held', title: 'Thinking' });
    await new Promise((resolve) => (onCancel = resolve));
    return { stopReason: 'cancelled' };
  }
  say(followRule(rule, { ...details, env }).text);
  return { stopReason: 'end_turn' };
}

const methods = {
  initialize: () => ({ protocolVersion: 1, agentCapabilities: { loadSession: mood !== 'forgetful' } }),
  'session/new'() {
    session = { id: randomUUID(), prompts: [], mode: 'work' };
    return { sessionId: session.id, modes: modes() };
  },
  'session/load'({ sessionId }) {
    if (!existsSync(fileOf(sessionId))) throw new Error('There is no such session.');
    session = JSON.parse(readFileSync(fileOf(sessionId), 'utf8'));
    say('Replayed: {"status":"impossible","summary":"This is an old answer."}');
    emit({ sessionUpdate: 'tool_call', toolCallId: 'old', title: 'Replayed call', status: 'completed' });
    reportCost();
    return { modes: modes() };
  },
  'session/set_model': ({ modelId }) => void (session.model = modelId),
  'session/set_mode': ({ modeId }) => void (session.mode = modeId),
  'session/prompt': prompt,
};

createInterface({ input: process.stdin }).on('line', async (line) => {
  const { id, method, params } = JSON.parse(line);
  if (method === 'session/cancel') return onCancel?.();
  try {
    const result = (await methods[method](params)) ?? {};
    mkdirSync(fileOf(''), { recursive: true });
    if (session) writeFileSync(fileOf(session.id), JSON.stringify(session));
    send({ id, result });
  } catch (error) {
    send({ id, error: { code: -32603, message: error.message } });
  }
});
