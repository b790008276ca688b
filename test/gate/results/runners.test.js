import assert from 'node:assert/strict';
import { readJUnit } from '../../../src/gate/results/junit.ts';
import { createOutputReader } from '../../../src/gate/results/output.ts';
import { expectations } from './fixtures/expected.js';
import { projects } from './fixtures/projects.js';
import { captured, placeOf, readOutput } from './fixtures/read.js';

const counts = ({ totals }) => totals && [totals.passed, totals.failed, totals.skipped];
const failures = ({ tests }) => tests.filter((test) => test.status === 'failed');
const prefixed = (prefix, text) => text.replace(/^/gm, prefix);

describe("the runners' captured output", () => {
  for (const runner of Object.keys(projects)) {
    for (const [title, text] of Object.entries(captured(runner))) {
      const [project, way] = title.split(' ');
      const read = (root, change = (same) => same) => {
        const place = placeOf(Object.keys(projects[runner][project]), root, root);
        const moved = change(text.replaceAll('/repo', root));
        return way === 'junit'
          ? readJUnit([{ path: 'report.xml', xml: moved }], place)
          : readOutput(moved, place).tests;
      };

      it(`${runner}, ${way}: the ${project} project`, () => {
        expectations[project](read('/repo'), runner, way);
        assert.deepEqual(read('/pool/7'), read('/repo'));
        assert.deepEqual(counts(read('/repo', (all) => all.replaceAll('\n', '\r\n'))), counts(read('/repo')));
      });
    }
  }

  const others = captured('others');
  const files = [
    'tests/test_sum.py',
    'tests/test_third.py',
    'packages/a/test/it.test.js',
    'packages/b/test/it.test.js',
  ];
  for (const [title, totals, names] of [
    ['tape', [2, 1, 1], ['sum > throws']],
    ['uvu', [2, 1, 1], ['throws']],
    ['ava', [2, 1, 1], ['throws Test failed via `t.fail()`']],
    ['jasmine', [2, 1, 1], []],
    ['unittest', [2, 1, 1], ['tests/test_third.py', 'Sum > test_throws']],
    ['unittest verbose', [2, 1, 1], ['tests/test_third.py', 'Sum > test_throws']],
    ['pnpm', [3, 1, 0], ['b > counts']],
    ['npm', [3, 1, 0], ['b > counts']],
  ]) {
    it(title, () => {
      const { tests } = readOutput(others[title], placeOf(files));
      assert.deepEqual(counts(tests), totals);
      assert.deepEqual(
        failures(tests)
          .map((test) => test.name)
          .sort(),
        names.sort(),
      );
      if (title.endsWith('npm')) assert.equal(failures(tests)[0].file, 'packages/b/test/it.test.js');
    });
  }
});

describe('several runs in one output', () => {
  const outputs = [
    captured('node')['mixed spec'],
    captured('node')['mixed tap'],
    captured('mocha')['mixed spec'],
    captured('mocha')['mixed tap'],
    captured('jest')['mixed verbose'],
    captured('vitest')['mixed default'],
    captured('vitest')['mixed tap'],
    captured('pytest')['mixed default'],
    captured('pytest')['mixed quiet'],
    captured('cargo')['mixed default'],
  ];

  it('adds up any two, one after the other', () => {
    for (const [i, first] of outputs.entries()) {
      for (const [j, second] of outputs.entries()) {
        const { tests } = readOutput(
          `${first}\n${second}`,
          placeOf(['test/sum.test.mjs', 'test/other.test.mjs']),
        );
        assert.deepEqual([counts(tests), failures(tests).length], [[4, 4, 2], 4], `${i} then ${j}`);
      }
    }
  });

  for (const [tool, opening, prefix] of [
    ['pnpm', (name) => `packages/${name} check$ run`, (name) => `packages/${name} check: `],
    ['turbo', (name) => `${name}:check: cache miss, executing 1f`, (name) => `${name}:check: `],
    ['lerna', (name) => `${name}: > ${name}@1.0.0 check`, (name) => `${name}: `],
    ['yarn', (name) => `[${name}]: Process started`, (name) => `[${name}]: `],
  ]) {
    it(`tells apart the lines that ${tool} mixes`, () => {
      for (const output of outputs) {
        const mixed = output
          .split(tool === 'pnpm' ? /\n+/ : '\n')
          .flatMap((line) => [prefixed(prefix('a'), line), prefixed(prefix('b'), line)]);
        assert.deepEqual(
          counts(readOutput([opening('a'), opening('b'), ...mixed].join('\n')).tests),
          [4, 4, 2],
        );
      }
    });
  }
});

describe('awkward output', () => {
  const v = 'TAP version 13\n';
  const pytestHeader = '===== test session starts =====\n';
  for (const [title, text, totals, failed = 0] of [
    ['TAP short of its plan', `${v}1..3\nok 1 - a\nok 2 - b`, undefined],
    ['TAP with no plan', `${v}ok 1 - a`, undefined],
    ['TAP cut off, then whole', `${v}ok 1 - a\n${v}ok 1 - b\n1..1`, undefined],
    ['TAP that bails out', `${v}ok 1 - a\nBail out! no database\n1..1`, undefined],
    ['TAP with no tests', `${v}1..0`, [0, 0, 0]],
    ['a to-do that fails', `${v}not ok 1 - a # TODO\n1..1`, [0, 0, 1]],
    ['an empty suite', `${v}ok 1 - a\n  ---\n  type: 'suite'\n  ...\n1..1`, [0, 0, 0]],
    ['a parent that fails by itself', `${v}    ok 1 - a\n    1..1\nnot ok 1 - b\n1..1`, [1, 1, 0], 1],
    [
      'TAP quoted in a failure',
      `${v}not ok 1 - a\n  ---\n  error: |-\n    ok 1 - b\n  ...\n1..1`,
      [0, 1, 0],
      1,
    ],
    ["mocha's TAP for a hook", 'not ok 1 a "before all" hook\nok 1 b\n1..2', [1, 1, 0], 1],
    ['false totals, then an exit', '\n  ✔ a\n\n  5 passing (3ms)', [1, 0, 0]],
    ['false totals in TAP', 'ok 1 a\n\n  5 passing (3ms)', undefined],
    [
      "another runner's totals in a test",
      '\n  ✔ a\n9 examples, 1 failure\n  ✔ b\n\n  2 passing (1ms)',
      [2, 0, 0],
    ],
    [
      'a session that a test started',
      `${pytestHeader}${pytestHeader}=== 9 passed in 1s ===\n=== 1 passed in 2s ===`,
      [1, 0, 0],
    ],
    ["mocha's dots", '\n  ․․․\n\n  3 passing (1ms)', [3, 0, 0]],
    [
      'a stack logged while loading',
      '    at loadFiles (/repo/node_modules/mocha/lib/mocha.js:1:1)\n\n  ✔ a\n\n  1 passing (1ms)',
      [1, 0, 0],
    ],
    ["a script's own ticks and lists", '  ✔ built\n  1) open the page\n✖ no cache', undefined],
    ['plain go test', 'ok  \texample.com/a\t0.1s', undefined],
    [
      'bun',
      'bun test v1.2.0\n(fail) a [1.00ms]\n\n 2 pass\n 1 skip\n 1 fail\n 3 expect() calls',
      [2, 1, 1],
      1,
    ],
    [
      'rspec',
      '4 examples, 1 failure, 1 pending\n\nFailed examples:\n\nrspec ./spec/a_spec.rb:4 # A b',
      [2, 1, 1],
      1,
    ],
    ['minitest', '4 runs, 9 assertions, 1 failures, 0 errors, 1 skips', [2, 1, 1]],
    ['deno', 'FAILED | 2 passed | 1 failed | 1 ignored (9ms)', [2, 1, 1]],
    [
      'nextest',
      '    Starting 3 tests across 1 binary\n        FAIL [   0.004s] a b\n     Summary [   0.005s] 3 tests run: 2 passed, 1 failed, 1 skipped\n        FAIL [   0.004s] a b',
      [2, 1, 1],
      1,
    ],
  ]) {
    it(title, () => {
      const reader = createOutputReader(placeOf([]));
      for (const line of text.split('\n'))
        reader.onLine(line, line.includes('loadFiles') ? 'stderr' : 'stdout');
      const { tests } = reader.finish();
      assert.deepEqual([counts(tests), failures(tests).length], [totals, failed]);
    });
  }

  it("pairs cargo's binaries with their tests, however the streams are timed", () => {
    const place = placeOf(Object.keys(projects.cargo.mixed));
    const lines = captured('cargo')['mixed default'].split('\n');
    const reader = createOutputReader(place);
    for (const line of lines.filter((each) => each.includes('Running'))) reader.onLine(line, 'stderr');
    for (const line of lines.filter((each) => !each.includes('Running'))) reader.onLine(line, 'stdout');
    assert.deepEqual(reader.finish().tests, readOutput(lines.join('\n'), place).tests);
  });

  it('gives no totals where they would be below zero', () => {
    const output = '✔ a.test.js (1ms)\nℹ tests 0\nℹ pass 0\nℹ fail 0\nℹ skipped 0\nℹ todo 0';
    const totalsOf = (text) => readOutput(text, placeOf(['a.test.js'])).tests.totals;
    assert.deepEqual(totalsOf(output.replace(/(tests|pass) 0/g, '$1 2')), {
      passed: 1,
      failed: 0,
      skipped: 0,
    });
    assert.equal(totalsOf(output), undefined);
  });

  it('names 60,000 tests', () => {
    const points = Array.from({ length: 60_000 }, (_, index) => `ok ${index + 1} - case ${index}\n`);
    const { tests } = readOutput(`${v}${points.join('')}1..60000`);
    assert.deepEqual([counts(tests), tests.tests.length, tests.namesAll], [[60_000, 0, 0], 60_000, true]);
  });

  it('cuts a message that never ends', () => {
    const { tests } = readOutput(`not ok 1 a\n${`  ${'x'.repeat(9000)}\n`.repeat(100)}1..1`);
    assert.equal(tests.tests[0].message.length, 2000);
  });
});
