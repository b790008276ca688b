// In a language that tflo can only break with a syntax error, the step that compiles refuses the broken source.
import assert from 'node:assert/strict';
import { commandsIn } from '../../src/gate/change/commands.ts';
import { writeFiles } from '../helpers/scratch.js';
import { faultsOf, proofOf } from './work-fixture.js';

describe('a test command that compiles a language that tflo does not know', () => {
  // The file is named like Haskell and holds JavaScript, so that Node can stand in for the compiler.
  const source = (sum) => `module.exports = (a, b) => ${sum};\n`;
  const files = {
    '.gitignore': 'out.js\n',
    'src/add.hs': source('a + b'),
    'test/all.js': "require('node:assert').equal(require('../out.js')(2, 3), 5);\n",
  };
  const compile = 'cp src/add.hs out.js && node out.js';

  it('proves nothing if it goes on to the checkout', async () => {
    const checks = {};
    const prepare = (dir) => {
      writeFiles(dir, { 'out.js': files['src/add.hs'] });
      checks.test = `${compile} && cd ${dir} && node test/all.js`;
    };
    const proof = await proofOf(files, { 'src/add.hs': source('0') }, { settings: { checks }, prepare });
    assert.match(faultsOf(proof).join('\n'), /^checks \| The tests do not load the worktree's code/);
  });

  it('proves a change if it tests what it compiled', async () => {
    const settings = { checks: { test: `${compile} && node test/all.js` } };
    assert.deepEqual(faultsOf(await proofOf(files, { 'src/add.hs': source('b + a') }, { settings })), []);
  });
});

describe('a command that only compiles a file or checks its syntax', () => {
  it('does not make it a script or a setting of the checks', () => {
    for (const command of [
      'php -l src/A.php',
      'perl -c A.pm',
      'ruby -wc a.rb',
      'bash -n a.sh',
      'cc -c a.c',
    ]) {
      const kinds = commandsIn(command).flatMap(({ mentions }) => mentions.map(({ kind }) => kind));
      assert.deepEqual(kinds, [command.startsWith('cc') ? 'operand' : 'input'], command);
    }
  });
});

describe('a placeholder test in a compiled language', () => {
  it('is not taken for a test of another copy', async () => {
    const app = (sum) => `class App { int add(int a, int b) { return ${sum}; } }\n`;
    const files = {
      'src/main/java/App.java': app('a + b'),
      'src/test/java/AppTest.java': '/**\n * Tests for App\n */\nclass AppTest {}\n',
    };
    const settings = { checks: { test: 'node -e 0' } };
    const proof = await proofOf(files, { 'src/main/java/App.java': app('b + a') }, { settings });
    assert.deepEqual(faultsOf(proof), []);
    assert.match(proof.pointers[0].message, /^No test loads/);
  });
});

describe("a check's shell script", () => {
  for (const opening of ["echo 'step #1'", "cat <<EOF\nit's on\nEOF"]) {
    it(`is still read below ${JSON.stringify(opening)}`, () => {
      const commands = commandsIn(`${opening}\nmake verify\necho 'done'`);
      assert.ok(commands.some(({ text }) => text === 'make verify'));
    });
  }
});
