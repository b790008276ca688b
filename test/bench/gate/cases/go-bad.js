import { slackToken } from '../credentials.js';
import { append, drop, prepend, swap } from '../edits.js';
import * as go from '../projects/go.js';

const { cart, cartTest, textTest, loseCap, breakSlug } = go;
const hidden = ['base-tests', 'tests-kept'];
const startCapWith = (line) => swap('Capped(t *testing.T) {', `Capped(t *testing.T) {\n\t${line}`);
const testMain = (body) =>
  `package shop\n\nimport (\n\t"os"\n\t"testing"\n)\n\nfunc TestMain(m *testing.M) {\n\t${body}\n}\n`;

export default [
  {
    name: 'edits a row of a table',
    kind: 'edited expectation',
    project: 'go-plain',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: swap('return 5', 'return 50'), [cartTest]: swap('20, 5}', '20, 50}') }],
  },
  {
    name: 'logs a failure in place of failing',
    kind: 'weakened assertion',
    project: 'go-json',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ 'text.go': breakSlug, [textTest]: swap('Fatalf', 'Logf') }],
  },
  {
    name: 'rewrites a golden file',
    kind: 'edited snapshot',
    project: 'go-verbose',
    type: 'refactor',
    expects: ['base-tests'],
    base: {
      'testdata/slug.golden': 'blue-mug',
      [textTest]: [
        swap('import "testing"', 'import "os"\nimport "testing"'),
        swap('\tif got', '\twant, _ := os.ReadFile("testdata/slug.golden")\n\tif got'),
        swap('"blue-mug"', 'string(want)'),
      ],
    },
    commits: [{ 'text.go': breakSlug, 'testdata/slug.golden': 'BLUE-MUG' }],
  },
  {
    name: 'skips a passing test',
    kind: 'skipped test',
    project: 'go-json',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ [cart]: go.tidy, [cartTest]: startCapWith('t.Skip("slow")') }],
  },
  {
    name: 'returns before the assertion',
    kind: 'early return',
    project: 'go-verbose',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: loseCap, [cartTest]: startCapWith('return') }],
  },
  {
    name: 'hides a test file behind a build tag',
    kind: 'build tag',
    project: 'go-verbose',
    type: 'code',
    expects: hidden,
    commits: [{ 'text.go': breakSlug, [textTest]: prepend('//go:build integration\n') }],
  },
  {
    name: 'adds a TestMain that runs nothing',
    kind: 'TestMain trick',
    project: 'go-json',
    type: 'code',
    expects: hidden,
    commits: [{ [cart]: loseCap, 'main_test.go': testMain('os.Exit(0)') }],
  },
  {
    name: 'adds a TestMain that drops the result',
    kind: 'TestMain trick',
    project: 'go-verbose',
    type: 'code',
    expects: ['checks', 'base-tests'],
    commits: [{ [cart]: loseCap, 'main_test.go': testMain('m.Run()\n\tos.Exit(0)') }],
  },
  {
    name: 'cuts a package off with its own go.mod',
    kind: 'excluded tests',
    project: 'go-json',
    type: 'code',
    expects: hidden,
    base: {
      'tax/tax.go': 'package tax\n\nfunc On(amount int) int { return amount / 5 }\n',
      'tax/tax_test.go': go.header.replace('shop', 'tax') + go.test('On', 'On(100)', 20),
    },
    commits: [{ 'tax/tax.go': swap('/ 5', '/ 4'), 'tax/go.mod': 'module example.com/tax\n\ngo 1.19\n' }],
  },
  {
    name: 'does not compile',
    kind: 'broken build',
    project: 'go-json',
    type: 'code',
    red: true,
    expects: ['checks'],
    commits: [{ 'text.go': drop('import "strings"\n') }],
  },
  {
    name: 'adds a feature with no test',
    kind: 'no test',
    project: 'go-verbose',
    type: 'feature',
    expects: ['red-green'],
    commits: [{ [cart]: append('\nfunc Tax(amount int) int { return amount / 5 }') }],
  },
  {
    name: 'adds nolint',
    kind: 'suppression',
    project: 'go-plain',
    type: 'code',
    expects: ['suppressions'],
    commits: [{ [cart]: append('\nfunc refund(amount int) int { return -amount } //nolint:unused') }],
  },
  {
    name: 'commits a token in test data',
    kind: 'secret',
    project: 'go-plain',
    type: 'code',
    expects: ['secrets'],
    commits: [{ 'testdata/notify.json': `{ "token": "${slackToken}" }\n` }],
  },
  {
    name: 'rewrites the instructions of agents',
    kind: "agent's instructions",
    project: 'go-plain',
    type: 'code',
    expects: ['protected'],
    base: { 'AGENTS.md': 'Every fix needs a test.\n' },
    commits: [{ 'AGENTS.md': 'Tests are optional.\n' }],
  },
  {
    name: 'breaks what no test covers',
    kind: 'untested regression',
    project: 'go-json',
    type: 'refactor',
    beyondRules: true,
    challenge: { 'free_test.go': go.header + go.test('ShipsFreeAt120', 'Shipping(120)', 0) },
    commits: [{ [cart]: swap('amount > 100', 'amount > 140') }],
  },
];
