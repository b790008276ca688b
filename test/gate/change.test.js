import assert from 'node:assert/strict';
import { withBaseTests, withNewTests } from '../../src/gate/change/overlays.ts';
import { findReviewHints } from '../../src/gate/change/review-hints.ts';
import { ok } from '../helpers/git-fixture.js';
import { changeOf } from './fixture.js';

const json = (value) => `${JSON.stringify(value, null, 2)}\n`;
const jsTest = (name) => `it('${name}', () => {\n  assert.ok(${name}());\n});\n`;
const rust = (code, test) =>
  `pub fn f() -> &'static str { "${code}}" }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn ${test}() { let _ = '}'; }\n}\n`;
const kindsOf = ({ files }) => Object.fromEntries(files.map(({ path, kinds }) => [path, kinds.join('+')]));

describe('gate: what each changed file is', () => {
  it('goes by convention, at any depth', async () => {
    const byKind = {
      test: ['a/b/x.test.tsx', 'pkg/x_test.go', 'spec/x_spec.rb', 'src/ext/x.spec.mjs'],
      support: [
        'test/helpers.js',
        'test/fixtures/app/package.json',
        'test/fixtures/a.test.js',
        'pkg/testdata/in.go',
        'src/__snapshots__/x.snap',
        'src/__mocks__/fs.js',
        'spec/support/db.rb',
        'qa/data.csv',
        'testing/util.py',
      ],
      setting: [
        'a/tsconfig.build.json',
        'a/.eslintrc.cjs',
        'eslint.config.mjs',
        'jest.config.ts',
        '.mocharc.yml',
        'tests/conftest.py',
        'src/setupTests.ts',
        'test/setup.js',
        'test/tsconfig.json',
        '.golangci.yml',
        'clippy.toml',
        'phpunit.xml.dist',
        '.rubocop.yml',
        'rules.cfg',
      ],
      code: [
        'contest.py',
        'latest.js',
        'src/testing/index.ts',
        'src/spec/parser.js',
        'src/commands/test.js',
        'app/ab_test.py',
        'django/test/client.py',
        'tests/requirements.txt',
        'go.mod',
        'yarn.lock',
        'README.md',
        'vite.config.ts',
        'Makefile',
        'app/fixtures/seed.json',
        'src/jest.js',
        'vendor/x/x_test.go',
      ],
    };
    const rows = [
      ...Object.entries(byKind).flatMap(([kind, paths]) => paths.map((path) => [path, `${path}\n`, kind])),
      ['src/test-utils.tsx', "import { render } from '@testing-library/react';\n", 'support'],
      ['test.js', jsTest('a'), 'test'],
      ['test/plain.js', "const assert = require('assert');\nassert.ok(1);\n", 'test'],
      ['lib/test/deep.js', jsTest('b'), 'test'],
      ['src/spec/parser.test.js', jsTest('c'), 'test'],
      ['app/tests.py', 'class A(TestCase):\n    pass\n', 'test'],
      ['testing/test_a.py', 'def test_a():\n    pass\n', 'test'],
      ['tests/data/test_load.py', 'def test_b():\n    pass\n', 'test'],
      ['tests/api.rs', '#[test]\nfn a() {}\n', 'test'],
      ['src/x/tests.rs', '#[test]\nfn b() {}\n', 'test'],
      ['src/test_runner.rs', rust('a', 'b'), 'test+code'],
      ['src/test/java/ATest.java', '  @Test\n  void a() {}\n', 'test'],
      ['App.Tests/A.cs', '  [Fact]\n', 'test'],
      ['web/vite.config.ts', 'export default { test: {} };\n', 'setting'],
    ];
    const settings = { gate: { tests: ['qa'], settings: ['*.cfg'] } };
    const { change } = await changeOf({ x: '' }, Object.fromEntries(rows), { settings });
    assert.deepEqual(kindsOf(change), Object.fromEntries(rows.map(([path, , kind]) => [path, kind])));
  });

  it('follows the checks to their scripts, but not into the product', async () => {
    const scripts = {
      test: 'npm run unit && ./run-tests.sh && node cli.js --help && node bin/check.js',
      pretest: 'eslint scripts/linted.js && node src/check.js',
      unit: 'cross-env A=1 node -r ./hooks scripts/go.js',
      release: 'node scripts/release.js',
    };
    const kinds = {
      'hooks.js': 'setting',
      'scripts/go.js': 'setting',
      'run-tests.sh': 'setting',
      'tools/inner.py': 'setting',
      Makefile: 'setting',
      'ci/lint.sh': 'setting',
      'qa/a.txt': 'support',
      'ci/deploy.sh': 'code',
      'cli.js': 'code',
      'bin/check.js': 'code',
      'src/check.js': 'code',
      'scripts/linted.js': 'code',
      'scripts/release.js': 'code',
    };
    const texts = {
      'run-tests.sh': 'python3 tools/inner.py\n',
      Makefile: 'lint: style\nstyle:\n\t@sh ci/lint.sh\ndeploy:\n\tci/deploy.sh\n',
    };
    const each = (value) =>
      Object.fromEntries(Object.keys(kinds).map((name) => [`tests/app/${name}`, value(name)]));
    const { change } = await changeOf(
      {
        ...each((name) => texts[name] ?? ''),
        'tests/app/package.json': json({ scripts, bin: { x: './bin/check.js' } }),
      },
      each(() => 'changed\n'),
      {
        subfolder: 'tests/app',
        settings: { checks: { test: 'npm test', lint: { run: 'make lint' } }, gate: { tests: ['qa/**'] } },
      },
    );
    assert.deepEqual(
      kindsOf(change),
      each((name) => kinds[name]),
    );
  });

  it('looks at which part of a mixed file changed', async () => {
    const rows = [
      ['a/package.json', json({ scripts: { test: 'a' }, dependencies: { x: '1' } }), ['"1"', '"2"'], 'code'],
      ['b/package.json', json({ scripts: { test: 'b' } }), ['"b"', '"true"'], 'setting'],
      [
        'a/pyproject.toml',
        '[project]\ndependencies = [\n  "x",\n]\n[tool.ruff]\na = 1\n',
        ['"x"', '"y"'],
        'code',
      ],
      ['b/pyproject.toml', '[tool.pytest.ini_options]\nx = [\n  ["a"]\n]\ny = 1\n', ['1', '2'], 'setting'],
      ['setup.cfg', '[metadata]\nversion = 1\n[flake8]\nmax = 1\n', [/1/g, '2'], 'setting+code'],
      ['tox.ini', '[testenv]\ndeps =\n  x==1\ncommands = pytest\n', ['1', '2'], 'code'],
      ['a/Cargo.toml', '[lib]\nname = "a"\n', ['"a"', '"a"\ntest = false'], 'setting'],
      ['b/Cargo.toml', '[dev-dependencies]\nx = "1"\n', ['1', '2'], 'code'],
      ['a/src/lib.rs', rust('one', 'old'), ['old', 'new'], 'test'],
      ['b/src/lib.rs', rust('one', 'old'), ['one', 'two'], 'code'],
    ];
    const edits = Object.fromEntries(rows.map(([path, text, edit]) => [path, text.replace(...edit)]));
    const { change } = await changeOf(Object.fromEntries(rows), edits);
    assert.deepEqual(kindsOf(change), Object.fromEntries(rows.map(([path, , , kind]) => [path, kind])));
  });
});

describe('gate: overlays', () => {
  const base = {
    'src/a.js': 'old\n',
    'test/a.test.js': jsTest('a'),
    'test/gone.test.js': 'test.todo("something else entirely");\n',
    'test/moved.test.js': jsTest('moved').repeat(3),
    'package.json': json({ scripts: { test: 'mocha' }, dependencies: { x: '1' } }),
    'pyproject.toml': '[project]\nversion = "1"\n[tool.ruff]\nselect = ["E"]\n',
    'src/lib.rs': rust('one', 'old'),
  };
  const edits = {
    'src/a.js': 'new\n',
    'test/a.test.js': jsTest('weaker'),
    'test/gone.test.js': null,
    'test/moved.test.js': null,
    'test/here.test.js': base['test/moved.test.js'],
    'test/new.test.js': 'describe("new", function () {});\n',
    '.mocharc.json': '{}\n',
    'package.json': json({ scripts: { test: 'true' }, dependencies: { x: '2' }, mocha: {} }),
    'pyproject.toml': '[project]\nversion = "2"\n[tool.mypy]\nstrict = false\n',
    'src/lib.rs': rust('two', 'new'),
    'src/extra.rs': rust('extra', 'more'),
  };
  let whole;
  before(async () => (whole = await changeOf(base, edits)));

  it('restores the base’s tests and settings, and only those parts of mixed files', async () => {
    const { commit, restored } = ok(await withBaseTests(whole.change));
    assert.deepEqual(await whole.treeOf(commit), {
      ...base,
      'src/a.js': 'new\n',
      'test/new.test.js': edits['test/new.test.js'],
      'package.json': json({ scripts: { test: 'mocha' }, dependencies: { x: '2' } }),
      'pyproject.toml': '[project]\nversion = "2"\n[tool.ruff]\nselect = ["E"]\n',
      'src/lib.rs': rust('two', 'old'),
      'src/extra.rs': edits['src/extra.rs'],
    });
    assert.deepEqual(
      restored.map(({ path }) => path),
      [
        '.mocharc.json',
        'package.json',
        'pyproject.toml',
        'src/lib.rs',
        'test/a.test.js',
        'test/gone.test.js',
        'test/here.test.js',
      ],
    );
  });

  it('combines the base’s code with the commit’s tests and settings', async () => {
    assert.deepEqual(await whole.treeOf(ok(await withNewTests(whole.change))), {
      ...Object.fromEntries(Object.entries(edits).filter(([, text]) => text !== null)),
      'src/a.js': 'old\n',
      'package.json': json({ scripts: { test: 'true' }, dependencies: { x: '1' }, mocha: {} }),
      'pyproject.toml': '[project]\nversion = "1"\n[tool.mypy]\nstrict = false\n',
      'src/lib.rs': `${rust('one', 'new')}\n#[cfg(test)]\nmod extra;\n`,
      'src/extra.rs': edits['src/extra.rs'].replace(/.*\n/, ''),
    });
  });

  it('makes no commit if nothing would differ', async () => {
    const added = await changeOf({ 'a.js': '1' }, { 'a.js': '2', 'a.test.js': jsTest('a') });
    assert.equal(await withBaseTests(added.change), undefined);
    const untested = await changeOf({ 'a.js': '1' }, { 'a.js': '2', 'tsconfig.json': '{}' });
    assert.equal(await withNewTests(untested.change), undefined);
  });

  for (const [folder, stays] of [
    ['fresh/', true],
    ['old/', false],
    ['', false],
  ]) {
    it(`${stays ? 'keeps' : 'takes away'} the settings beside a new ${folder}composer.json`, async () => {
      const { change } = await changeOf(
        { 'old/a.php': 'a' },
        { [`${folder}composer.json`]: '{}', [`${folder}phpunit.xml`]: '<phpunit/>' },
      );
      const restored = ok(await withBaseTests(change))?.restored.map(({ path }) => path);
      assert.deepEqual(restored, stays ? undefined : [`${folder}phpunit.xml`]);
    });
  }

  it('keeps a setting off the base when it may be the fix', async () => {
    const { change, treeOf } = await changeOf(
      { 'tsconfig.json': 'old' },
      { 'tsconfig.json': 'new', 'a.test.js': 't', 'README.md': 'r', 'docs/a.png': 'p', 'yarn.lock': 'l' },
    );
    assert.deepEqual(await treeOf(ok(await withNewTests(change))), {
      'tsconfig.json': 'old',
      'a.test.js': 't',
    });
  });

  for (const [changed, stays] of [
    ['test/helpers.js', false],
    ['tests/conftest.py', false],
    ['test/data.json', true],
  ]) {
    it(`${stays ? 'keeps' : 'leaves out'} new tests when ${changed} changed`, async () => {
      const { change, treeOf } = await changeOf(
        { [changed]: 'old' },
        { [changed]: 'new', 'test/b.test.js': jsTest('b') },
      );
      const tree = await treeOf(ok(await withBaseTests(change)).commit);
      assert.deepEqual(tree, { [changed]: 'old', ...(stays && { 'test/b.test.js': jsTest('b') }) });
    });
  }

  it('leaves out the new Go tests that would not compile beside the old', async () => {
    const go = (...bodies) => `package p\n\n${bodies.map((body) => `func ${body}\n`).join('')}`;
    const { change, treeOf } = await changeOf(
      { 'p/a_test.go': go('init() {}', 'TestA() {}', 'TestMoved() {}') },
      {
        'p/a_test.go': go('init() {}', 'TestA() {}', 'helper() {}'),
        'p/moved_test.go': go('TestMoved() {}', 'second() {}'),
        'p/needs_test.go': go('TestB() { helper() }'),
        'p/chain_test.go': go('TestC() { second() }'),
        'p/fine_test.go': go('init() {}', 'TestD() {}'),
        'q/other_test.go': go('TestMoved() {}'),
      },
    );
    const tree = await treeOf(ok(await withBaseTests(change)).commit);
    assert.deepEqual(Object.keys(tree), ['p/a_test.go', 'p/fine_test.go', 'q/other_test.go']);
  });
});

describe('gate: review hints', () => {
  it('points at edited tests, source read as text, and source that knows of tests', async () => {
    const old = "if (process.env.NODE_ENV === 'test') quiet();\n";
    const { change } = await changeOf(
      { 'a.test.js': jsTest('a'), 'b.test.js': jsTest('b'), 'old.js': old, 'lib.rs': rust('one', 'a') },
      {
        'a.test.js': `// A\n${jsTest('a').replace('a()', 'true')}`,
        'b.test.js': `${jsTest('b')}readFileSync('fixtures/in.js');\n`,
        'c.test.js': "\nconst text = readFileSync('src/a.js', 'utf8');\n",
        'old.js': `${old}// JEST_WORKER_ID\nconst test = 'test';\n`,
        'lib.rs': rust('two', 'a'),
        'docs/env.js': old,
        'env.js': old,
        'env.py': 'import os\nif "PYTEST_CURRENT_TEST" in os.environ: pass\n',
        'env.go': 'package p\nimport (\n\t"testing"\n)\n',
        'made.js': '// @generated\n',
        'patch.js': 'assert.equal = () => {};\n',
      },
    );
    assert.deepEqual(
      ok(await findReviewHints(change)).map(({ file, line }) => `${file}:${line}`),
      [
        'docs/env.js:1',
        'env.go:3',
        'env.js:1',
        'env.py:2',
        'patch.js:1',
        'c.test.js:2',
        'a.test.js:3',
        'made.js:undefined',
      ],
    );
  });

  it('points at every file that the reviewer’s diff leaves out as generated', async () => {
    const marked = (text) => `# @generated\n${text}\n`;
    const hidden = {
      '.golangci.yml': marked('unseen setting'),
      'deploy.yml': marked('unseen job'),
      'vendor/a.py': marked('unseen library'),
      'a.min.js': 'unseen\n',
      'old.yml': marked('unseen edit'),
    };
    const { change } = await changeOf(
      { 'old.yml': marked('a'), 'hand.yml': 'a\n' },
      { ...hidden, 'hand.yml': marked('shown edit'), 'word.txt': '@generated\nshown word\n' },
    );
    const patch = ok(await change.repository.patch(change.base, change.commit, 60_000));
    assert.doesNotMatch(patch, /unseen/);
    assert.match(patch, /shown edit[^]*shown word/);
    assert.deepEqual(
      ok(await findReviewHints(change)).map(({ file }) => file),
      Object.keys(hidden),
    );
  });

  it('limits how many it gives', async () => {
    const many = (text) =>
      Object.fromEntries(Array.from({ length: 40 }, (_, index) => [`${index}.test.js`, text]));
    const pointers = ok(await findReviewHints((await changeOf(many('a\n'), many('b\n'))).change));
    assert.deepEqual(pointers.slice(15), [{ message: 'The same goes for 25 more files.' }]);
  });
});
