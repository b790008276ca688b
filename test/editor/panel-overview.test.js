import assert from 'node:assert/strict';
import { overview as overviewSchema } from '../../src/api/views/panel-messages.ts';
import { panelOverview, roughDuration } from '../../src/editor/panel/overview.ts';
import { formatDollars } from '../../src/model/budget.ts';

const folder = { path: '/shop', name: 'shop', tickets: [{ id: '1' }] };

function shown(...changes) {
  const usual = {
    title: 'Sums',
    ending: 'open',
    attempts: 1,
    ms: 60_000,
    isFinished: true,
    lacksCost: false,
  };
  const tickets = changes.map((each, index) => ({ ...usual, id: `${index + 1}`, ...each }));
  return overviewSchema.parse(panelOverview(folder, { tickets, hasOlder: false, unreadable: 0 }));
}

describe("the panel's overview", () => {
  it('counts neither a draft nor a closed pull request as delivered', () => {
    const { figures, attempts, rows } = shown(
      { ending: 'merged', ms: 10_000 },
      { ending: 'branch', attempts: 7, ms: 20_000 },
      { ending: 'draft', ms: 40_000 },
      { ending: 'closed', ms: 530_000 },
    );
    assert.deepEqual(
      figures.slice(0, 3).map(({ value, note }) => `${value}, ${note}`),
      ['50%, 2 of 4', '25%, 1 of 4', '30 s, 10 min in all'],
    );
    assert.deepEqual(
      attempts.map(({ count }) => count),
      [3, 0, 0, 1],
    );
    assert.deepEqual(
      rows.map(({ isRecent }) => isRecent),
      [true, false, false, false],
    );
  });

  const costs = [
    [[{}, {}], 'Unknown'],
    [[{ usd: 1 }, { usd: 0.5 }], '$1.50'],
    [[{ usd: 1 }, {}], '≥ $1.00'],
    [[{ usd: 1, lacksCost: true }], '≥ $1.00'],
    [[{ usd: 1 }, { usd: 2, ending: 'comment', isFinished: false }], '$3.00'],
    [[{ usd: 1 }, { ending: 'unfinished', isFinished: false }], '$1.00'],
    [[{ usd: 1 }, { ending: 'escalated', isFinished: false, lacksCost: true }], '≥ $1.00'],
    [[{ usd: 1, ending: 'escalated', isFinished: false }], '$1.00'],
  ];
  for (const [tickets, total] of costs) {
    it(`sums the cost of ${JSON.stringify(tickets)} as ${total}`, () => {
      assert.equal(shown(...tickets).figures.at(-1).value, total);
    });
  }

  it('formats amounts briefly, and never a small one as zero', () => {
    assert.deepEqual(
      [formatDollars(0.001), ...[300, 99_000, 100_000, 3_599_000].map(roughDuration)],
      ['<$0.01', '<1 s', '99 s', '2 min', '1 h 0 min'],
    );
  });
});
