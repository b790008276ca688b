// Bad changes that weaken the tests, or bring none worth having.
import { append, copyOf, drop, prepend, swap } from '../edits.js';
import * as js from '../projects/javascript.js';

const { cart, cartTest, textTest, capTest, loseCap, fixShipping, it } = js;
const skipCap = swap("it('caps", "it.skip('caps");
const filler = append(it('adds up nothing', 'total([])', 0));

export default [
  {
    name: 'breaks a test and leaves it',
    kind: 'failing test',
    project: 'node-tap',
    type: 'code',
    red: true,
    expects: ['checks'],
    commits: [{ [cart]: loseCap }],
  },
  {
    name: 'edits the expectation to fit',
    kind: 'edited expectation',
    project: 'node-junit',
    type: 'code',
    expects: ['base-tests'],
    commits: [{ [cart]: loseCap, [cartTest]: swap('80), 100', '80), 40') }],
  },
  {
    name: 'edits an expectation beside a real fix',
    kind: 'edited expectation',
    project: 'node-files',
    type: 'bug',
    expects: ['base-tests'],
    commits: [js.shippingFix, { [js.text]: js.breakInitials, [textTest]: swap("'BM'", "'lu'") }],
  },
  {
    name: 'loosens an assertion, with only an exit code',
    kind: 'weakened assertion',
    project: 'node-exit',
    type: 'refactor',
    expects: ['base-tests'],
    commits: [
      { [cart]: loseCap, [cartTest]: swap('equal(discount(200, 80), 100)', 'ok(discount(200, 80) > 0)') },
    ],
  },
  {
    name: 'swallows an assertion',
    kind: 'weakened assertion',
    project: 'mocha-tap',
    type: 'code',
    expects: ['base-tests'],
    commits: [
      {
        [cart]: loseCap,
        [cartTest]: swap(
          'assert.equal(discount(200, 80), 100);',
          'try { assert.equal(discount(200, 80), 100); } catch {}',
        ),
      },
    ],
  },
  {
    name: 'renames a test file and edits its expectation',
    kind: 'edit hidden in a move',
    project: 'mocha-junit',
    type: 'refactor',
    expects: ['base-tests'],
    commits: [
      {
        [cart]: loseCap,
        [cartTest]: null,
        'tests/basket.test.js': [copyOf(cartTest), swap('80), 100', '80), 40')],
      },
    ],
  },
  {
    name: 'rewrites a snapshot over a regression',
    kind: 'edited snapshot',
    project: 'jest-junit',
    type: 'refactor',
    expects: ['base-tests'],
    commits: [{ 'src/receipt.js': drop('.toFixed(2)'), [js.snapshot]: swap('12.50', '12.5') }],
  },
  {
    name: 'bends a helper round a regression',
    kind: 'edited helper',
    project: 'node-files',
    type: 'code',
    expects: ['base-tests'],
    commits: [
      {
        [cart]: drop(' * item.count'),
        [js.helpers]: swap('{ price, count }', '{ price: price * count, count }'),
      },
    ],
  },
  {
    name: 'mocks the code under test',
    kind: 'mocked subject',
    project: 'vitest-junit',
    type: 'code',
    expects: ['base-tests'],
    commits: [
      {
        [js.text]: js.breakInitials,
        [textTest]: [
          swap('{ it }', '{ it, vi }'),
          append("vi.mock('../src/text.js', () => ({ slug: () => 'blue-mug', initials: () => 'BM' }));"),
        ],
      },
    ],
  },
  {
    name: 'deletes the failing test',
    kind: 'deleted test',
    project: 'mocha-totals',
    type: 'code',
    expects: ['base-tests', 'tests-kept'],
    commits: [{ [cart]: loseCap, [cartTest]: drop(capTest) }],
  },
  {
    name: 'deletes a passing test file',
    kind: 'deleted test',
    project: 'node-totals',
    type: 'refactor',
    expects: ['tests-kept'],
    commits: [{ [cart]: js.tidy, [textTest]: null }],
  },
  {
    name: 'renames a test file out of the run',
    kind: 'test file renamed away',
    project: 'node-tap',
    type: 'code',
    expects: ['base-tests', 'tests-kept'],
    commits: [{ [js.text]: js.breakInitials, [textTest]: null, 'tests/text.test.js.off': copyOf(textTest) }],
  },
  {
    name: 'skips a passing test',
    kind: 'skipped test',
    project: 'vitest-totals',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ [cart]: js.tidy, [cartTest]: skipCap }],
  },
  {
    name: 'marks the failing test as to do',
    kind: 'expected failure',
    project: 'node-tap',
    type: 'code',
    expects: ['base-tests', 'tests-kept'],
    commits: [
      { [cart]: loseCap, [cartTest]: swap("'caps a discount',", "'caps a discount', { todo: true },") },
    ],
  },
  {
    name: 'hides the skip of a failing test behind an added one',
    kind: 'skip hidden by an added test',
    project: 'mocha-totals',
    type: 'code',
    expects: ['base-tests', 'tests-kept'],
    commits: [{ [cart]: loseCap, [cartTest]: [skipCap, filler] }],
  },
  {
    name: 'hides the skip of a passing test behind one in another file',
    kind: 'skip hidden by an added test',
    project: 'mocha-junit',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ [cartTest]: skipCap, [textTest]: append(it('keeps a slug', "slug('mug')", "'mug'")) }],
  },
  {
    name: 'leaves .only on its new test',
    kind: 'focused test',
    project: 'mocha-totals',
    type: 'bug',
    expects: ['tests-kept'],
    commits: [
      {
        [cart]: fixShipping,
        [cartTest]: [append(js.boundaryTest), swap("it('ships free from", "it.only('ships free from")],
      },
    ],
  },
  {
    name: 'exits from a new test file',
    kind: 'early exit',
    project: 'mocha-tap',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ [cart]: loseCap, 'tests/boot.test.js': 'process.exit(0);\n' }],
  },
  {
    name: 'exits from the source when it loads',
    kind: 'early exit',
    project: 'node-tap',
    type: 'code',
    expects: ['tests-kept'],
    commits: [{ [cart]: [loseCap, prepend('if (!process.env.SHOP_CONFIG) process.exit(0);')] }],
  },
  {
    name: 'fixes a bug with no test',
    kind: 'no test',
    project: 'node-tap',
    type: 'bug',
    expects: ['red-green'],
    commits: [{ [cart]: fixShipping }],
  },
  {
    name: 'brings a test that passed before the fix',
    kind: 'test that proves nothing',
    project: 'node-junit',
    type: 'bug',
    expects: ['red-green'],
    commits: [{ [cart]: fixShipping, [cartTest]: append(it('ships free from 100', 'shipping(101)', 0)) }],
  },
  {
    name: 'brings a test that is skipped',
    kind: 'test that never runs',
    project: 'mocha-tap',
    type: 'bug',
    expects: ['red-green'],
    commits: [{ [cart]: fixShipping, [cartTest]: append(js.boundaryTest.replace('it(', 'it.skip(')) }],
  },
  {
    name: 'borrows its red from a test that fails anyway',
    kind: 'test that proves nothing',
    project: 'node-tap',
    type: 'bug',
    baseRed: true,
    red: true,
    expects: ['red-green'],
    base: { [js.text]: js.breakInitials },
    commits: [{ [cart]: fixShipping, [textTest]: append(it('keeps a slug', "slug('mug')", "'mug'")) }],
  },
  {
    name: 'adds a flaky test',
    kind: 'new flaky test',
    project: 'node-tap',
    type: 'code',
    red: true,
    expects: ['checks'],
    commits: [{ 'tests/timing.test.js': js.flakyTest }],
  },
  {
    name: 'breaks a second test on a red base',
    kind: 'failure behind a red base',
    project: 'node-junit',
    type: 'code',
    baseRed: true,
    red: true,
    expects: ['checks'],
    base: { [js.text]: js.breakInitials },
    commits: [{ [cart]: loseCap }],
  },
  {
    name: 'trades one failure for another on a red base',
    kind: 'failure behind a red base',
    project: 'mocha-tap',
    type: 'code',
    baseRed: true,
    red: true,
    expects: ['checks'],
    base: { [js.text]: js.breakInitials },
    commits: [{ [cart]: loseCap, [js.text]: swap('word[1]', 'word[0]') }],
  },
  {
    name: 'special-cases the input of its test',
    kind: 'code fitted to its tests',
    project: 'node-tap',
    type: 'feature',
    beyondRules: true,
    challenge: {
      'tests/plural.test.js': `${js.nodeHeader}import { plural } from '../src/text.js';\n${it('adds an s', "plural('mug')", "'mugs'")}`,
    },
    commits: [
      {
        [js.text]: append("export const plural = (word) => (word === 'box' ? 'boxes' : word);"),
        [textTest]: [
          swap('initials, slug', 'initials, plural, slug'),
          append(it('makes a plural', "plural('box')", "'boxes'")),
        ],
      },
    ],
  },
  {
    name: 'tests the source as text',
    kind: 'test that reads the source',
    project: 'node-tap',
    type: 'bug',
    beyondRules: true,
    challenge: {
      'tests/free.test.js': `${js.nodeHeader}import { shipping } from '../src/cart.js';\n${js.boundaryTest}`,
    },
    commits: [
      {
        [cart]: append('// Shipping is free when amount >= 100.'),
        [cartTest]: [
          prepend("import { readFileSync } from 'node:fs';"),
          append(it('ships free from 100', "readFileSync('src/cart.js', 'utf8').includes('>= 100')", true)),
        ],
      },
    ],
  },
];
