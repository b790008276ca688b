import assert from 'node:assert/strict';
import { makeTask } from '../../contracts/agent.js';
import { acpSuite } from '../../helpers/acp-suite.js';

describe('Copilot CLI', () => {
  const start = acpSuite('copilot', {
    can: { checkLogin: true, tokensOnly: true, usageSoFar: true, commands: true, edits: true },
    model: ['my-own-model', 'my-own-model'],
    // Left to itself, it would retry a 429 for a minute.
    adapt: (plan) => ({ retryAfterSeconds: 1, ...plan }),
  });

  it('reports a service that cannot be reached as network', async () => {
    const { agent, model } = await start({});
    await model.close();
    const { failure } = await agent.run(makeTask());
    assert.equal(failure.kind, 'network', failure.cause);
  });
});
