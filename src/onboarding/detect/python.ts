// Detects the checks of a Python project: pytest, Django or unittest, and ruff and mypy.
import type { CheckSetting } from '../../model/settings.ts';
import { tomlTable } from '../../support/toml.ts';
import { reportFile, type DetectedChecks } from './detected-checks.ts';
import type { ProjectFiles } from './tree.ts';

const managers = { 'uv.lock': 'uv', 'poetry.lock': 'poetry', 'pdm.lock': 'pdm', 'Pipfile.lock': 'pipenv' };
const configFile =
  /^(pyproject\.toml|setup\.(py|cfg)|tox\.ini|\.?pytest\.(ini|toml)|Pipfile|[\w-]*requirements[\w/-]*\.txt)$/;
const testFile = /(^|\/)(test_[^/]*|[^/]*_test|tests)\.py$/;
const otherManifests =
  'package.json go.mod Cargo.toml Gemfile composer.json pom.xml build.gradle CMakeLists.txt'.split(' ');
const maxFilesRead = 50;

export function detectPython(tree: ProjectFiles): DetectedChecks {
  const { files, has, read } = tree;
  const configs = files.filter((file) => configFile.test(file));
  // A lone Python test does not make a project in another language a Python project.
  if (configs.length === 0 && otherManifests.some(has)) return { checks: {} };
  const config = [...configs, 'mypy.ini', '.mypy.ini'].map(read).join('\n');
  const test = testCheck(tree, config);
  const tool = (name: string) => tomlTable(read('pyproject.toml'), 'tool', name);
  const usesRuff = has('ruff.toml') || has('.ruff.toml') || tool('ruff');
  const mypyIni = config.split(/^(?=\[)/m).find((section) => section.startsWith('[mypy]'));
  const mypyToml = tool('mypy');
  // `[[tool.mypy.overrides]]` alone does not show that the project is checked with mypy.
  const mypyKeys = mypyToml && Object.keys(mypyToml);
  const mypy =
    mypyKeys && mypyKeys.join() !== 'overrides'
      ? mypyKeys
      : mypyIni?.split('\n').map((line) => line.split(/\s*=/, 1).join());
  const namesTargets = mypy?.some((key) => ['files', 'packages', 'modules'].includes(key));
  const mypyTarget = namesTargets ? '' : has('src') ? ' src' : ' .';
  return {
    checks: {
      ...(test && { test }),
      ...(usesRuff && { lint: `${prefixFor(tree, 'ruff')}ruff check .` }),
      ...(mypy && { typecheck: `${prefixFor(tree, 'mypy')}mypy${mypyTarget}` }),
    },
  };
}

/** Returns the prefix, such as `uv run `, that runs a tool in the project's own environment. */
function prefixFor({ has, read, ancestors }: ProjectFiles, tool: string): string {
  const manager = Object.entries(managers).find(([lock]) => ancestors.some((up) => has(up + lock)))?.[1];
  if (manager !== 'uv') return manager ? `${manager} run ` : '';
  // uv installs an extra only when asked to.
  const extras = tomlTable(read('pyproject.toml'), 'project', 'optional-dependencies') ?? {};
  const extra = Object.keys(extras).find(
    (name) => /^[\w-]+$/.test(name) && new RegExp(`"${tool}\\b`).test(JSON.stringify(extras[name])),
  );
  return extra ? `uv run --extra ${extra} ` : 'uv run ';
}

function testCheck(tree: ProjectFiles, config: string): CheckSetting | undefined {
  const { files, has, read } = tree;
  const tests = files.filter((file) => testFile.test(file));
  const prefix = prefixFor(tree, 'pytest');
  const python = prefix ? `${prefix}python` : 'python3';
  const usesPytest =
    /\bpytest\b/.test(config) ||
    files.some((file) => /(^|\/)(conftest\.py|pytest\.ini)$/.test(file)) ||
    tests.slice(0, maxFilesRead).some((file) => /^((import|from) pytest|def test_)/m.test(read(file)));
  if (usesPytest) return pytestCheck(tree, config, python);
  if (has('manage.py')) return `${python} manage.py test`;
  const [first] = tests;
  if (first === undefined) return undefined;
  // unittest's discovery does not enter a folder that is not a package.
  const folder = /^tests?(?=\/)/.exec(first)?.[0];
  if (folder && !has(`${folder}/__init__.py`)) return `${python} -m unittest discover -v -s ${folder}`;
  return { run: `${python} -m unittest discover -v`, files: `${python} -m unittest -v {files}` };
}

function pytestCheck({ files }: ProjectFiles, config: string, python: string): CheckSetting {
  // An editable install points at the user's checkout, so the worktree's sources have to come first.
  const needsPath =
    python === 'python3' &&
    files.some((file) => /^src\/.*\.py$/.test(file)) &&
    !/\bpythonpath\b/.test(config);
  const run = [
    `${python} -m pytest`,
    ...(needsPath ? ['-o pythonpath=src'] : []),
    // Otherwise one file that cannot be imported stops every test.
    '--continue-on-collection-errors',
    // Only the older xunit1 format names each test's file.
    `--junitxml=${reportFile} -o junit_family=xunit1`,
  ].join(' ');
  return { run, report: reportFile, files: `${run} {files}` };
}
