// Damages real input at random, and checks that none of tflo's parsers crashes or breaks its invariant.
// TFLO_TEST_RUNS sets the number of tries.
import fc from 'fast-check';
import { seed } from '../helpers/seed.js';
import { parsers, tokens } from './fuzzed.js';

const options = {
  seed,
  numRuns: Number(process.env.TFLO_TEST_RUNS ?? 300),
};
const noise = fc.string({ unit: fc.constantFrom(...tokens), maxLength: 6 });
const edit = fc.record({
  at: fc.noBias(fc.nat(100_000)),
  cut: fc.oneof(fc.nat(3), fc.nat(40), fc.nat(4000)),
  insert: noise,
});

function edited(text, { at, cut, insert }) {
  const start = at % (text.length + 1);
  return text.slice(0, start) + insert + text.slice(start + cut);
}

describe('a damaged sample', () => {
  for (const [name, { samples, check }] of Object.entries(parsers)) {
    const damaged = fc
      .tuple(fc.constantFrom(...samples), fc.array(edit, { maxLength: 4 }))
      .map(([sample, edits]) => edits.reduce(edited, sample));
    it(name, () =>
      fc.assert(
        fc.property(damaged, (text) => void check(text)),
        options,
      ),
    );
  }
});
