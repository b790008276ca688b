import assert from 'node:assert/strict';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { createCommandAgent } from '../../../src/integrations/agents/command.ts';
import { agentContract, makeTask } from '../../contracts/agent.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { bareEnvironment, projectRoot, scratchFolder, writeFiles } from '../../helpers/scratch.js';

function agentFor(command, env, { sandbox, ...options } = {}) {
  return createCommandAgent({ ...agentOptions(bareEnvironment(env), { sandbox }), command, ...options });
}

function start(plan, { env, login, folder = scratchFolder('agent'), command } = {}) {
  const program = path.join(folder, 'agent.mjs');
  const script = new URL('planned-command.js', import.meta.url);
  writeFileSync(program, `#!/usr/bin/env node\nimport ${JSON.stringify(script)};\n`, { mode: 0o755 });
  writeFiles(folder, { 'plan.json': JSON.stringify({ ...plan, login }) });
  const promptFile = path.join(folder, 'prompt');
  return {
    agent: agentFor(command ?? [program, folder], env, {
      sandbox: {
        agent: { read: [import.meta.dirname, path.join(projectRoot, 'package.json')], write: [folder] },
      },
    }),
    prompts: () => (existsSync(promptFile) ? [readFileSync(promptFile, 'utf8')] : []),
  };
}

describe('a command agent', () => {
  agentContract({ start, can: {} });

  async function run(script, changes, options) {
    const task = makeTask({ cwd: scratchFolder(), ...changes });
    return { ...(await agentFor(['sh', '-c', script], {}, options).run(task)), task };
  }

  for (const [name, script, kind, cause] of [
    ['a non-zero exit after an answer', `echo '{"status":"done"}'; exit 3`, 'crashed', /exit code 3/],
    [
      'a crash that mentions a 401',
      'echo "AssertionError: expected 401 Unauthorized" >&2; exit 1',
      'crashed',
      /expected 401/,
    ],
    [
      'an error given as JSON',
      `echo '{"result":"Not logged in · Please run /login"}'; exit 1`,
      'login',
      /not logged in/,
    ],
    ['a usage limit with exit 0', 'echo "Weekly limit reached · resets 8pm"', 'limit', /usage limit/],
  ]) {
    it(`reports ${name} as ${kind}`, async () => {
      const { failure } = await run(script);
      assert.equal(failure.kind, kind);
      assert.match(failure.cause, cause);
    });
  }

  it('does not mistake prose for an error when the exit code is 0', async () => {
    const { failure, text } = await run('echo "Rate limit exceeded."');
    assert.deepEqual([failure, text], [undefined, 'Rate limit exceeded.']);
  });

  it('looks for the answer on standard output alone', async () => {
    assert.deepEqual((await run(`echo '{"a":1}'; echo '{"b":2}' >&2`)).answer, { a: 1 });
  });

  for (const [reported, usage] of [
    [undefined, {}],
    [{ tokens: 5 }, { tokens: 5 }],
    [{ tokens: -5, usd: 0 }, { usd: 0 }],
    ['plenty', {}],
  ]) {
    it(`reads the usage ${JSON.stringify(reported)}, even of a run that failed`, async () => {
      assert.deepEqual((await run(`echo '${JSON.stringify({ usage: reported })}'; exit 1`)).usage, usage);
    });
  }

  it('finds the answer after a flood, and reports a bounded part of it as plain activity', async () => {
    const { answer, text, task } = await run(
      String.raw`node -e 'console.log("\x1b[31mnoise {\x1b[0m\n".repeat(200000) + JSON.stringify({ a: 1 }))'`,
    );
    assert.deepEqual(answer, { a: 1 });
    assert.ok(text.length <= 16_000);
    assert.deepEqual(task.activity, Array(2000).fill('noise {'));
  });

  it('says what ran, its exit code and the end of its output, when it fails', async () => {
    const cwd = scratchFolder();
    writeFiles(cwd, { long: `${'noise\n'.repeat(999)}\x1b[31mNo disk\n` });
    const { ran } = await run('cat long; exit 3', { cwd });
    assert.deepEqual([ran.command, ran.exitCode], ['sh -c "cat long; exit 3"', 3]);
    assert.deepEqual([ran.output.length, ran.output.slice(-13)], [1500, 'noise\nNo disk']);
    assert.equal((await run('echo {}')).ran, undefined);
  });

  it('reports a death by signal, which the sandbox turns into an exit code', async () => {
    const { failure, ran } = await run('kill -9 $$', {}, { sandbox: false });
    assert.deepEqual([failure.kind, ran], ['crashed', { command: 'sh -c "kill -9 $$"', output: '' }]);
    assert.match(failure.cause, /ended by a signal\. It gave no reason/);
    assert.match((await run('kill -9 $$')).failure.cause, /exit code 137/);
  });

  it('can browse only if the settings say so', () => {
    assert.deepEqual(
      [agentFor(['sh']).canBrowse, agentFor(['sh'], {}, { web: true }).canBrowse],
      [false, true],
    );
  });

  for (const [name, changes, expected] of [
    [
      'what the task allows',
      { tier: 'deep', web: true, allow: ['npm test', 'a "b"'], scratch: '/my notes' },
      ['deep', 'large', '1', '1', '["git push","gh"]', '["npm test","a \\"b\\""]', '/my notes'],
    ],
    ['of an empty allow list', { allow: [] }, ['standard', null, '1', '0', '["git push","gh"]', '[]', null]],
    [
      'nothing of an outer tflo’s task',
      { writes: false, deny: [] },
      ['standard', null, '0', '0', '[]', null, null],
    ],
  ]) {
    it(`is told ${name}`, async () => {
      const names = 'TIER MODEL WRITES WEB DENY ALLOW SCRATCH'.split(' ').map((each) => `TFLO_${each}`);
      const outer = Object.fromEntries(names.map((each) => [each, 'outer']));
      const agent = agentFor(['node', '-p', 'JSON.stringify(process.env)'], outer, {
        models: { deep: 'large' },
      });
      const { answer } = await agent.run(makeTask({ cwd: scratchFolder(), ...changes }));
      assert.deepEqual(
        names.map((each) => answer[each] ?? null),
        expected,
      );
    });
  }

  it('is stopped at its time limit', async () => {
    const { failure } = await run('while :; do echo busy; sleep 0.05; done', { timeoutMs: 200 });
    assert.equal(failure.kind, 'crashed');
    assert.match(failure.cause, /time limit of 0\.2 seconds/);
  });
});
