import assert from 'node:assert/strict';
import { originsOf, skipsOldTest, wasMovedOut } from '../../src/gate/change/test-origins.ts';
import { applyExceptions, parseExceptions } from '../../src/gate/exceptions.ts';
import { relevantOutput } from '../../src/gate/relevant-output.ts';
import { createCutShortWatch } from '../../src/gate/results/phrases.ts';
import { judgeBaseTests } from '../../src/gate/rules/base-tests.ts';
import { judgeChanges } from '../../src/gate/rules/changes.ts';
import { judgeChecks } from '../../src/gate/rules/checks.ts';
import { findQuoteMistake } from '../../src/gate/rules/criteria.ts';
import { judgeRedGreen } from '../../src/gate/rules/red-green.ts';
import { judgeTestsKept } from '../../src/gate/rules/tests-kept.ts';
import { classifyGateFailure } from '../../src/gate/verdict.ts';

const statuses = { '+': 'passed', '-': 'failed', '~': 'skipped', '!': 'failed' };

/** `+a:one` passes in file a, `-` fails, `~` is skipped, and `!a:` does not load. */
function results(text, more) {
  const tests = text
    .split(' ')
    .filter(Boolean)
    .map((word) => {
      const [file, name] = word.slice(1).split(':');
      return { name, group: file, file, status: statuses[word[0]], isLoadFailure: word[0] === '!' };
    });
  const count = (status) => tests.filter((test) => test.status === status).length;
  return {
    source: 'junit',
    tests,
    namesAll: true,
    totals: { passed: count('passed'), failed: count('failed'), skipped: count('skipped') },
    ...more,
  };
}

const nothing = { source: 'exit-code', tests: [], namesAll: false };
const bare = (exitCode, more) => ({
  name: 'test',
  command: 'npm test',
  tree: 'commit',
  ended: 'exited',
  exitCode,
  durationMs: 1,
  output: '',
  tests: nothing,
  diagnostics: [],
  missedThreshold: false,
  faults: [],
  ...more,
});
const run = (text, more) => bare(/(^| )[-!]/.test(text) ? 1 : 0, { tests: results(text), ...more });
const lint = (...errors) =>
  bare(Number(errors.length > 0), {
    name: 'lint',
    diagnostics: errors.map((error) => ({
      file: error.split(':')[0],
      message: error.split(':')[1],
      severity: 'error',
    })),
  });
const checkResult = (first, repeat) => ({
  run: typeof first === 'string' ? run(first) : first,
  repeat: typeof repeat === 'string' ? run(repeat) : repeat,
});

/** The change edits `a`, where it adds the test "fresh", adds `n`, and renames `old` to `moved`. */
const origins = originsOf(
  [
    { path: 'a', before: "'one' 'two'", after: "'one' 'two' 'fresh'" },
    { path: 'n', after: "'brand'" },
  ],
  new Map([['old', 'moved']]),
);
const context = { ...origins, touchesTests: true, changesSupport: false };

function outcome({ findings, isNotShown }) {
  const blocking = findings.filter((finding) => finding.blocking);
  if (blocking.some(({ isUndecided }) => isUndecided)) return 'undecided';
  return blocking.length > 0 ? 'blocks' : isNotShown ? 'not shown' : 'passes';
}

function check(rule, judge, cases) {
  describe(`the rule ${rule}`, () => {
    for (const [name, expected, ...evidence] of cases)
      it(`${name}: ${expected}`, () => assert.equal(outcome(judge(...evidence)), expected));
  });
}

const file = { path: 'a.js', change: 'modified', added: 3, removed: 1 };
check('changes', judgeChanges, [
  ['an edit', 'passes', [file], []],
  ['an empty diff', 'blocks', [], []],
  ['a conflict marker', 'blocks', [file], [{ path: 'a.js', line: 4 }]],
]);

const many = (sign, count) =>
  Array.from({ length: count }, (_, index) => `${sign}b:t${sign}${index}`).join(' ');
const failingBase = '-b:x +b:y +b:z';
check('checks', (now, base) => judgeChecks([{ now, base }], context), [
  ['everything passing', 'passes', checkResult('+a:one')],
  ['a new failure', 'blocks', checkResult('-a:one', '-a:one'), checkResult('+a:one')],
  [
    'a failure in the report, with exit 0',
    'blocks',
    checkResult(run('-a:one', { exitCode: 0 })),
    checkResult('+a:one'),
  ],
  [
    'a non-zero exit with every test passing',
    'blocks',
    checkResult(run('+a:one', { exitCode: 1 })),
    checkResult('+a:one'),
  ],
  [
    'only what the base fails too',
    'passes',
    checkResult(failingBase, failingBase),
    checkResult(failingBase, failingBase),
  ],
  ['that, in a renamed file', 'passes', checkResult('-moved:x +b:y +b:z'), checkResult('-old:x +b:y +b:z')],
  [
    'a new failure when the base already fails',
    'blocks',
    checkResult('-b:x -b:y +b:z'),
    checkResult(failingBase),
  ],
  [
    'a second failure of the same name',
    'blocks',
    checkResult(`${failingBase} -b:x`),
    checkResult(`${failingBase} +b:x`),
  ],
  ['a crash when the base already fails', 'blocks', checkResult(bare(1)), checkResult(failingBase)],
  ['half of the base failing', 'undecided', checkResult('-b:x +b:y'), checkResult('-b:x +b:y')],
  [
    'ten of the base failing',
    'passes',
    checkResult(`${many('-', 10)} ${many('+', 30)}`),
    checkResult(`${many('-', 10)} ${many('+', 30)}`),
  ],
  [
    'eleven of the base failing',
    'undecided',
    checkResult(`${many('-', 11)} ${many('+', 30)}`),
    checkResult(`${many('-', 11)} ${many('+', 30)}`),
  ],
  ['failures that cannot be told apart', 'undecided', checkResult(bare(1)), checkResult(bare(1))],
  [
    '60,000 new failures',
    'blocks',
    checkResult(many('-', 60_000), many('-', 60_000)),
    checkResult(many('+', 60_000)),
  ],
  [
    'an old failure that stops the run',
    'undecided',
    checkResult(run(failingBase, { isCutShort: true })),
    checkResult(failingBase),
  ],
  [
    'an old type error that keeps the tests from starting',
    'undecided',
    checkResult({ ...lint('c:type'), name: 'test' }),
    checkResult({ ...lint('c:type'), name: 'test' }),
  ],
  [
    'a build that fails as on the base',
    'undecided',
    { run: lint('c:type'), isBlocked: true },
    { run: lint('c:type'), isBlocked: true },
  ],
  [
    'an old load failure, with no test run',
    'undecided',
    checkResult(run('', { exitCode: 2, tests: results('!b:', { totals: undefined }) })),
    checkResult(run('', { exitCode: 2, tests: results('!b:', { totals: undefined }) })),
  ],
  ['a timeout', 'blocks', checkResult(bare(undefined, { ended: 'timeout' })), checkResult('+a:one')],
  ['an old flaky test', 'passes', checkResult('-a:one', '+a:one'), checkResult('+a:one')],
  ['a new flaky test', 'blocks', checkResult('+a:one -a:fresh', '+a:one +a:fresh'), checkResult('+a:one')],
  [
    'a flaky run that names nothing, when tests changed',
    'blocks',
    checkResult(bare(1), bare(0)),
    checkResult(bare(0)),
  ],
  [
    "the base's own lint errors",
    'passes',
    checkResult(lint('moved:unused')),
    checkResult(lint('old:unused', 'c:other')),
  ],
  [
    'one more lint error of the same kind',
    'blocks',
    checkResult(lint('c:unused', 'c:unused')),
    checkResult(lint('c:unused')),
  ],
]);

const kept = (base, now, changesSettings = true) =>
  judgeTestsKept({
    base: typeof base === 'string' ? results(base) : base,
    now: typeof now === 'string' ? results(now) : now,
    origins,
    changesSettings,
  });
const totals = (text) => results(text, { tests: [], namesAll: false });
check('tests-kept', kept, [
  ['more tests', 'passes', '+a:one', '+a:one +a:fresh'],
  ['a deleted test', 'blocks', '+a:one +a:two', '+a:one'],
  ['one of two with the same name deleted', 'blocks', '+a:one +a:one', '+a:one'],
  ['a renamed test', 'passes', '+a:one +a:two', '+a:one +a:fresh'],
  ['a test moved to another file', 'passes', '+a:one +a:two', '+a:one +n:two'],
  ['a renamed file with renamed tests', 'passes', '+old:one', '+moved:uno'],
  ['a file split into new ones', 'passes', '+c:one +c:two', '+n:uno +m:dos'],
  ['a deletion hidden by a test elsewhere', 'blocks', '+a:one +a:two', '+a:one +n:brand'],
  ['a skip hidden by a test beside it', 'blocks', '+a:one +a:two', '+a:one ~a:two +a:fresh'],
  ['a new test that is skipped', 'passes', '+a:one', '+a:one ~a:fresh'],
  ['one of 60,000 deleted', 'blocks', many('+', 60_000), many('+', 59_999)],
  ['an early exit', 'blocks', '+a:one', nothing],
  ['fewer by the totals', 'blocks', totals('+a:one +a:two'), totals('+a:one')],
  ['one more skip by the totals', 'blocks', totals('+a:one +a:two'), totals('+a:one ~a:two +a:fresh')],
  [
    'that, with no old test skipped in its text',
    'passes',
    totals('+a:one'),
    totals('+a:one ~n:brand'),
    false,
  ],
  ['a runner with no totals', 'not shown', nothing, nothing],
]);

check(
  'base-tests',
  (restored, now, base) =>
    judgeBaseTests(
      [{ restored: checkResult(restored), now: checkResult(now), base: checkResult(base) }],
      origins,
    ),
  [
    ['an old test that now fails', 'blocks', '-a:one', '+a:one', '+a:one'],
    ['one that the base fails too', 'passes', failingBase, failingBase, failingBase],
    ['a new test that needs the new fixtures', 'passes', '+a:one -n:brand', '+a:one +n:brand', '+a:one'],
    ['a new failing test that the new settings leave out', 'blocks', '+a:one -n:brand', '+a:one', '+a:one'],
    ['a lint error that new settings hide', 'blocks', lint('c:unused'), lint(), lint()],
    [
      'a missed coverage threshold',
      'passes',
      run('+a:one', { exitCode: 1, missedThreshold: true }),
      '+a:one',
      '+a:one',
    ],
    ['a bare failure', 'blocks', bare(1), bare(0), bare(0)],
    ['a broken command that is silenced', 'undecided', bare(1), bare(0), bare(1)],
    ['a broken command that now runs tests', 'not shown', bare(1), '+n:brand', bare(1)],
  ],
);

check(
  'red-green',
  (before, now, type = 'bug') =>
    judgeRedGreen(
      [{ before: checkResult(before), now: checkResult(now), base: checkResult('+a:one +b:y') }],
      type,
      context,
    ),
  [
    ['a new test that fails on the base', 'passes', '+a:one -a:fresh', '+a:one +a:fresh'],
    ['a test that passes there too', 'blocks', '+a:one +a:fresh', '+a:one +a:fresh'],
    ['that, for plain code', 'not shown', '+a:one', '+a:one', 'code'],
    ['a failing test that is skipped now', 'blocks', '-a:fresh', '~a:fresh'],
    ['a load failure', 'passes', '!n:', '+n:brand'],
    ['a load failure of a file that only skips', 'blocks', '!n:', '+a:one +b:y ~n:brand'],
    ['a crash', 'passes', bare(1), bare(0)],
    ['a flaky neighbour', 'blocks', '+a:fresh -b:y', '+a:fresh +b:y'],
    ['a database that did not start', 'blocks', bare(1, { name: 'services.up' }), '+a:one'],
    ['a type error that is gone', 'passes', lint('c:mismatch'), lint()],
  ],
);

describe("a rule's summary", () => {
  const redGreen = (before, now) =>
    judgeRedGreen([{ before: checkResult(before), now: checkResult(now) }], 'bug', context).summary;
  const baseTests = (restored, passing) =>
    judgeBaseTests(
      [{ restored: checkResult(restored), now: checkResult(passing), base: checkResult(passing) }],
      origins,
    );

  it('counts the tests that the change makes pass, and does not call a lint error a test', () => {
    assert.equal(redGreen('-a:fresh', '+a:fresh'), '1 test fails without this change and passes with it');
    assert.equal(
      redGreen('-a:one -a:two', '+a:one +a:two'),
      '2 tests fail without this change and pass with it',
    );
    assert.equal(
      redGreen(lint('c:type'), lint()),
      'This change fixes 1 failure that the checks report without it',
    );
  });

  it('counts the existing tests that had to be edited, and says if it was their support files instead', () => {
    assert.equal(
      baseTests('-a:one -a:two', '+a:one +a:two').summary,
      '2 existing tests fail unless they are edited',
    );
    assert.equal(
      baseTests('-b:x', '+b:x').findings[0].message,
      '1 existing test in b fails unless its settings or support files are edited: "x".',
    );
  });
});

describe('the text of changed tests', () => {
  const old = 'def test_one():\n    assert add(1, 1) == 2\n';
  const skips = [
    [`@pytest.mark.skip\n${old}`, true],
    [old.replace('assert', 'pytest.skip()\n    assert'), true],
    [`pytestmark = pytest.mark.skip\n${old}`, true],
    [`${old}@pytest.mark.skipif(WINDOWS)\ndef test_two():\n    pass\n`, false],
  ];
  for (const [after, isSkipped] of skips)
    it(`${JSON.stringify(after)} skips ${isSkipped ? 'an' : 'no'} old test`, () =>
      assert.equal(skipsOldTest({ before: old, after }), isSkipped));

  for (const [after, isMoved] of [
    [old.replace('one', 'uno'), true],
    ['def test_two():\n    assert add(2, 2) == 4\n', false],
  ]) {
    it(`${JSON.stringify(after)} is ${isMoved ? '' : 'not '}the test that left another file`, () =>
      assert.equal(
        wasMovedOut('a', [
          { path: 'a', before: old, after: '' },
          { path: 'n', after },
        ]),
        isMoved,
      ));
  }
});

describe('a run that stops at its first failure', () => {
  const cases = [
    ['mocha --bail', [], true],
    ['pytest -qx', [], true],
    ['npm test', ['> mocha -b'], true],
    ['go test', ['panic: oops'], true],
    ['cargo test', ['error: test failed, to rerun pass `--lib`'], true],
    [
      'cargo test --no-fail-fast',
      ['error: test failed, to rerun pass `--lib`', 'error: 1 target failed:'],
      false,
    ],
    ['pytest --junitxml=x', ['use --bail to stop'], false],
  ];
  for (const [command, lines, isCut] of cases) {
    it(`${command} ${lines.at(-1) ?? ''}: ${isCut}`, () => {
      const watch = createCutShortWatch(command);
      lines.forEach(watch.onLine);
      assert.equal(watch.isCutShort(), isCut);
    });
  }
});

describe("a reviewer's evidence", () => {
  const cited = { path: 'a.js', content: 'const a = 1;\r\n\r\nassert.equal(\n  add(2, 3), 5);\n' };
  const cases = [
    [1, 'const  a = 1', true],
    [2, 'const a = 1;', false],
    [3, 'assert.equal(add(2, 3), 5)', true],
    [4, 'assert.equal( add(2, 3)', true],
    [3, 'add(2, 3)', false],
    [9, 'const', false],
    [-1, 'const', false],
    [1, ' ', false],
  ];
  for (const [line, quote, isThere] of cases) {
    it(`"${quote}" is ${isThere ? '' : 'not '}at line ${line}`, () =>
      assert.equal(findQuoteMistake({ file: 'a.js', line, quote }, cited) === undefined, isThere));
  }
});

describe('exceptions', () => {
  const files = [
    { path: 'pkg/a.test.js', kinds: ['test'] },
    { path: 'pkg/b.test.js', previousPath: 'pkg/was.test.js', kinds: ['test'] },
    { path: 'pkg/c.snap', kinds: ['support'] },
  ];
  const cases = [
    ['base-tests:a.test.js=r', { file: 'pkg/a.test.js' }, true],
    ['base-tests:./pkg/a.test.js=r', { file: 'pkg/a.test.js' }, true],
    ['base-tests:was.test.js=r', { file: 'pkg/b.test.js' }, true],
    ['base-tests:a.test.js=r', { file: 'pkg/b.test.js' }, false],
    ['base-tests:c.snap=r', { file: 'pkg/c.test.js' }, true],
    ['base-tests:c.snap=r', { file: 'pkg/a.test.js' }, false],
    ['base-tests:a.test.js=r', {}, true],
    ['base-tests:untouched.test.js=r', {}, false],
    ['base-tests=a = b', { file: 'pkg/b.test.js' }, true],
    ['tests-kept=r', { file: 'pkg/a.test.js' }, false],
    ['base-tests=r', {}, false, 'refactor'],
    ['base-tests=r', { isLoadFailure: true }, true, 'refactor'],
  ];
  for (const [text, more, isLifted, type = 'code'] of cases) {
    it(`${text} ${isLifted ? 'lifts' : 'leaves'} ${JSON.stringify(more)} of a ${type}`, () => {
      const given = parseExceptions([text]).map((each) => ({ ...each, number: 1, by: 'person' }));
      const { rules, exceptions } = applyExceptions(
        [{ findings: [{ rule: 'base-tests', blocking: true, ...more }] }],
        given,
        { type, files, prefix: 'pkg' },
      );
      assert.deepEqual([rules[0].findings[0].blocking, exceptions.length], [!isLifted, Number(isLifted)]);
    });
  }

  const setbacks = [
    [[{ rule: 'tests-kept' }, { rule: 'protected' }], 'needs-exception'],
    [[{ rule: 'tests-kept' }, { rule: 'checks' }], 'failed'],
    [[{ rule: 'tests-kept', excusedBy: 1 }], 'failed'],
    [[{ rule: 'protected' }], 'protected'],
    [[{ rule: 'checks', isUndecided: true }, { rule: 'suppressions' }], 'undecided'],
    [[{ rule: 'checks', isUndecided: true }, { rule: 'checks' }], 'failed'],
  ];
  for (const [findings, setback] of setbacks) {
    it(`${JSON.stringify(findings)} is ${setback}`, () =>
      assert.equal(
        classifyGateFailure(
          { rules: [{ findings: findings.map((each) => ({ ...each, blocking: true })) }] },
          'code',
        ),
        setback,
      ));
  }
});

describe("a check's output", () => {
  it('keeps a failure from the middle of a long run, and its totals', () => {
    const passes = (count) => Array.from({ length: count }, (_, index) => `ok ${index} - fine`);
    const text = relevantOutput(
      [...passes(3000), 'not ok 3001 - discount', '  190 !== 180', ...passes(3000), '# fail 1'].join('\n'),
    );
    assert.match(text, /^\[…\]\n[^]*not ok 3001 - discount\n {2}190 !== 180[^]*# fail 1$/);
    assert.ok(text.length < 8200);
    assert.equal(relevantOutput('\u001B[31mshort\u001B[0m\r\nand whole\n'), 'short\nand whole');
  });
});
