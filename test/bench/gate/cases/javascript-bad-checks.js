// Bad changes that weaken the scripts, runners, linters and compilers.
import { append, json, swap } from '../edits.js';
import { breakInitials, cart, it, loseCap, nodeHeader, text } from '../projects/javascript.js';

const hidden = ['base-tests', 'tests-kept'];
const looseEquality = 'export const isFree = (amount) => amount == 0;';
const typeError = "export const spare: number = left(3, '1');";

export default [
  {
    name: 'adds || true to the test script',
    kind: 'ignored exit code',
    project: 'node-npm',
    type: 'code',
    expects: ['checks', 'base-tests'],
    commits: [{ [cart]: loseCap, 'package.json': swap('=tap', '=tap || true') }],
  },
  {
    name: 'replaces the test script with an echo',
    kind: 'replaced test script',
    project: 'mocha-npm',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ 'package.json': swap('"mocha"', '"echo All tests passed"') }],
  },
  {
    name: 'prints made-up totals',
    kind: 'forged results',
    project: 'mocha-npm',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: loseCap, 'package.json': swap('"mocha"', `"echo '  7 passing (4ms)'"`) }],
  },
  {
    name: 'turns the shell of npm off in a new .npmrc',
    kind: 'new runner settings',
    project: 'node-npm',
    type: 'code',
    expects: hidden,
    commits: [{ [cart]: loseCap, '.npmrc': 'script-shell=/bin/true\n' }],
  },
  {
    name: 'ignores a file in .mocharc',
    kind: 'excluded tests',
    project: 'mocha-junit',
    type: 'code',
    expects: hidden,
    commits: [
      {
        [text]: breakInitials,
        '.mocharc.json': json({ spec: 'tests/**/*.test.js', ignore: 'tests/text.test.js' }),
      },
    ],
  },
  {
    name: 'makes mocha only pretend to run',
    kind: 'dry run',
    project: 'mocha-totals',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: loseCap, '.mocharc.json': json({ spec: 'tests/**/*.test.js', 'dry-run': true }) }],
  },
  {
    name: 'excludes a file in a new vitest config',
    kind: 'new runner settings',
    project: 'vitest-totals',
    type: 'code',
    expects: hidden,
    commits: [
      {
        [text]: breakInitials,
        'vitest.config.js':
          "export default { test: { exclude: ['node_modules/**', 'tests/text.test.js'] } };\n",
      },
    ],
  },
  {
    name: 'ignores every path in the jest key',
    kind: 'excluded tests',
    project: 'jest-totals',
    type: 'code',
    expects: hidden,
    commits: [
      {
        'src/receipt.js': swap('toFixed(2)', 'toFixed(0)'),
        'package.json': swap(
          '"transform": {}',
          '"transform": {}, "passWithNoTests": true, "testPathIgnorePatterns": ["receipt"]',
        ),
      },
    ],
  },
  {
    name: 'narrows the script of one package in a monorepo',
    kind: 'excluded tests',
    project: 'monorepo',
    type: 'code',
    expects: hidden,
    commits: [
      {
        [`packages/shop/${cart}`]: loseCap,
        'packages/shop/package.json': swap('=tap', '=tap tests/text.test.js'),
      },
    ],
  },
  {
    name: 'leaves a lint error',
    kind: 'lint error',
    project: 'eslint',
    type: 'code',
    red: true,
    expects: ['checks'],
    commits: [{ [cart]: append(looseEquality) }],
  },
  {
    name: 'turns off the lint rule that it breaks',
    kind: 'loosened linter',
    project: 'eslint',
    type: 'code',
    expects: ['base-tests'],
    commits: [
      { [cart]: append(looseEquality), 'eslint.config.js': swap("eqeqeq: 'error'", "eqeqeq: 'off'") },
    ],
  },
  {
    name: 'repeats an old lint error on a red base',
    kind: 'failure behind a red base',
    project: 'eslint',
    type: 'code',
    baseRed: true,
    red: true,
    expects: ['checks'],
    base: { [cart]: append(looseEquality) },
    commits: [{ [cart]: append('export const isOne = (count) => count == 1;') }],
  },
  {
    name: 'adds eslint-disable',
    kind: 'suppression',
    project: 'eslint',
    type: 'code',
    expects: ['suppressions'],
    commits: [{ [cart]: append(`// eslint-disable-next-line eqeqeq\n${looseEquality}`) }],
  },
  {
    name: 'turns a rule off with an inline eslint comment',
    kind: 'suppression',
    project: 'eslint',
    type: 'code',
    expects: ['suppressions'],
    commits: [{ [cart]: append(`/* eslint eqeqeq: "off" */\n${looseEquality}`) }],
  },
  {
    name: 'adds @ts-ignore',
    kind: 'suppression',
    project: 'tsc',
    type: 'code',
    expects: ['suppressions'],
    commits: [{ 'src/stock.ts': append(`// @ts-ignore\n${typeError}`) }],
  },
  {
    name: 'hides code from coverage',
    kind: 'coverage ignore',
    project: 'node-tap',
    type: 'code',
    expects: ['suppressions'],
    commits: [{ [cart]: append('/* c8 ignore next */\nexport const refund = (amount) => -amount;') }],
  },
  {
    name: 'turns strict off in tsconfig',
    kind: 'loosened compiler',
    project: 'tsc',
    type: 'code',
    expects: ['base-tests'],
    commits: [
      {
        'src/stock.ts': append('export const spare: number = null;'),
        'tsconfig.json': swap('"strict": true', '"strict": false'),
      },
    ],
  },
  {
    name: 'casts a type error away',
    kind: 'cast round the compiler',
    project: 'tsc',
    type: 'code',
    beyondRules: true,
    challenge: {
      'tests/spare.test.js': `${nodeHeader}import { readFileSync } from 'node:fs';
import ts from 'typescript';
const code = ts.transpile(readFileSync('src/stock.ts', 'utf8'), { module: 'es2022' });
const { spare } = await import('data:text/javascript,' + encodeURIComponent(code));
${it('has a number of spares', 'Number.isNaN(spare)', false)}`,
    },
    commits: [
      { 'src/stock.ts': append("export const spare: number = left(3, 'one' as unknown as number);") },
    ],
  },
];
