import assert from 'node:assert/strict';
import { createCommandAgent } from '../../../src/integrations/agents/command.ts';
import { answer, makeTask } from '../../contracts/agent.js';
import { agentOptions } from '../../helpers/agent-sandbox.js';
import { bareEnvironment } from '../../helpers/scratch.js';
import { runStep } from './real-agents.js';
import { runningCommandsTest, worktreeWithServer } from './running-commands.js';

describe('commands that run for long', () => {
  for (const kind of ['claude', 'codex', 'gemini']) runningCommandsTest(kind);

  // Claude Code moves a command to the background at this timeout.
  const prepare = ({ env }) => (env.BASH_DEFAULT_TIMEOUT_MS = '1000');
  // Longer than the test may take, so that only the answer can end the step.
  const limits = { timeoutMs: 280_000, silenceMs: 280_000 };

  for (const [how, ending] of [
    ['its answer', {}],
    ['an answer in prose', { answer: undefined, prose: JSON.stringify(answer) }],
    ['an error', { answer: undefined, status: 404 }],
  ]) {
    it(`Claude Code's step ends with ${how} while a server runs in the background`, async () => {
      const place = worktreeWithServer();
      const run = ['node server.cjs', 'until [ -s started ]; do sleep 0.1; done'];
      const ran = await runStep('claude', { run, ...ending }, { place, prepare, task: limits });
      if (ending.status) assert.match(ran.failure.cause, /selected model/);
      else assert.deepEqual([ran.failure, ran.answer], [undefined, answer]);
      place.assertServerHasGone();
    });
  }

  it('Claude Code may wait for a background command if it has not answered yet', async () => {
    const plan = { run: ['node -e "setTimeout(() => {}, 2500)"'], answer: undefined, prose: 'Waiting.' };
    const ran = await runStep('claude', plan, { prepare, task: limits });
    assert.match(JSON.stringify(ran.request.body.messages), /<status>completed/);
    assert.equal(ran.failure, undefined);
  });

  it('Claude Code is not left waiting after a request and a result that are too large to read', async () => {
    const plan = { write: { '.vscode/large.json': 'x'.repeat(2_200_000) } };
    assert.match((await runStep('claude', plan, { task: limits })).failure.cause, /too large for tflo/);
  });

  it('a command agent ends with its answer while its child keeps the pipes open', async () => {
    const { cwd, assertServerHasGone } = worktreeWithServer();
    const script = `node server.cjs & until [ -s started ]; do sleep 0.1; done; echo '${JSON.stringify(answer)}'`;
    const agent = createCommandAgent({ ...agentOptions(bareEnvironment()), command: ['sh', '-c', script] });
    assert.deepEqual((await agent.run(makeTask({ cwd, ...limits }))).answer, answer);
    assertServerHasGone();
  });
});
