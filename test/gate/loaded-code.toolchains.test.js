// A Python package that is installed in editable mode, which is a .pth file that names the checkout.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { runCli } from '../helpers/project.js';
import { git, makeRepository, writeFiles } from '../helpers/scratch.js';
import { toolchainEnvironment } from '../helpers/toolchains.js';

describe('an editable install', () => {
  it("proves nothing until the tests load the worktree's package", async () => {
    const { dir } = makeRepository({
      '.gitignore': '__pycache__\n',
      'release.py': 'print("Released")\n',
      'src/shop/__init__.py': 'def add(a, b):\n    return a + b\n',
      'tests/test_add.py': 'from shop import add\n\n\ndef test_add():\n    assert add(2, 3) == 5\n',
    });
    const env = toolchainEnvironment();
    const packages = execFileSync('python3', ['-m', 'site', '--user-site'], { env, encoding: 'utf8' });
    writeFiles(packages.trim(), { 'shop.pth': `${dir}/src\n` });
    git(dir, 'switch', '-q', '-c', 'change');
    writeFiles(dir, { 'src/shop/__init__.py': 'def add(a, b):\n    return 0\n' });
    git(dir, 'commit', '-qam', 'Simplify add');
    git(dir, 'switch', '-q', 'main');

    async function firstFinding(test) {
      writeFiles(dir, { 'tflo.json': JSON.stringify({ checks: { test } }) });
      const { code, json } = await runCli(['prove', 'change', '--no-review', '--json'], { cwd: dir, env });
      assert.equal(code, 1);
      return json.findings[0].message;
    }
    assert.match(await firstFinding('pytest'), /do not load the worktree's code.*src\/shop/);
    assert.match(await firstFinding('PYTHONPATH=src pytest'), /1 test failed/);
  });
});
