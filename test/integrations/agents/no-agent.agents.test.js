// Here, and not in `npm test`, as it takes a minute.
import assert from 'node:assert/strict';
import { createAcpAgent } from '../../../src/integrations/agents/acp/acp.ts';
import { setUp } from './process-fixture.js';

describe('a program that talks, but never in the Agent Client Protocol', () => {
  it('fails its check after a minute, in its own words', async () => {
    const command = ['sh', '-c', 'while :; do echo Waiting; sleep 5; done'];
    const { kind, cause } = await createAcpAgent({
      kind: 'acp',
      processes: setUp().processes,
      command,
    }).check();
    assert.equal(kind, 'crashed');
    assert.match(cause, /Agent Client Protocol\. It gave no answer in a minute\. It said: "Waiting/);
  });
});
