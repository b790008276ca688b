import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { bodyForHead, withoutUnprovenWarning } from '../../src/effects/pull-request/outdated-proof.ts';

const [proven, second, third] = ['c', 'd', 'e'].map((digit) => digit.repeat(40));
const golden = readFileSync('test/playbooks/golden/pull-request.md', 'utf8');
const bodies = {
  'as tflo writes it': golden,
  'saved in a browser': golden.replaceAll('\n', '\r\n'),
  'from release 0.1.0': golden.replace('**Proof** of', 'tflo ran these itself on commit'),
  'without links': '## Proof\n\ntflo ran these itself on commit `cccccccccc`, in a clean worktree.',
};

describe('the notice that a head is not proven', () => {
  for (const [name, body] of Object.entries(bodies))
    it(`follows the head in a description ${name}`, () => {
      assert.equal(bodyForHead({ body, head: proven }), body);
      const marked = bodyForHead({ body, head: second });
      assert.match(
        marked,
        /Commit `d{10}` is not proven.*for commit `c{10}`.*\n\n(tflo ran these|\*\*Proof\*\* of)/,
      );
      assert.equal(bodyForHead({ body: marked, head: second }), marked);
      assert.equal(bodyForHead({ body: marked, head: third }), bodyForHead({ body, head: third }));
      assert.equal(bodyForHead({ body: marked, head: proven }), body);
    });

  it('keeps what a person wrote beside it, and their line endings', () => {
    const body = bodyForHead({ body: golden, head: second })
      .replace('lost since.', 'lost since. Only a typo.')
      .replaceAll('\n', '\r\n');
    assert.equal(bodyForHead({ body, head: second }), body);
    assert.equal(
      withoutUnprovenWarning(bodyForHead({ body, head: third })),
      golden.replace('**Proof**', 'Only a typo.\n\n**Proof**').replaceAll('\n', '\r\n'),
    );
  });

  it('leaves a description without a proof alone', () => {
    assert.equal(bodyForHead({ body: 'My own words.', head: second }), 'My own words.');
  });
});
