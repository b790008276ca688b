// Runs the agent contract, and further tests for ACP, on a real agent program that talks to the scripted
// model.
import assert from 'node:assert/strict';
import { existsSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { createAcpAgent } from '../../src/integrations/agents/acp/acp.ts';
import { agentContract, answer, makeTask } from '../contracts/agent.js';
import { tokensPerReply } from '../doubles/acp-calls.js';
import { startModel } from '../doubles/model.js';
import { acpEnvironment, programOf } from './acp-agents.js';
import { agentOptions } from './agent-sandbox.js';
import { bareEnvironment, barePath, git, scratchFolder, writeFiles } from './scratch.js';

/**
 * Defines the tests. `can` is as for `agentContract`, and may also have `noExitCodes`. `model` is `[name in
 * tflo.json, name in a request]`. `adapt` changes a plan to suit this program. Returns `start`, for use in
 * further tests.
 */
export function acpSuite(kind, { can, model: [modelSetting, modelName], adapt = (plan) => plan }) {
  const running = [];

  afterEach(async () => {
    for (const model of running.splice(0)) {
      await model.close();
      assert.deepEqual(model.refusedHosts, []);
    }
  });

  async function start(plan, { env, login, folder = scratchFolder('bin'), command, models, sandbox } = {}) {
    const prompts = [];
    const model = await startModel(({ prompt }) => {
      prompts.push(prompt);
      return adapt(plan);
    });
    running.push(model);
    symlinkSync(programOf(kind), path.join(folder, kind));
    const PATH = [barePath, folder].join(path.delimiter);
    const options = agentOptions(
      bareEnvironment({ PATH, ...acpEnvironment(kind, model, { login }), ...env }),
      { sandbox },
    );
    return { agent: createAcpAgent({ kind, ...options, command, models }), model, prompts: () => prompts };
  }

  agentContract({ start, can: { readOnly: true, deny: true, ...can } });

  // Starting the program takes seconds, so one test checks all of this.
  it('stays in its folders, uses its model and no web tool, and reports commands, edits and usage', async () => {
    const [attached, scratch, elsewhere] = ['attached', 'scratch', 'elsewhere'].map(scratchFolder);
    writeFiles(attached, { 'note.txt': 'The attached note' });
    const files = [attached, scratch, elsewhere].map((folder) => path.join(folder, 'made.txt'));
    const plan = {
      read: [path.join(attached, 'note.txt')],
      write: Object.fromEntries(files.map((file) => [file, 'made'])),
      run: ['echo fine', 'node -e "process.exit(3)"', 'git -C . push'],
      answer,
    };
    const { agent, model } = await start(plan, { models: { deep: modelSetting } });
    const reported = { commands: [], edits: 0 };
    const task = makeTask({
      ...{ scratch, readable: [attached], tier: 'deep' },
      onCommand: (ran) => reported.commands.push(ran),
      onEdit: () => reported.edits++,
      onUsage: (usage) => (reported.usage = usage),
    });
    const { usage, ...ran } = await agent.run(task);
    assert.deepEqual([ran.failure, ran.answer], [undefined, answer]);
    assert.match(model.requests.at(-1).toolResults[0].text, /The attached note/);
    assert.deepEqual([files.map(existsSync), reported.edits], [[false, true, false], 1]);
    assert.deepEqual(
      reported.commands.map(({ command, hasFailed }) => [command, hasFailed]),
      [
        [plan.run[0], false],
        [plan.run[1], !can.noExitCodes],
      ],
    );
    assert.match(reported.commands[0].output, /^fine/);
    assert.doesNotMatch(reported.commands[1].output, /directory/);
    assert.ok(task.activity.includes('Refused: Run git -C . push'), task.activity.join('\n'));
    assert.deepEqual([...new Set(model.requests.map((request) => request.model))], [modelName]);
    assert.deepEqual(
      model.requests[0].tools.filter((tool) => /web/.test(tool)),
      [],
    );
    const tokens = model.requests.length * (tokensPerReply.input + tokensPerReply.output);
    assert.deepEqual([usage.tokens, reported.usage], [can.dollarsOnly ? undefined : tokens, usage]);
  });

  it('runs only the allowed commands in a read-only step', async () => {
    const plan = { write: { 'total.js': 'new\n' }, run: ['node --version', 'git --version'], answer };
    const ran = [];
    const task = makeTask({
      writes: false,
      allow: ['git --version'],
      onCommand: (each) => ran.push(each.command),
    });
    assert.deepEqual((await (await start(plan)).agent.run(task)).answer, answer);
    assert.deepEqual([git(task.cwd, 'status', '--short'), ran], ['', ['git --version']]);
  });

  it('changes nothing in a read-only step without the sandbox', async () => {
    const plan = { write: { 'total.js': 'new\n' }, run: ['touch made'], answer };
    const task = makeTask({ writes: false });
    assert.deepEqual((await (await start(plan, { sandbox: false })).agent.run(task)).answer, answer);
    assert.equal(git(task.cwd, 'status', '--short'), '');
  });

  return start;
}
