import assert from 'node:assert/strict';
import path from 'node:path';
import { detectChecks } from '../../src/onboarding/detect/checks.ts';
import { settingsSchema } from '../../src/model/settings.ts';
import { scratchFolder, writeFiles } from '../helpers/scratch.js';

const report = 'tflo-junit.xml';
const xunit = `--reporter xunit --reporter-options output=${report}`;
const vitestFlags = `--reporter=default --reporter=junit --outputFile.junit=${report}`;
const pytestFlags = `--continue-on-collection-errors --junitxml=${report} -o junit_family=xunit1`;
const mocha = (command, direct) => ({
  run: `${command} ${xunit}`,
  report,
  ...(direct && { files: `${direct} ${xunit} {files}` }),
});
const npmMocha = 'npm exec --no -- mocha';
const nodeTest = (run, flags = '') => ({ run, files: `node ${flags}--test --test-reporter=tap {files}` });
const pytest = (python) => ({ run: `${python} ${pytestFlags}`, report });
const withFiles = (check, flags = '') => ({ ...check, files: `${check.run}${flags} {files}` });
const jestFiles = (check) => withFiles(check, ' --passWithNoTests --runTestsByPath');
const npm = (scripts, rest, prefix = '') => ({
  [`${prefix}package.json`]: JSON.stringify({ scripts, ...rest }),
});

/** Each row is a name, the files, the checks with `build`, `setup` and `preview` among them, and what is special about the machine. */
function table(title, rows) {
  describe(`detecting ${title}`, () => {
    for (const [name, files, { build, setup, preview, ...checks }, { below = '', ...machine } = {}] of rows) {
      it(name, () => {
        const folder = scratchFolder();
        writeFiles(folder, files);
        const offer = detectChecks(path.join(folder, below), { isWindows: false, nodeMajor: 20, ...machine });
        const { setup: offeredSetup, ...rest } = offer;
        assert.deepEqual(rest, { checks, ...(build && { build }), ...(preview && { preview }) });
        if (setup !== undefined) assert.equal(offeredSetup ?? null, setup);
        assert.deepEqual(settingsSchema.parse(offer).checks, checks);
      });
    }
  });
}

table('nothing', [
  ['an empty folder', {}, {}],
  ["npm init's script", npm({ test: 'echo "Error: no test specified" && exit 1' }), {}],
  ['a broken manifest', { 'package.json': '[1, {' }, {}],
  ['values of the wrong kind', npm({ test: 5 }, { workspaces: 7, name: [] }), {}],
]);

table('the package manager', [
  [
    'pnpm',
    { ...npm({ test: 'mocha' }), 'pnpm-lock.yaml': '' },
    { test: mocha('pnpm run test', 'pnpm exec mocha') },
  ],
  ['yarn', { ...npm({ test: 'mocha' }), 'yarn.lock': '' }, { test: mocha('yarn test', 'yarn run mocha') }],
  ['bun', { ...npm({ test: 'uvu' }), 'bun.lock': '' }, { test: 'bun run test' }],
  ['by its field', npm({ test: 'uvu' }, { packageManager: 'pnpm@10.0.0' }), { test: 'pnpm test' }],
  [
    'further up',
    { '.git/HEAD': '', 'yarn.lock': '', ...npm({ test: 'uvu' }, {}, 'apps/web/') },
    { test: 'yarn test' },
    { below: 'apps/web' },
  ],
]);

const plain = (script) => [script, npm({ test: script }), { test: 'npm test' }];

table('per-test results', [
  [
    'mocha',
    npm({ test: 'nyc --reporter=text mocha -R dot "test/**"' }),
    { test: mocha('npm test --', `${npmMocha} -R dot`) },
  ],
  [
    'node:test',
    npm({ test: 'node --import tsx --test' }),
    { test: nodeTest('npm test -- --test-reporter=tap', '--import tsx ') },
  ],
  [
    'node:test with paths, on a Node that prints TAP',
    npm({ test: 'node --test t/*.js' }),
    { test: nodeTest('npm test') },
  ],
  [
    'node:test with paths, on one that does not',
    npm({ test: 'node --test t/*.js' }),
    { test: nodeTest('node --test --test-reporter=tap t/*.js') },
    { nodeMajor: 24 },
  ],
  ['jest', npm({ test: 'jest' }), { test: jestFiles({ run: 'npm test -- --verbose' }) }],
  [
    'jest-junit on Windows',
    npm({ test: 'jest --coverage' }, { devDependencies: { 'jest-junit': '*' } }),
    { test: 'npm test -- --verbose' },
    { isWindows: true },
  ],
  [
    'jest started by node, with a filter',
    npm({ test: 'node --experimental-vm-modules node_modules/jest/bin/jest.js src' }),
    { test: 'npm test -- --verbose' },
  ],
  [
    'jest with a threshold',
    npm({ test: 'jest' }, { jest: { coverageThreshold: {} } }),
    { test: 'npm test -- --verbose' },
  ],
  [
    'vitest',
    npm({ test: 'vitest' }),
    { test: withFiles({ run: `npm test -- --run ${vitestFlags}`, report }, ' --passWithNoTests') },
  ],
  [
    'vitest with a root of its own',
    { ...npm({ test: 'vitest run' }), 'vite.config.ts': "export default { root: 'web' }" },
    { test: { run: `npm test -- ${vitestFlags}`, report: `**/${report}` } },
  ],
  [
    'a script that calls another',
    npm({ test: 'npm run unit', unit: 'mocha' }),
    { test: mocha('npm run unit --', npmMocha) },
  ],
  [
    'after an unknown step',
    npm({ test: 'eslint . && node seed.js && mocha' }),
    { test: mocha('npm test --') },
  ],
  ['after tidying up', npm({ test: 'rm -rf tmp && mocha' }), { test: mocha('npm test --') }],
  ['after a linter that rewrites', npm({ test: 'eslint --fix . && mocha' }), { test: mocha('npm test --') }],
  ...[
    'mocha | tee log',
    'eslint . ; mocha',
    'eslint . && mocha $FLAGS',
    'eslint . && mocha "unclosed',
    'cd server && mocha',
    'mocha a && mocha b',
    'mocha && tsc',
    'mocha && node upload.js',
    'node --test --test-reporter=dot',
    'turbo run test',
    'npm test',
  ].map(plain),
]);

table('a test script that does more', [
  [
    'commands in a row',
    npm({ test: 'eslint . && tsc && cross-env A="x && y" mocha' }),
    {
      test: withFiles(mocha('npm exec --no -- cross-env A="x && y" mocha')),
      lint: 'npm exec --no -- eslint .',
      build: 'npm exec --no -- tsc',
    },
  ],
  [
    'scripts in a row',
    npm({ test: 'npm run lint && npm run unit', lint: 'eslint . && prettier -c .', unit: 'mocha' }),
    { test: mocha('npm run unit --', npmMocha), lint: 'npm run lint' },
  ],
  [
    'hooks',
    npm({ pretest: 'npm run build', test: 'mocha', posttest: 'eslint .', build: 'node make.js' }),
    {
      test: mocha('npm test --ignore-scripts --', npmMocha),
      lint: 'npm run posttest',
      build: 'npm run build',
    },
  ],
  [
    'hooks under pnpm',
    { ...npm({ pretest: 'tsc --noEmit', test: 'TZ=UTC mocha' }), 'pnpm-lock.yaml': '' },
    { test: withFiles(mocha('TZ=UTC pnpm exec mocha')), typecheck: 'pnpm run pretest' },
  ],
  [
    'hooks that Yarn does not run',
    { ...npm({ pretest: 'eslint .', test: 'uvu' }), 'yarn.lock': '', '.yarnrc.yml': '' },
    { test: 'yarn test' },
  ],
  [
    'run-s',
    npm({ test: 'run-s test:*', 'test:style': 'prettier -c .', 'test:types': 'tsd', 'test:js': 'mocha' }),
    {
      test: mocha('npm run test:js --', npmMocha),
      format: 'npm run test:style',
      typecheck: 'npm run test:types',
    },
  ],
  [
    'a command that a script also holds',
    npm({ test: 'xo && node test.js', lint: 'xo' }),
    { test: 'node test.js', lint: 'npm run lint' },
  ],
  [
    'a second linter, and a compiler that emits nothing',
    {
      ...npm({ test: 'tsc && xo && ava', lint: 'stylelint a.css' }),
      'tsconfig.json': '{ "compilerOptions": { "noEmit": true } }',
    },
    {
      test: withFiles({ run: 'npm exec --no -- ava' }),
      lint: 'npm run lint',
      xo: 'npm exec --no -- xo',
      typecheck: 'npm exec --no -- tsc',
    },
  ],
  [
    'two suites',
    npm({ test: 'xo && npm run a && npm run b', a: 'mocha a', b: 'mocha b' }),
    { test: 'npm run a && npm run b', lint: 'npm exec --no -- xo' },
  ],
]);

const built = npm({ test: 'uvu', build: 'tsc' }, { main: 'dist/index.js' });

table('a build', [
  [
    'for tests of the output',
    { ...built, 'test/a.js': "import '../dist/a.js'" },
    { test: 'npm test', build: 'npm run build' },
  ],
  [
    'for tests of the entry',
    { ...built, 'test/a.js': "require('..')" },
    { test: 'npm test', build: 'npm run build' },
  ],
  ['not for tests of the sources', { ...built, 'test/a.js': "import '../src/a.js'" }, { test: 'npm test' }],
  [
    'not for a folder that git keeps',
    { ...built, 'lib/a.js': '', 'test/a.js': "import '../lib/a.js'" },
    { test: 'npm test' },
  ],
  [
    'for a folder that git ignores',
    { ...built, 'lib/a.js': '', '.gitignore': '/lib/\n', 'test/a.js': "import '../lib/a.js'" },
    { test: 'npm test', build: 'npm run build' },
  ],
]);

const members = (second = 'mocha') => ({
  ...npm({ test: 'mocha' }, { name: 'app', dependencies: { core: '*' } }, 'packages/app/'),
  ...npm({ test: second, build: 'tsc' }, { name: 'core', main: 'dist/a.js' }, 'packages/core/'),
  ...npm({ test: 'jest' }, { name: 'old' }, 'packages/old/'),
});
const workspaces = ['packages/*', '!packages/old'];
const pnpmFile = {
  'pnpm-workspace.yaml': "packages:\n  - 'packages/*' # ours\n  - '!packages/old'\nother:\n  - x\n",
};
const inEach = 'pnpm -r --workspace-concurrency=1 --no-bail run test';

table('workspaces', [
  [
    'npm',
    { ...npm({}, { workspaces }), ...members() },
    {
      test: { run: `npm run test --workspaces --if-present -- ${xunit}`, report: `**/${report}` },
      build: 'npm run build --workspaces --if-present',
    },
  ],
  [
    'pnpm',
    { ...npm({ test: 'pnpm -r test' }), ...pnpmFile, ...members() },
    { test: { run: `${inEach} ${xunit}`, report: `**/${report}` }, build: 'pnpm -r run build' },
  ],
  [
    'different runners',
    { ...npm({}), ...pnpmFile, ...members('jest') },
    { test: inEach, build: 'pnpm -r run build' },
  ],
  [
    'yarn',
    { ...npm({}, { workspaces: { packages: workspaces } }), 'yarn.lock': '', ...members('ava') },
    {
      test: 'yarn workspace core run test && yarn workspace app run test',
      build: 'yarn workspace core run build',
    },
  ],
]);

table('Python', [
  [
    'pytest by its tests',
    { 'test_a.py': 'def test_a(): pass' },
    { test: withFiles(pytest('python3 -m pytest')) },
  ],
  [
    'a src layout that chooses its tests',
    { 'pytest.ini': '[pytest]\ntestpaths = tests', 'src/a/__init__.py': '' },
    { test: withFiles(pytest('python3 -m pytest -o pythonpath=src')) },
  ],
  [
    'uv, with an extra',
    {
      'uv.lock': '',
      'pyproject.toml':
        '[project.optional-dependencies]\ndocs = ["sphinx"]\ntest = [\n"pytest>=8",\n]\n[tool.ruff.lint]\n[tool.mypy]\nfiles = ["a"]',
    },
    {
      test: withFiles(pytest('uv run --extra test python -m pytest')),
      lint: 'uv run ruff check .',
      typecheck: 'uv run mypy',
    },
  ],
  [
    'poetry',
    { 'poetry.lock': '', 'pyproject.toml': 'pytest = "^8"', 'mypy.ini': '[mypy]\n' },
    { test: withFiles(pytest('poetry run python -m pytest')), typecheck: 'poetry run mypy .' },
  ],
  [
    'unittest',
    { 'tests/test_a.py': 'import unittest' },
    { test: 'python3 -m unittest discover -v -s tests' },
  ],
  ['Django', { 'manage.py': '', 'shop/tests.py': '' }, { test: 'python3 manage.py test' }],
  [
    "not for a script's test",
    { ...npm({ test: 'uvu' }), 'tools/test_a.py': 'def test_a(): pass' },
    { test: 'npm test' },
  ],
]);

const go = { test: 'go test -json -count=1 ./...', lint: 'go vet ./...' };

table('Go and Rust', [
  ['a module', { 'go.mod': '' }, go],
  [
    'a Go workspace',
    { 'go.work': 'go 1.22\nuse (\n\t./a\n\t./b // new\n)\n', '.golangci.yml': '' },
    { test: 'go test -json -count=1 ./a/... ./b/...', lint: 'golangci-lint run ./a/... ./b/...' },
  ],
  ['a crate', { 'Cargo.toml': '[package]' }, { test: 'cargo test --no-fail-fast' }],
  [
    'a Cargo workspace',
    { 'Cargo.toml': '[workspace]\n[workspace.lints.clippy]' },
    { test: 'cargo test --workspace --no-fail-fast', lint: 'cargo clippy --workspace --all-targets' },
  ],
  [
    'two languages',
    { ...npm({ test: 'jest' }), 'go.mod': '' },
    { test: { run: 'npm test -- --verbose' }, 'test-go': go.test, lint: go.lint },
  ],
]);

table('task runners', [
  [
    'make',
    { Makefile: '.PHONY: test\ntest: all\n\t./run\nlint fmt:\n\tx\ntypecheck := 1\n' },
    { test: 'make test', lint: 'make lint' },
  ],
  [
    'make around go',
    { 'go.mod': '', Makefile: 'test:\n\tgo test -race ./...\n' },
    { ...go, test: 'make test GOFLAGS=-v' },
  ],
  [
    'make around pytest',
    { Makefile: 'test:\n\tpytest -q\n' },
    { test: { run: `make test PYTEST_ADDOPTS=--junitxml=${report}`, report } },
  ],
  ['make around npm', { ...npm({ test: 'uvu' }), Makefile: 'test:\n\tnpm test\n' }, { test: 'npm test' }],
  [
    'make over two languages',
    { ...npm({ test: 'uvu' }), 'go.mod': '', Makefile: 'test: a b\n' },
    { ...go, test: 'make test' },
  ],
  [
    'mise',
    {
      'mise.toml': '[env]\ntsc = "x"\n[tasks]\nlint = "x"\n[tasks.test]\nrun = "y"',
      'mise-tasks/type-check': '',
    },
    { test: 'mise run test', lint: 'mise run lint', typecheck: 'mise run type-check' },
  ],
]);

const vite = { dev: 'vite', build: 'vite build' };
table('what real projects have', [
  [
    'a script that rewrites snapshots',
    npm({ snap: 'tap', test: 'tap', posttest: 'eslint .' }),
    { test: 'npm test --ignore-scripts', lint: 'npm run posttest' },
  ],
  [
    'a test script that also checks the docs, lints and audits',
    npm({
      pretest: 'npm run readme && npm run lint',
      test: 'npm run tests-only',
      posttest: "npx npm@'>=10.2' audit --production",
      'tests-only': 'uvu t',
      readme: 'evalmd README.md',
      lint: 'eslint .',
    }),
    { test: 'npm run tests-only', lint: 'npm run lint', build: 'npm run readme' },
  ],
  [
    'no lockfile',
    npm({ test: 'uvu' }, { devDependencies: { uvu: '0' } }),
    { test: 'npm test', setup: 'npm install --no-package-lock' },
  ],
  [
    'a lockfile',
    { ...npm({ test: 'uvu' }, { devDependencies: { uvu: '0' } }), 'package-lock.json': '' },
    { test: 'npm test', setup: null },
  ],
  [
    'Next.js',
    npm({ dev: 'next dev --turbo' }),
    { preview: { run: 'npm run dev -- --port {port}', pages: ['/'] } },
  ],
  ['a library that Vite builds', npm({ dev: 'vite build --watch' }), {}],
  [
    'a wrapper for Maven',
    { 'pom.xml': '', mvnw: '' },
    {
      test: {
        run: './mvnw --batch-mode --no-transfer-progress --fail-at-end test',
        report: '**/target/surefire-reports/TEST-*.xml',
      },
    },
  ],
  [
    'a .NET solution',
    { 'My Shop.sln': '', 'tests/Shop.Specs/Shop.Specs.csproj': '<PackageReference Include="xunit" />' },
    {
      test: {
        run: 'dotnet test "My Shop.sln" --disable-build-servers --logger trx --results-directory tflo-results',
        report: 'tflo-results/*.trx',
      },
    },
  ],
  [
    'PHPUnit from Composer',
    { 'composer.json': '{"require-dev":{"phpunit/phpunit":"^10.5 || ^11"}}', 'phpunit.xml.dist': '' },
    {
      test: withFiles({ run: `vendor/bin/phpunit --do-not-cache-result --log-junit ${report}`, report }),
      setup: 'composer install --no-interaction',
    },
  ],
  [
    'Rails',
    { Gemfile: '', 'Gemfile.lock': '', 'bin/rails': '', 'test/cart_test.rb': '' },
    { test: withFiles({ run: 'bin/rails test --verbose' }), setup: null },
  ],
]);

describe('detecting a site with a build and no tests', () => {
  const detect = (files) => {
    const folder = scratchFolder();
    writeFiles(folder, { ...npm(vite), ...files });
    return detectChecks(folder, { isWindows: false });
  };

  it('makes the build a check, and offers a preview', () =>
    assert.deepEqual(detect({}), {
      checks: { test: false, build: 'npm run build' },
      preview: { run: 'npm run dev -- --port {port} --strictPort', pages: ['/'] },
    }));

  it('does not say that it has no tests if a file looks like one', () =>
    assert.deepEqual(detect({ 'src/cart.spec.ts': '' }).checks, { build: 'npm run build' }));
});
