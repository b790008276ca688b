import assert from 'node:assert/strict';
import { makeTask } from '../../contracts/agent.js';
import { acpSuite } from '../../helpers/acp-suite.js';

describe('Gemini CLI', () => {
  const start = acpSuite('gemini', {
    can: { checkLogin: true, tokensOnly: true, noResetTime: true, noExitCodes: true },
    model: ['gemini-2.5-pro', 'gemini-2.5-pro'],
  });

  it('does not wait for a long rate limit, and says when it ends', async () => {
    const { agent, model } = await start(
      { status: 429, retryAfterSeconds: 200 },
      { models: { fast: 'gemini-2.5-pro' } },
    );
    const beforeMs = Date.now();
    const { failure } = await agent.run(makeTask({ tier: 'fast' }));
    assert.deepEqual([failure.kind, model.requests.length], ['limit', 1]);
    assert.ok(Date.parse(failure.retryAt) >= beforeMs + 200_000);
  });
});
