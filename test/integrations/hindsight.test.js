import assert from 'node:assert/strict';
import { createHindsight } from '../../src/integrations/hindsight.ts';

describe('Hindsight', () => {
  function open() {
    const commands = [];
    async function run({ command }) {
      commands.push(command);
      return { ended: 'exited', exitCode: 0, stdout: '{"results":[]}' };
    }
    return { commands, bank: createHindsight({ processes: { runTrusted: run }, bank: 'shop', cwd: '.' }) };
  }

  it('reports a pause as a cancellation, not as its own failure', async () => {
    const processes = { runTrusted: async () => ({ ended: 'cancelled' }) };
    const bank = createHindsight({ processes, bank: 'shop', cwd: '.' });
    assert.equal((await bank.recall('sums')).kind, 'cancelled');
  });

  it('gets a query of at most 500 tokens, in any script', async () => {
    const { commands, bank } = open();
    for (const letter of ['a', '合', '🔥']) await bank.recall(letter.repeat(2000));
    assert.deepEqual(
      commands.map((command) => command[4]),
      ['a'.repeat(499), '合'.repeat(166), '🔥'.repeat(125)],
    );
  });
});
