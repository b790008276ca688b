// Which of a Python test's imports show that it has another copy of a package.
import assert from 'node:assert/strict';
import { runCli } from '../helpers/project.js';
import { git, makeRepository, scratchFolder, writeFiles } from '../helpers/scratch.js';
import { toolchainEnvironment } from '../helpers/toolchains.js';

const shop = (body) => `def add(a, b):\n    return ${body}\n`;
const test = (top) =>
  `import unittest\n${top}\nclass T(unittest.TestCase):\n    def test_add(self):\n        from shop import add\n        self.assertEqual(add(2, 3), 5)\n`;

async function prove(files, edits, installed) {
  const [{ dir }, packages] = [makeRepository(files), scratchFolder('packages')];
  writeFiles(packages, installed);
  git(dir, 'switch', '-qc', 'change');
  writeFiles(dir, edits);
  git(dir, 'commit', '-qam', 'Change');
  git(dir, 'switch', '-q', 'main');
  const checks = { test: `PYTHONPATH=${packages} python3 -B -m unittest -v` };
  writeFiles(dir, { 'tflo.json': JSON.stringify({ checks }) });
  return runCli(['prove', 'change', '--no-review'], { cwd: dir, env: toolchainEnvironment() });
}

describe("a Python test's import", () => {
  it('shows another copy though it stands inside a function', async () => {
    const { code, all } = await prove(
      { 'src/shop/__init__.py': shop('a + b'), 'tasks/__init__.py': '', 'test_add.py': test('import tasks') },
      { 'src/shop/__init__.py': shop('0') },
      { 'shop/__init__.py': shop('a + b') },
    );
    assert.deepEqual([code, /do not load the worktree's code/.test(all)], [1, true], all);
  });

  it('shows nothing if it is of a library that a folder is named after', async () => {
    const { code, all } = await prove(
      {
        'shop/__init__.py': shop('a + b'),
        'alembic/env.py': '',
        'test_add.py': test('import alembic.config'),
      },
      { 'alembic/env.py': 'import shop\n' },
      { 'alembic/__init__.py': '', 'alembic/config.py': '' },
    );
    assert.equal(code, 0, all);
  });
});
