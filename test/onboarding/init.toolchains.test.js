// What `init --yes` writes is run for real, on projects with one test that passes and one that fails.
import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { watchReports } from '../../src/gate/checks/reports.ts';
import { createOutputReader } from '../../src/gate/results/output.ts';
import { titleFor } from '../../src/effects/pull-request/titles.ts';
import { checksOf } from '../../src/model/settings.ts';
import { runCli } from '../helpers/project.js';
import { git, makeRepository, writeFiles } from '../helpers/scratch.js';
import { jsTools, toolchainEnvironment } from '../helpers/toolchains.js';

async function initialise(files) {
  const { dir } = makeRepository({ '.gitignore': 'node_modules\ndist\ntarget\n', ...files });
  if ('package.json' in files) symlinkSync(jsTools, path.join(dir, 'node_modules'));
  const env = toolchainEnvironment();
  const result = await runCli(['init', '--yes'], { cwd: dir, env });
  assert.equal(result.code, 0, result.all);
  assert.equal(git(dir, 'status', '--porcelain'), '?? tflo.json');
  assert.equal(existsSync(path.join(dir, '_bmad')), false);
  const settings = JSON.parse(readFileSync(path.join(dir, 'tflo.json'), 'utf8'));
  const checks = Object.fromEntries(checksOf({ checks: {}, ...settings }).map((each) => [each.name, each]));

  function shell(command, input) {
    const options = { cwd: dir, env, input, shell: true, encoding: 'utf8', timeout: 110_000 };
    const { status, stdout, stderr } = spawnSync(command, options);
    return { status, stdout, stderr, output: stdout + stderr };
  }

  /** Reads the run as the gate does. `named` has the status of each of the two tests that it found. */
  async function runTests(command = checks.test.run) {
    const place = { root: dir, dir, files: new Set(Object.keys(files)) };
    const readReport = checks.test.report && (await watchReports(checks.test.report, place));
    const ran = shell(command);
    const reader = createOutputReader(place);
    for (const stream of ['stdout', 'stderr'])
      for (const line of ran[stream].split('\n')) reader.onLine(line, stream);
    const results = readReport ? await readReport() : reader.finish().tests;
    assert.ok(results.namesAll, `${results.problem ?? 'Not every test is named'}\n${ran.output}`);
    const named = results.tests.flatMap(
      ({ name, status }) => /holds|breaks/.exec(name)?.map((word) => `${word} ${status}`) ?? [],
    );
    return { ...ran, named: named.sort() };
  }
  return { dir, settings, checks, shell, runTests, printed: result.all };
}

const manifest = (scripts, rest) => JSON.stringify({ name: 'sample', scripts, ...rest });
const npm = (test, rest) => ({ 'package.json': manifest({ test }, rest) });
const suite = (header = '') => ({
  'test/good.test.js': `${header}it('holds', () => {});\n`,
  'test/bad.test.js': `${header}it('breaks', () => { throw new Error('no'); });\n`,
});
const nodeSuite = suite("const { it } = require('node:test');\n");
const pySuite = {
  'tests/test_good.py': 'from shop import one\ndef test_holds(): assert one == 1\n',
  'tests/test_bad.py': 'def test_breaks(): assert False\n',
};
const goSuite = {
  'go.mod': 'module shop\n\ngo 1.21\n',
  'a_test.go':
    'package shop\n\nimport "testing"\n\nfunc Test_holds(t *testing.T) {}\nfunc Test_breaks(t *testing.T) { t.Fail() }\n',
};
const workspace = {
  'packages/a/package.json': manifest({ test: 'mocha' }, { name: 'a' }),
  'packages/a/test/bad.js': suite()['test/bad.test.js'],
  'packages/b/package.json': manifest({ test: 'mocha' }, { name: 'b' }),
  'packages/b/test/good.js': suite()['test/good.test.js'],
};

describe('init on real projects', () => {
  // A name, the files, and the file to try `files` on where it is offered.
  const rows = [
    ['node:test', { ...npm('node --test'), ...nodeSuite }, 'test/good.test.js'],
    ['node:test with paths', { ...npm('node --test test/*.js'), ...nodeSuite }, 'test/good.test.js'],
    [
      'mocha with a reporter of its own',
      { ...npm('mocha -R dot --exit test/*.js'), ...suite() },
      'test/good.test.js',
    ],
    [
      'mocha under pnpm',
      { ...npm('mocha --reporter spec'), 'pnpm-lock.yaml': '', ...suite() },
      'test/good.test.js',
    ],
    ['jest', { ...npm('jest -i'), ...suite() }, 'test/good.test.js'],
    [
      'jest with jest-junit',
      { ...npm('jest -i', { devDependencies: { 'jest-junit': '*' } }), ...suite() },
      'test/good.test.js',
    ],
    ['vitest', { ...npm('vitest'), ...suite("import { it } from 'vitest';\n") }, 'test/good.test.js'],
    ['npm workspaces', { 'package.json': manifest({}, { workspaces: ['packages/*'] }), ...workspace }],
    [
      'pnpm workspaces',
      { ...npm('pnpm -r test'), 'pnpm-workspace.yaml': 'packages:\n  - packages/*\n', ...workspace },
    ],
    [
      'pytest, with a file that does not load',
      { ...pySuite, 'src/shop.py': 'one = 1\n', 'tests/test_lost.py': 'import lost\n' },
      'tests/test_good.py',
    ],
    [
      'make around pytest',
      { ...pySuite, 'shop.py': 'one = 1\n', Makefile: 'test:\n\tpython3 -m pytest -q\n' },
    ],
    ['go test', goSuite],
    ['make around go test', { ...goSuite, Makefile: 'test:\n\tgo test ./...\n' }],
    [
      'cargo test, past a target that fails',
      {
        'Cargo.toml': '[package]\nname = "shop"\nversion = "0.1.0"\nedition = "2021"\n',
        'src/lib.rs': '#[test]\nfn breaks() { panic!() }\n',
        'tests/later.rs': '#[test]\nfn holds() {}\n',
      },
    ],
  ];

  for (const [name, files, goodFile] of rows) {
    it(`${name}: names each test`, async () => {
      const { checks, runTests } = await initialise(files);
      const all = await runTests();
      assert.notEqual(all.status, 0, all.output);
      assert.deepEqual(all.named, ['breaks failed', 'holds passed']);

      assert.equal(checks.test.files !== undefined, goodFile !== undefined);
      if (!goodFile) return;
      const one = await runTests(checks.test.files.replace('{files}', `'${goodFile}'`));
      assert.equal(one.status, 0, one.output);
      assert.deepEqual(one.named, ['holds passed']);
    });
  }

  const typed = {
    'eslint.config.js': "module.exports = [{ rules: { 'no-debugger': 'error' } }];\n",
    'tsconfig.json':
      '{ "compilerOptions": { "outDir": "dist", "types": [], "lib": ["es5"] }, "include": ["src"] }',
    'src/one.ts': 'export const one: number = 1;\n',
    'test/one.js': "it('holds', () => require('node:assert').equal(require('../dist/one.js').one, 1));\n",
  };
  const splits = [
    ['commands in a row', { test: 'eslint . && tsc && mocha' }],
    ['hooks', { pretest: 'npm run build', test: 'mocha', posttest: 'eslint .', build: 'tsc' }],
  ];

  for (const [name, scripts] of splits) {
    it(`splits ${name}, so that a lint error leaves the tests alone`, async () => {
      const project = await initialise({ ...typed, 'package.json': manifest(scripts) });
      writeFiles(project.dir, { 'stray.js': 'debugger;\n' });
      const built = project.shell(project.settings.build);
      assert.equal(built.status, 0, built.output);
      assert.match(project.shell(project.checks.lint.run).output, /no-debugger/);
      const tests = await project.runTests();
      assert.equal(tests.status, 0, tests.output);
      assert.deepEqual(tests.named, ['holds passed']);
    });
  }
});

describe('init with a real commitlint', () => {
  const configured = (config) =>
    initialise({ ...npm('mocha'), '.commitlintrc.json': JSON.stringify(config) });
  const conventional = (rules) => ({ extends: ['@commitlint/config-conventional'], rules });
  const rows = [
    ['the conventional rules', conventional({}), '{conventional}: {summary}'],
    ['a required scope', conventional({ 'scope-empty': [2, 'never'] }), '{conventional}({id}): {summary}'],
  ];

  for (const [name, config, pattern] of rows) {
    it(`finds a pattern for ${name}`, async () => {
      const { settings, shell } = await configured(config);
      assert.deepEqual(settings.titles, { commit: pattern, pullRequest: pattern });
      const message = titleFor(
        pattern,
        { id: '7', type: 'bug', title: 'Sums are wrong' },
        'Make sums right.',
      );
      const linted = shell('node_modules/.bin/commitlint', message);
      assert.equal(linted.status, 0, linted.output);
    });
  }

  it('keeps the default where that is accepted', async () => {
    assert.equal((await configured({ rules: { 'type-empty': [2, 'never'] } })).settings.titles, undefined);
  });

  it('goes by the configuration when that does not load', async () => {
    const { settings } = await configured({ extends: ['@commitlint/config-angular'] });
    assert.equal(settings.titles.commit, 'fix: {summary}');
  });

  it('says so when nothing is accepted', async () => {
    const { settings, printed } = await configured({
      rules: { 'signed-off-by': [2, 'always', 'Signed-off-by:'] },
    });
    assert.equal(settings.titles, undefined);
    assert.match(printed, /Set "titles\.commit"/);
  });
});
