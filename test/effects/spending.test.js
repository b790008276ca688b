// A ticket's cost over several rounds.
import assert from 'node:assert/strict';
import { parseJournal } from '../../src/store/journal.ts';
import { spendingOf, unreportedFigures } from '../../src/model/budget.ts';
import { claim, resultsOf, run, send, sampleRun } from '../helpers/state-machine.js';

const pull = { number: 1, url: 'https://example.com/1', draft: false };
const onPull = (kind) => ({
  rework: { kind, pull, branch: 'b', head: 'h', start: 'h', count: 1, handled: [], hasOthersCommits: false },
});
const changesFor = { claim: {}, rework: onPull('rework'), restack: onPull('restack') };

/** Runs rounds in which each agent spends 10 tokens, $1 and a second. Gives the journal and the number of agent runs. */
function journalOf(rounds) {
  const entries = [];
  let runs = 0;
  for (const round of rounds) {
    const [kind, ending] = round.split(' ');
    const last = entries.at(-1);
    const start = last ? send(last, { type: 'claim', work: { ...sampleRun, ...changesFor[kind] } }) : claim();
    const usage = ending === 'unpriced' ? { tokens: 10 } : { tokens: 10, usd: 1 };
    const choose = (effect) => {
      if (effect.kind === 'commit' && ending === 'aborted') return { type: 'abort' };
      if (effect.kind !== 'run-step') return undefined;
      runs++;
      return { ...resultsOf(effect)[0], spent: { durationMs: 1000, usage }, activeMs: 1000 };
    };
    entries.push(...run(start, choose));
  }
  return { entries, runs };
}

describe("a ticket's cost", () => {
  const histories = [
    ['claim', 'rework', 'rework'],
    ['claim', 'restack', 'rework'],
    ['claim aborted', 'claim aborted', 'claim'],
    ['claim aborted', 'claim', 'rework aborted', 'restack', 'claim', 'rework'],
  ];
  for (const rounds of histories) {
    it(`counts each agent run once after: ${rounds.join(', ')}`, () => {
      const { entries, runs } = journalOf(rounds);
      const expected = { tokens: 10 * runs, usd: runs, ms: 1000 * runs };
      assert.ok(runs >= rounds.length);
      assert.deepEqual(spendingOf(entries.at(-1).state), expected);

      const older = entries.map((entry) => ({
        ...entry,
        state: { ...entry.state, earlierClaims: undefined },
      }));
      const read = parseJournal(
        Buffer.from(older.map((entry) => JSON.stringify(entry)).join('\n')),
        'journal',
      );
      assert.deepEqual(spendingOf(read.entries.at(-1).state), expected);
    });
  }

  it('stays a lower bound if an agent of an earlier claim reported no dollars', () => {
    const { entries } = journalOf(['claim unpriced', 'claim', 'rework']);
    assert.deepEqual(unreportedFigures(entries.at(-1).state), ['usd']);
  });
});
