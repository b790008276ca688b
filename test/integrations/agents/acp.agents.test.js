import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createAcpAgent } from '../../../src/integrations/agents/acp/acp.ts';
import { agentContract, answer, makeTask } from '../../contracts/agent.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { bareEnvironment, projectRoot, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import { runNode } from './process-fixture.js';

function start(
  plan,
  { env, login, folder = scratchFolder('agent'), command, sandbox = true, ...options } = {},
) {
  const program = path.join(folder, 'agent.mjs');
  const script = new URL('../../doubles/acp-agent.js', import.meta.url);
  writeFileSync(program, `#!/usr/bin/env node\nimport ${JSON.stringify(script)};\n`, { mode: 0o755 });
  writeFiles(folder, { 'plan.json': JSON.stringify({ ...plan, login }), heard: '' });
  const openings = { read: [projectRoot, path.join(projectRoot, 'node_modules')], write: [folder] };
  const { processes, user } = agentOptions(bareEnvironment(env), { sandbox: sandbox && { agent: openings } });
  command ??= [program, folder];
  const heard = () =>
    readFileSync(path.join(folder, 'heard'), 'utf8').split('\n').filter(Boolean).map(JSON.parse);
  const sent = (pattern) =>
    heard().flatMap(({ method = '', params }) => (pattern.test(method) ? [params] : []));
  return {
    ...{ command, sent },
    agent: createAcpAgent({ kind: 'acp', processes, user, command, ...options }),
    prompts: () => sent(/prompt/).map(({ prompt }) => prompt[0].text),
  };
}

async function run(plan, changes, options) {
  const { agent, ...rest } = start(plan, options);
  const task = makeTask({ cwd: scratchFolder(), ...changes });
  return { ...(await agent.run(task)), ...rest, task };
}

const chunk = (text, type = 'message') => ({
  sessionUpdate: `agent_${type}_chunk`,
  content: { type: 'text', text },
});
const sessionId = 'session-1';

describe('an ACP agent', () => {
  agentContract({
    start,
    can: { readOnly: true, deny: true, checkLogin: true, commands: true, edits: true },
  });

  it('reports each edit, command and cost', async () => {
    const told = [];
    const emit = (what) => told.push(what ?? 'edit');
    const plan = { write: { 'a.txt': 'a' }, run: ['echo one; exit 1'], answer };
    const { task } = await run(plan, { onEdit: emit, onCommand: emit, onUsage: emit });
    const command = { command: 'echo one; exit 1', hasFailed: true, output: 'one' };
    assert.deepEqual(told, ['edit', command, { usd: 0.01 }, { usd: 0.01, tokens: 120 }]);
    assert.deepEqual(task.activity, ['Write a.txt', 'Run echo one; exit 1', 'Answer']);
  });

  it('is told why it was refused, and goes on', async () => {
    const ran = await run({ run: ['gh pr create', 'touch made'], answer });
    assert.match(ran.prompts()[1], /`gh` may not be run\. .* Go on/);
    assert.deepEqual([ran.answer, ran.usage.tokens], [answer, 240]);
    assert.ok(existsSync(path.join(ran.task.cwd, 'made')));
  });

  it('may not edit a file outside its folders that only an argument names', async () => {
    const ran = await run({ calls: [{ kind: 'edit', rawInput: { file_path: '../a.txt' } }], answer });
    assert.match(ran.prompts()[1], /Files may be changed only in/);
  });

  it('is not prompted to continue for ever', async () => {
    const ran = await run({ run: Array(30).fill('gh'), answer });
    assert.deepEqual([ran.failure, ran.answer, ran.prompts().length], [undefined, undefined, 20]);
  });

  it('is granted nothing where every option would persist', async () => {
    const ran = await run({ run: ['touch made'], options: ['allow_always', 'reject_always'], answer });
    assert.deepEqual([ran.answer, existsSync(path.join(ran.task.cwd, 'made'))], [answer, false]);
  });

  it('gets a reply to a request that is too large to read', async () => {
    const { text } = await run(
      { calls: [{ kind: 'edit', title: 'x'.repeat(3_000_000) }] },
      { silenceMs: 30_000 },
    );
    assert.equal(text, '');
  });

  it('keeps an answer that a further call and remark follow, and skips what it does not know', async () => {
    const updates = [
      chunk(JSON.stringify(answer)),
      chunk('{"a":"thought"}', 'thought'),
      { sessionUpdate: 'a_new_kind' },
      { sessionUpdate: 'tool_call', toolCallId: 'last', title: 'Tick off the list', status: 'completed' },
    ];
    assert.deepEqual((await run({ updates, prose: 'Bye.' })).answer, answer);
  });

  it('leaves out a zero, and a cost that is not in dollars', async () => {
    const cost = (amount, currency) => ({
      sessionUpdate: 'usage_update',
      used: 5,
      cost: { amount, currency },
    });
    assert.deepEqual((await run({ updates: [cost(0, 'USD'), cost(2, 'EUR')], status: 500 })).usage, {});
  });

  const select = (id, ...values) => ({
    id,
    category: id,
    options: [{ options: values.map((value) => ({ value })) }],
  });
  const replies = { 'session/set_config_option': {}, 'session/set_model': {}, 'session/set_mode': {} };
  const configOptions = [select('model', 'small', 'big'), select('mode', 'code', 'plan')];
  const modes = { availableModes: [{ id: 'auto' }, { id: 'read-only' }] };

  for (const [name, session, changes, settings] of [
    [
      'options',
      { configOptions },
      {},
      [
        { configId: 'model', value: 'big' },
        { configId: 'mode', value: 'plan' },
      ],
    ],
    ['older methods', { modes }, {}, [{ modelId: 'big' }, { modeId: 'read-only' }]],
    ['nothing, for an unmapped tier with allowed commands', { modes }, { tier: 'fast', allow: ['ls'] }, []],
  ]) {
    it(`has its model and read-only mode set through ${name}, without the sandbox`, async () => {
      const task = { tier: 'deep', writes: false, ...changes };
      const ran = await run({ session, replies, answer }, task, { models: { deep: 'big' }, sandbox: false });
      assert.deepEqual(
        ran.sent(/set_/),
        settings.map((each) => ({ sessionId, ...each })),
      );
    });
  }

  it('is not run on another model than the one that was set', async () => {
    const { failure, prompts } = await run(
      { session: { configOptions } },
      {},
      { models: { standard: 'huge' } },
    );
    assert.match(`${failure.cause} ${failure.fix}`, /model "huge".*It offers: small, big/);
    assert.deepEqual(prompts(), []);
  });

  const ending = (reply) => ({ replies: { 'session/prompt': reply } });
  const bare = { code: -32603, message: 'Internal error', data: { details: 'fetch failed' } };

  for (const [name, plan, kind, cause] of [
    ['a death in mid-turn', { exit: 7 }, 'crashed', /exit code 7\. It said: "Out of memory"/],
    ['an error whose reason is in its data', ending({ error: bare }), 'network', /fetch failed/],
    ['an error of its own', ending({ error: { code: -32603, message: 'No disk' } }), 'crashed', /No disk/],
    ['a turn that ran out', ending({ stopReason: 'max_tokens' }), 'crashed', /ran out of tokens/],
    ['a 401 as its last words', { prose: 'API Error: 401 {"type":"error"}' }, 'login', /401/],
    ['another version', { replies: { initialize: { protocolVersion: 2 } } }, 'crashed', /another version/],
  ]) {
    it(`reports ${name} as ${kind}`, async () => {
      const { failure, ran } = await run(plan);
      assert.equal(failure.kind, kind);
      assert.match(failure.cause, cause);
      assert.deepEqual([/agent\.mjs/.test(ran.command), ran.exitCode], [true, plan.exit]);
    });
  }

  it('is stopped at its time limit', async () => {
    const { failure } = await run({ run: ['sleep 100'] }, { timeoutMs: 2000 });
    assert.match(failure.cause, /time limit of 2 seconds/);
  });

  it('has failed if it answers only because its time limit killed its command', async () => {
    const env = { NODE_OPTIONS: "--import=data:text/javascript,process.on('SIGTERM',()=>{})" };
    const { failure } = await run({ run: ['sleep 100'] }, { timeoutMs: 2000 }, { env });
    assert.match(failure.cause, /time limit of 2 seconds/);
  });

  const request = '{"jsonrpc":"2.0","id":1,"method":"more"}';

  for (const [name, script, changes, cause] of [
    ['exits', 'echo "Usage: tool FILE" >&2; exit 2', {}, /exit code 2\. It said: "Usage: tool FILE"/],
    ['echoes', 'cat', {}, /does not know the `initialize` request/],
    [
      'waits for a person',
      'echo "Your name?"; sleep 100',
      { silenceMs: 1500 },
      /silence\. It said: "Your name\?"/,
    ],
    [
      'asks without end',
      `node -e 'console.log(\`${request}\\n\`.repeat(20_000))'; sleep 100`,
      {},
      /printed too much output/,
    ],
  ]) {
    it(`says that a program which ${name} is no ACP agent`, async () => {
      const { failure } = await run({}, changes, { command: ['sh', '-c', script] });
      assert.match(failure.cause, /did not answer in version 1 of the Agent Client Protocol/);
      assert.match(failure.cause, cause);
      assert.match(failure.fix, /--acp/);
    });
  }

  it('reads 160 MB of words and unfinished calls in a heap of 64 MB', async () => {
    const { command } = start({ flood: 800, answer });
    const code = `
      import { createAcpAgent } from './src/integrations/agents/acp/acp.ts';
      import { createProcesses } from './src/api/wiring/processes.ts';
      const { command, recordsDir, task } = JSON.parse(process.argv[1]);
      const agent = createAcpAgent({ kind: 'acp', command, processes: createProcesses({ env: process.env, recordsDir }) });
      const scope = { ...task.scope, signal: new AbortController().signal };
      console.log(JSON.stringify((await agent.run({ ...task, scope, onActivity() {} })).answer));`;
    const given = JSON.stringify({ command, recordsDir: scratchFolder('records'), task: makeTask() });
    const args = ['--max-old-space-size=64', '--import=tsx', '--input-type=module', '-e', code, given];
    assert.deepEqual(JSON.parse((await runNode(args, bareEnvironment())).stdout), answer);
  });

  it('can browse only if the settings say so, as every preset can', () => {
    const canBrowse = (options) => start({}, options).agent.canBrowse;
    assert.deepEqual([{}, { web: true }, { kind: 'gemini' }].map(canBrowse), [false, true, true]);
  });
});
