import assert from 'node:assert/strict';
import { keepPeoplesEdits } from '../../src/effects/pull-request/edits.ts';

const text = (summary, commit, { top = '', afterSummary = '', box = ' ', end = '' } = {}) =>
  `${top}## Summary\n\n${summary}${afterSummary}\n\n## Checklist\n\n- [${box}] I tried it\n\n## Proof\n\nProven on ${commit}.\n\n## Risk\n\nNone.${end}`;
const written = text('Rounds up.', 'aaa');
const fresh = text('Rounds down.', 'bbb');

describe("a pull request's description after a rework", () => {
  const additions = {
    nothing: {},
    'a note at the top': { top: 'Deploy on Monday.\n\n' },
    "a bot's summary at the end": { end: '\n\n<!-- bot -->\n## Summary by a bot\n\n- One thing' },
    'a line right below one that tflo rewrites': { afterSummary: '\n![shot](https://example.com/a.png)' },
    'a tick in the template': { box: 'x' },
  };
  for (const [name, added] of Object.entries(additions)) {
    it(`keeps ${name}, and is the same when it is merged twice`, () => {
      const current = text('Rounds up.', 'aaa', added).replaceAll('\n', '\r\n');
      const merged = keepPeoplesEdits({ written, current, fresh });
      assert.equal(merged, text('Rounds down.', 'bbb', added));
      assert.equal(keepPeoplesEdits({ written, current: merged, fresh }), merged);
    });
  }

  it("keeps words that were appended to a line of tflo's, without that line", () => {
    const current = text('Rounds up. Finance agreed.', 'aaa');
    assert.equal(keepPeoplesEdits({ written, current, fresh }), text('Rounds down.\nFinance agreed.', 'bbb'));
  });

  it('puts the whole new text below a description that a person replaced', () => {
    assert.equal(keepPeoplesEdits({ written, current: 'My own words.', fresh }), `My own words.\n\n${fresh}`);
  });

  it('folds the old description away if it is not known which words were whose', () => {
    const merged = keepPeoplesEdits({ written: undefined, current: written, fresh });
    assert.ok(merged.startsWith(`${fresh}\n\n<details>`) && merged.includes(written));
  });
});
