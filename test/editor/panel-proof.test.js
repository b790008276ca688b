import assert from 'node:assert/strict';
import { proof as proofSchema } from '../../src/api/views/panel-messages.ts';
import { panelProof, proofLinksTo } from '../../src/editor/panel/proof.ts';

const rule = (name, status, more) => ({ rule: name, status, summary: '', runs: [], findings: [], ...more });
const finding = (more) => ({ rule: 'checks', blocking: true, message: 'It fails.', ...more });

function shown(changes, phase = 'idle') {
  const lists = { rules: [], redToGreen: [], flaky: [], alreadyRed: [], pointers: [], exceptions: [] };
  const proof = { pass: false, commit: 'a'.repeat(40), base: 'b'.repeat(40), criteria: [], ...lists };
  return proofSchema.parse(panelProof({ ...proof, ...changes }, { gateRuns: [{ run: 2 }], phase }));
}

describe("the panel's proof", () => {
  it('leads with what failed, and keeps apart what ran, what was judged and what was not shown', () => {
    const { verdict, ran, judged, unshown } = shown({
      rules: [
        rule('secrets', 'passed'),
        rule('tests-kept', 'excepted'),
        rule('checks', 'failed'),
        rule('red-green', 'not-shown', { summary: 'Not reached' }),
        rule('base-tests', 'not-shown', { summary: 'No check covers it' }),
        rule('criteria', 'passed', { isJudged: true }),
        rule('review', 'not-shown', { summary: 'Not reached' }),
      ],
    });
    assert.deepEqual(
      [verdict, ...[ran, judged, unshown].map((rules) => rules.map(({ name }) => name))],
      [
        'Not passed: 1 rule failed',
        ['checks', 'tests-kept', 'secrets'],
        ['criteria'],
        ['red-green, review', 'base-tests'],
      ],
    );
  });

  it('says if the sandbox was off', () => {
    assert.match(shown({ isUnsandboxed: true }).about, /The sandbox was off/);
    assert.doesNotMatch(shown({}).about, /sandbox/);
  });

  it('names accepted exceptions in its verdict', () => {
    const exceptions = ['accepted', 'refused'].map((status, index) => ({
      ...{ number: index + 1, rule: 'tests-kept', reason: 'Obsolete.', by: 'developer', status },
    }));
    const proof = shown({ pass: true, exceptions });
    assert.deepEqual(
      [proof.verdict, ...proof.exceptions.map(({ status }) => status)],
      ['Passed, with 1 exception', 'excepted', 'failed'],
    );
  });

  it('says when the work has gone on since', () => {
    const about = 'Gate run 2, on commit aaaaaaaaaa against base bbbbbbbbbb.';
    assert.deepEqual(
      ['idle', 'implementing'].map((phase) => shown({}, phase).about),
      [about, `${about} The work has gone on since.`],
    );
  });

  it('lists blocking findings first, and says how many it leaves out', () => {
    const findings = [...Array(40).fill(finding({ blocking: false })), finding()];
    const listed = shown({ rules: [rule('checks', 'failed', { findings })] }).ran[0].findings;
    assert.deepEqual(
      [listed.length, listed[0].status, listed.at(-1).text],
      [31, 'failed', 'And 11 more, in proof.json'],
    );
  });

  const places = [
    [{ file: 'a.js', line: 3 }, { file: 'a.js', line: 3 }, true],
    [{ file: 'a.js', line: 3 }, { file: 'a.js', line: 4 }, false],
    [{ file: 'a.js', line: 3 }, { file: '../b.js', line: 3 }, false],
    [{ file: 'a.js', line: 1.5 }, { file: 'a.js' }, true],
    [{ file: 'a\u001b[0m.js' }, { file: 'a\u001b[0m.js' }, false],
  ];
  for (const [named, asked, isOpened] of places) {
    it(`${isOpened ? 'opens' : 'does not open'} ${JSON.stringify(asked)} for ${JSON.stringify(named)}`, () => {
      for (const status of ['failed', 'not-shown']) {
        const proof = shown({ rules: [rule('checks', status, { findings: [finding(named)] })] });
        assert.equal(proofLinksTo(proof, asked), isOpened);
      }
    });
  }
});
