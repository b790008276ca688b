import assert from 'node:assert/strict';
import { answer, makeTask } from '../../contracts/agent.js';
import { acpSuite } from '../../helpers/acp-suite.js';
import { git } from '../../helpers/scratch.js';

describe('OpenCode', () => {
  const start = acpSuite('opencode', {
    can: { dollarsOnly: true, noStatus: true, usageSoFar: true, commands: true, edits: true },
    model: ['scripted/other', 'other'],
  });

  it('keeps the user’s own denials, and tflo’s where the person allows', async () => {
    const permission = { bash: { '*': 'allow', 'git *': 'allow', 'touch *': 'deny' } };
    const plan = { run: ['touch made', 'git push; cp total.js pushed', 'git --version > allowed'], answer };
    const { agent } = await start(plan, { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission }) } });
    const task = makeTask();
    assert.deepEqual((await agent.run(task)).answer, answer);
    assert.equal(git(task.cwd, 'status', '--short'), '?? allowed');
  });

  it('reports a service that cannot be reached as network', async () => {
    const { agent, model } = await start({});
    await model.close();
    const { failure } = await agent.run(makeTask());
    assert.equal(failure.kind, 'network', failure.cause);
  });
});
