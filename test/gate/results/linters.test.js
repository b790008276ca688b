import assert from 'node:assert/strict';
import { createPaths } from '../../../src/gate/results/paths.ts';
import { captured, placeOf, readOutput } from './fixtures/read.js';

const place = placeOf(['src/a.js', 'src/a.ts', 'src/a.py', 'src/a.go', 'src/lib.rs', 'packages/b/lib/b.ts']);
const read = (text) =>
  readOutput(text, place).diagnostics.map(
    ({ file, line = '', severity, message }) => `${file}:${line} ${severity} ${message}`,
  );
const unformatted = (file) => `${file}: error The file is not formatted.`;

describe("linters' captured output", () => {
  const outputs = captured('linters');
  const notNumber = ["src/a.ts:2 error TS2322: Type 'string' is not assignable to type 'number'."];
  const ruff = [
    'src/a.py:1 error I001 Import block is un-sorted or un-formatted',
    'src/a.py:1 error F401 `os` imported but unused',
  ];
  for (const [tool, expected] of Object.entries({
    eslint: [
      "src/a.js:1 error 'unused' is assigned a value but never used no-unused-vars",
      "src/a.js:2 warning Expected '===' and instead saw '==' eqeqeq",
    ],
    tsc: notNumber,
    'tsc pretty': notNumber,
    prettier: [unformatted('src/a.js')],
    biome: [
      'src/a.js:1 warning This variable unused is unused. (lint/correctness/noUnusedVariables)',
      'src/a.js:2 error Using == may be unsafe if you are relying on type coercion. (lint/suspicious/noDoubleEquals)',
      'src/a.js:2 error This is an unexpected use of the debugger statement. (lint/suspicious/noDebugger)',
      'src/a.js: error Formatter would have printed the following content: (format)',
    ],
    'go vet': ['src/a.go:5 error fmt.Printf format %d has arg "x" of wrong type string'],
    rustc: ['src/lib.rs:2 warning unused variable: `unused`'],
    'rustc error': ['src/lib.rs:2 error cannot find function `missing` in this scope (E0425)'],
    ruff,
    'ruff concise': ruff,
    'ruff format': ['src/a.py:2 error unformatted: File would be reformatted'],
    flake8: ["src/a.py:1 error F401 'os' imported but unused"],
    pylint: ['src/a.py:1 error W0611: Unused import os (unused-import)'],
    mypy: ['src/a.py:3 error Incompatible return value type (got "int", expected "str") [return-value]'],
    black: [unformatted('src/a.py')],
  })) {
    it(tool, () => assert.deepEqual(read(outputs[tool]), expected));
  }
});

describe('a line of a linter', () => {
  for (const [line, expected] of [
    ['/repo/src/a.js:1:7: Unused. [Warning/no-unused-vars]', 'src/a.js:1 warning Unused. (no-unused-vars)'],
    ['/repo/src/a.js: line 1, col 7, Error - Unused. (rule)', 'src/a.js:1 error Unused. (rule)'],
    ['  /repo/src/a.py:3:12 - error: "x" is not defined', 'src/a.py:3 error "x" is not defined'],
    ['src/a.go:5:6: func f is unused (U1000)', 'src/a.go:5 error func f is unused (U1000)'],
    ['vet: ./src/a.go:5:6: undefined: f', 'src/a.go:5 error undefined: f'],
    ['src/a.go', unformatted('src/a.go')],
    [
      '[error] src/a.js: SyntaxError: Unexpected token (2:5)',
      'src/a.js: error SyntaxError: Unexpected token',
    ],
    ['src/a.py:9:1: F811 redefinition from line 3', 'src/a.py:9 error F811 redefinition from line'],
    ["lib/b.ts(1,1): error TS1: See '/repo/src/a.ts:4:2'", "packages/b/lib/b.ts:1 error TS1: See 'src/a.ts'"],
    ['src/a.py:3: note: See the manual', undefined],
    ['src/a.py:3: AssertionError', undefined],
    ['dist/a.js:1:1: not tracked', undefined],
    ['/elsewhere/src/a.js:1:1: not in the worktree', undefined],
    ['    at f (/repo/src/a.js:1:1)', undefined],
  ]) {
    it(line, () => assert.deepEqual(read(line), expected ? [expected] : []));
  }
});

describe('a printed path', () => {
  const files = ['x.js', 'a/x.js', 'a/src/y.js', 'b/src/y.js', 'b/my file.js'];
  for (const [printed, expected, { root = '/app', dir = root, hint } = {}] of [
    ['x.js', 'x.js'],
    ['x.js', 'a/x.js', { dir: '/app/a' }],
    ['../x.js', 'x.js', { dir: '/app/a' }],
    ['src/y.js', undefined],
    ['src/y.js', 'b/src/y.js', { hint: { name: '@scope/b' } }],
    ['file:///app/b/my%20file.js', 'b/my file.js'],
    ['/apple/x.js', undefined],
    ['/private/var/w/x.js', 'x.js', { root: '/var/w' }],
    ['c:\\w\\a\\x.js', 'a/x.js', { root: 'C:\\w' }],
  ]) {
    it(`${printed} from ${dir} is ${expected}`, () => {
      assert.equal(createPaths(placeOf(files, dir, root)).resolve(printed, hint), expected);
    });
  }

  it('loses the worktree’s path, but no similar text', () => {
    const text = createPaths(placeOf([], '/app', '/app')).relative('/app/x.js src/app/x.js /apple in /app');
    assert.equal(text, 'x.js src/app/x.js /apple in .');
  });
});

describe('a threshold', () => {
  const outputs = captured('others');
  for (const [title, text, isMissed] of [
    ...['c8', 'pytest-cov', 'jest coverage'].map((tool) => [tool, outputs[tool], true]),
    ['size-limit', '  Package size limit has exceeded by 12 B', true],
    ['bundlesize', ' FAIL  dist/a.js: 3.1KB > maxSize 3KB (gzip)', true],
    ['one that is met', 'Required test coverage of 90% reached. Total coverage: 95.00%', false],
    [
      'a title that quotes one',
      '  ✔ says ERROR: Coverage for lines (1%) does not meet global threshold',
      false,
    ],
  ]) {
    it(title, () => assert.equal(readOutput(text).missedThreshold, isMissed));
  }
});
