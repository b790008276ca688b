import assert from 'node:assert/strict';
import { answer, makeTask } from '../../contracts/agent.js';
import { acpSuite } from '../../helpers/acp-suite.js';
import { git, makeRepository } from '../../helpers/scratch.js';

describe('OpenCode', () => {
  const start = acpSuite('opencode', {
    can: { dollarsOnly: true, noStatus: true, usageSoFar: true, commands: true, edits: true },
    model: ['scripted/other', 'other'],
  });

  it('keeps the user’s own denials, and tflo’s where the person allows', async () => {
    const { dir, bare } = makeRepository();
    const permission = { bash: { '*': 'allow', 'git *': 'allow', 'touch *': 'deny' } };
    const plan = { run: ['touch made', 'git push origin main:pushed', 'git branch allowed'], answer };
    const { agent } = await start(plan, { env: { OPENCODE_CONFIG_CONTENT: JSON.stringify({ permission }) } });
    assert.deepEqual((await agent.run(makeTask({ cwd: dir }))).answer, answer);
    assert.deepEqual([git(dir, 'status', '--short'), git(bare, 'branch', '--list', 'pushed')], ['', '']);
    assert.match(git(dir, 'branch'), /allowed/);
  });

  it('reports a service that cannot be reached as network', async () => {
    const { agent, model } = await start({});
    await model.close();
    const { failure } = await agent.run(makeTask());
    assert.equal(failure.kind, 'network', failure.cause);
  });
});
