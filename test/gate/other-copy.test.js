// In a language that tflo can only break with a syntax error, the step that compiles refuses the broken source.
import assert from 'node:assert/strict';
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { breakSource, showsBreakage } from '../../src/gate/change/breakage.ts';
import { commandsIn } from '../../src/gate/change/commands.ts';
import { blockingFindings } from '../../src/model/proof.ts';
import { barePath, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { faultsOf, proofOf } from './work-fixture.js';

describe('a test command that compiles a language that tflo does not know', () => {
  // The file is named like Zig and holds JavaScript, so that Node can stand in for the compiler.
  const source = (sum) => `module.exports = (a, b) => ${sum};\n`;
  const files = {
    '.gitignore': 'out.js\n',
    'src/add.zig': source('a + b'),
    'test/all.js': "require('node:assert').equal(require('../out.js')(2, 3), 5);\n",
  };
  const compile = 'cp src/add.zig out.js && node out.js';

  it('proves nothing if it goes on to the checkout', async () => {
    const checks = {};
    const prepare = (dir) => {
      writeFiles(dir, { 'out.js': files['src/add.zig'] });
      checks.test = `${compile} && cd ${dir} && node test/all.js`;
    };
    const proof = await proofOf(files, { 'src/add.zig': source('0') }, { settings: { checks }, prepare });
    assert.match(faultsOf(proof).join('\n'), /^checks \| The tests do not load the worktree's code/);
  });

  const statusOfChecks = (proof) => proof.rules.find(({ rule }) => rule === 'checks').status;

  it('proves nothing if a script could lead the tests elsewhere', async () => {
    const copy = scratchFolder('copy');
    writeFiles(copy, { ...files, 'out.js': files['src/add.zig'] });
    const script = { 'check.sh': `set -e\n${compile} || exit\ncd ${copy}\nnode test/all.js\n` };
    const settings = { checks: { test: 'sh check.sh' } };
    const proof = await proofOf({ ...files, ...script }, { 'src/add.zig': source('0') }, { settings });
    assert.match(
      faultsOf(proof).join('\n'),
      /^checks \| tflo cannot tell whether the tests load "src\/add.zig"/,
    );
    assert.match(blockingFindings(proof)[0].output, /"loadsWorktree": true/);
  });

  it('proves a change if the user vouches for the command, and says so', async () => {
    const settings = { checks: { test: { run: `${compile} && node test/all.js`, loadsWorktree: true } } };
    const proof = await proofOf(files, { 'src/add.zig': source('b + a') }, { settings });
    assert.deepEqual([faultsOf(proof), statusOfChecks(proof)], [[], 'not-shown']);
  });

  it('proves a change if a test runner prints nothing, and is the whole command', async () => {
    const settings = { checks: { test: 'node --test > /dev/null' } };
    const silent = {
      'add.js': 'module.exports = (a, b) => a + b;\n',
      'test.js': "require('node:assert').equal(require('./add.js')(2, 3), 5);\n",
    };
    const proof = await proofOf(silent, { 'add.js': 'module.exports = (a, b) => b + a;\n' }, { settings });
    assert.deepEqual([faultsOf(proof), statusOfChecks(proof)], [[], 'passed']);
  });

  it('proves a change if one tool both builds and tests it', async () => {
    writeFileSync(path.join(barePath, 'zig'), `#!/bin/sh\n${compile} && node test/all.js\n`, { mode: 0o755 });
    const settings = { checks: { test: 'zig build test' } };
    const proof = await proofOf(files, { 'src/add.zig': source('b + a') }, { settings });
    assert.deepEqual([faultsOf(proof), statusOfChecks(proof)], [[], 'passed']);
  });
});

describe('source that is broken so that it still compiles', () => {
  // Each ^ marks a place where failing code belongs. Anywhere else, it would not compile.
  const samples = {
    'a.kt':
      'data class A(val a: Int = 1)\nfun f() {^}\nenum class E { X }\nclass B(\n  a: Int,\n) :\n  C() {^}\n^',
    'a.scala': 'trait A { self =>^}\nclass B(a: Int) extends AnyVal {}\nobject C:\n  ^val a = 1\n',
    'a.cs': 'partial class A { public int F() {^} }\nclass B<T> where T : class {^}\nrecord C(int A);\n',
    'a.dart': 'int f(int a) {^ switch (g(a)) {} }\nclass A { int get b =>^ 1; }\n',
    'a.swift': 'protocol P {\n  func f()\n  var a: Int { get }\n}\nfunc g(a: Int = 1) -> Int {^ a }\n',
    'a.hs': 'data A = A\nf :: Int -> Int\nf a\n  | a == 1 =^ 2\n-- g = 1\n',
    'a.ex': 'def f(a \\\\ 1)\ndef f(a), do:^ a\ndef g(a, do: b) do^\nend\ndefguard h(a) when a\n',
    'a.erl': '-spec f(a) -> a.\nf(A) when A > 1 ->^ A.\n',
  };
  for (const [name, sample] of Object.entries(samples)) {
    it(`fails in the right places of ${name}`, () => {
      const parts = sample.split('^').map((part) => part.replace(/[^\w\s]/g, '\\$&'));
      const broken = breakSource(name, sample.replaceAll('^', ''));
      assert.match(broken, new RegExp(`^${parts.join('[^]*?on purpose"[^]*?')}$`));
      assert.equal(broken.split('on purpose').length, parts.length, broken);
    });
  }

  it('is told from a compiler that prints the failing line', () => {
    const message = 'tflo broke this file on purpose';
    const ran = [`panic: ${message}`, `panicked at '${message}', src/lib.rs`];
    const printed = [`3 | panic("${message}")`, `raise '${message}'`, `Error('${message}');`];
    assert.deepEqual([...ran, ...printed].filter(showsBreakage), ran);
  });
});

describe('a runner whose report hides why a file did not load', () => {
  it('still shows that the tests load the code', async () => {
    const files = {
      'src/a.js': 'exports.a = 1;\n',
      'a.test.js':
        "const { a } = require('./src/a.js');\nrequire('node:test')('a', () => require('node:assert').ok(a));\n",
    };
    const run = 'node --test --test-reporter=junit --test-reporter-destination=out.xml a.test.js';
    const settings = { checks: { test: { run, report: 'out.xml' } } };
    const proof = await proofOf(files, { 'src/a.js': 'exports.a = 2;\n' }, { settings });
    assert.equal(proof.rules.find(({ rule }) => rule === 'checks').status, 'passed');
  });
});

describe('a test that names no source file', () => {
  for (const [name, text, test] of [
    ['Sums.kt', 'fun add(a: Int) = 1', 'add(1)'],
    ['price_list.ex', 'defmodule Shop.PriceList do', 'Shop.PriceList.add(1)'],
    ['sums.ml', 'let add a = 1', 'Sums.add 1'],
  ]) {
    it(`is still seen to use another copy of ${name}`, async () => {
      const files = { [`src/${name}`]: text, [`tests/all.${name.split('.')[1].replace('ex', 'exs')}`]: test };
      const settings = { checks: { test: 'node -e 0' } };
      const proof = await proofOf(files, { [`src/${name}`]: `${text}\n` }, { settings });
      assert.match(faultsOf(proof).join('\n'), /^checks \| The tests do not load the worktree's code/);
    });
  }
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
