// Shapes of tests that were met in public projects.
import assert from 'node:assert/strict';
import { isTestInC } from '../../src/gate/change/conventions.ts';
import { faultsOf, proofOf } from './work-fixture.js';

describe('a node-tap test that throws on the base', () => {
  // This prints what node-tap 16 does for a test that throws, and for one that passes.
  const runner = String.raw`let lines;
try {
  require('./first.js')(null);
  lines = ['ok 1 - should be equal'];
} catch (error) {
  lines = ['not ok 1 - ' + error.message, '  ---', '  tapCaught: testFunctionThrow', '  ...'];
  process.exitCode = 1;
}
console.log(['TAP version 13', '# Subtest: takes null', ...[...lines, '1..1'].map((line) => '    ' + line)].join('\n'));
console.log((process.exitCode ? 'not ' : '') + 'ok 1 - takes null # time=1ms\n1..1');
`;

  it('is red', async () => {
    const proof = await proofOf(
      {
        'first.js': 'module.exports = (list) => list[0];\n',
        'first.test.js': runner.replace('(null)', '([1])'),
      },
      { 'first.js': 'module.exports = (list) => list?.[0];\n', 'first.test.js': runner },
      { type: 'bug', settings: { checks: { test: 'node first.test.js' } } },
    );
    assert.deepEqual([faultsOf(proof), proof.redToGreen], [[], ['takes null']]);
  });
});

describe('a test file that the suite leaves out, and that `files` runs', () => {
  const test = (module) => `require('node:test')('loads ${module}', () => {});\nrequire('./${module}');\n`;
  const settings = { checks: { test: { run: 'node --test a.test.js', files: 'node --test {files}' } } };

  it('neither blocks a change nor counts as its failing test', async () => {
    const proof = await proofOf(
      { 'a.js': 'exports.a = 1;\n', 'a.test.js': test('a.js'), 'e2e.test.js': test('browser.js') },
      { 'a.js': 'exports.a = 2;\n', 'e2e.test.js': test('other-browser.js') },
      { type: 'bug', settings },
    );
    assert.deepEqual(faultsOf(proof), [
      'red-green | No test fails on the base and passes now, and a bug needs one.',
    ]);
  });
});

describe('a C or C++ file', () => {
  const program = 'int main(void) { assert(add(1, 1) == 2); }';
  for (const [name, text, isTest] of [
    ['test_add.c', program, true],
    ['xmltest.cpp', program.repeat(10), true],
    ['src/backtest.cpp', program.repeat(10), false],
    ['speedtest.c', program, false],
    ['test_tone.c', 'int main(void) { return EXIT_FAILURE; }', false],
    ['cart_test.cc', 'TEST(Cart, Adds) {}', true],
    ['latest.c', program, false],
    ['selftest.c', 'int self_test(void) { assert(1); }', false],
  ])
    it(`called ${name} is ${isTest ? 'a' : 'no'} test`, () => assert.equal(isTestInC(name, text), isTest));
});
