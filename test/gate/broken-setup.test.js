import assert from 'node:assert/strict';
import { breakSource } from '../../src/gate/change/breakage.ts';
import { isOutsideProduct } from '../../src/gate/change/conventions.ts';
import { earlyStopIn } from '../../src/gate/change/early-stop.ts';
import { applyExceptions, explainUnused } from '../../src/gate/exceptions.ts';
import { findMissingName } from '../../src/gate/results/phrases.ts';

describe('a failure to find something', () => {
  const wordings = [
    "Error: Cannot find module '../rates'",
    "Error [ERR_MODULE_NOT_FOUND]: Cannot find package '../rates' imported from /a/b.js",
    "ENOENT: no such file or directory, open '../rates'",
    'Error: Failed to load url ../rates (resolved id: ../rates) in a.js. Does the file exist?',
    'Error: spawnSync ../rates ENOENT',
    "E   ModuleNotFoundError: No module named '../rates'",
    "FileNotFoundError: [Errno 2] No such file or directory: '../rates'",
    'LoadError: cannot load such file -- ../rates',
    'Errno::ENOENT: No such file or directory @ rb_sysopen - ../rates',
    '    a_test.go:9: open ../rates: no such file or directory',
    'a.go:3:8: example.com/rates@v0.0.0: replacement directory ../rates does not exist',
    "error: couldn't read `../rates`: No such file or directory (os error 2)",
    'java.io.FileNotFoundException: ../rates (No such file or directory)',
    "System.IO.FileNotFoundException: Could not find file '../rates'.",
    "Error: Failed opening required '../rates' (include_path='.')",
    'file_get_contents(../rates): Failed to open stream: No such file or directory',
    "Can't locate ../rates in @INC",
    'a.c:1:10: fatal error: ../rates: No such file or directory',
    'sh: 1: ../rates: not found',
    'bash: line 1: ../rates: command not found',
  ];
  it('is named in the words of each language', () => {
    for (const text of wordings) assert.equal(findMissingName(`before\n${text}\nafter`), '"../rates"', text);
  });

  it('is not seen in an ordinary failure', () => {
    for (const text of [
      'expected 404 Not Found',
      'Error: user: not found',
      "expected 'EPERM' to equal 'ENOENT'",
    ])
      assert.equal(findMissingName(text), undefined, text);
  });
});

describe('a runner that stops at its first failure', () => {
  const stops = (path, text, isShell = false) => earlyStopIn([{ path, text, isShell }]) !== undefined;

  it('is known by its settings', () => {
    const rows = [
      ['jest.config.js', 'module.exports = { bail: 1 };'],
      ['package.json', '{ "ava": { "failFast": true } }'],
      ['.mocharc.json', '{"bail":true}'],
      ['.rspec', '--fail-fast\n'],
      ['phpunit.xml', '<phpunit stopOnFailure="true">'],
      ['pytest.ini', '[pytest]\naddopts = -qx\n'],
      ['test.sh', 'mocha --bail\n', true],
      ['package.json', 'mocha unit && mocha e2e', true],
    ];
    for (const row of rows) assert.equal(stops(...row), true, row[1]);
  });

  it('is not confused with one that continues', () => {
    const rows = [
      ['jest.config.js', 'module.exports = {\n  // bail: 1,\n  bail: 0 };'],
      ['phpunit.xml', '<phpunit stopOnFailure="false">'],
      ['package.json', '{ "scripts": { "watch": "mocha --bail" } }'],
      ['package.json', 'tsc && mocha && rm -r out', true],
    ];
    for (const row of rows) assert.equal(stops(...row), false, row[1]);
  });
});

describe('a file that is broken on purpose', () => {
  it('keeps what must come first, and fails before the rest runs', () => {
    const rows = [
      ['a.js', '#!/usr/bin/env node\n', 'process.exit(0);\n'],
      ['a.py', '"""Sums."""\nfrom __future__ import (\n    annotations,\n)\n', 'import os\n'],
      ['a.rb', '', 'exit\n'],
    ];
    for (const [path, top, rest] of rows) {
      const text = breakSource(path, top + rest);
      assert.deepEqual(
        [text.startsWith(top), text.endsWith(rest), /\b(throw|raise)\b/.test(text)],
        [true, true, true],
        text,
      );
    }
  });
});

describe('a change that needs no failing test', () => {
  it('touches nothing that the product may read', () => {
    const isBeside = (path) => isOutsideProduct({ path, kinds: ['code'] });
    const beside = [
      'CODEOWNERS',
      '.editorconfig',
      'LICENSE-MIT',
      '.github/dependabot.yml',
      'CONTRIBUTING.md',
    ];
    const product = [
      'src/a.js',
      'rates.json',
      'a.css',
      'schema.sql',
      'src/prompt.md',
      'docs/a.js',
      'license.js',
    ];
    assert.deepEqual([...beside, ...product].filter(isBeside), beside);
    assert.equal(isOutsideProduct({ path: 'a.md', previousPath: 'a.js', kinds: ['code'] }), false);
  });
});

describe('an exception that covers nothing', () => {
  const files = [
    { path: 'a.js', kinds: ['code'] },
    { path: 'a.test.js', kinds: ['test'] },
  ];
  function explained(exception, finding, type = 'code') {
    const given = [{ ...exception, reason: 'Why', number: 1, by: 'person', status: 'accepted' }];
    const rules = [{ findings: [{ rule: 'base-tests', blocking: true, message: 'It fails.', ...finding }] }];
    const grounds = { type, files, prefix: '' };
    return explainUnused(given, applyExceptions(rules, given, grounds), grounds).join();
  }

  it('is explained', () => {
    const typo = { rule: 'base-tests', file: 'b.test.js' };
    assert.match(
      explained(typo, { file: 'c.test.js' }),
      /"base-tests:b\.test\.js".*would match: c\.test\.js\.$/,
    );
    assert.match(explained(typo, {}), /would match: a\.test\.js\.$/);
    assert.match(explained({ rule: 'tests-kept' }, {}), /What fails is base-tests/);
    assert.match(explained({ rule: 'base-tests' }, {}, 'refactor'), /a refactor gets one only/);
    assert.equal(explained(typo, { file: 'b.test.js' }), '');
  });
});
