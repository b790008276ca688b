// The real git-crypt, husky and Python in tflo's worktrees.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import path from 'node:path';
import { branch, closeProjects, makeProject } from '../../helpers/project.js';
import { git, writeFiles } from '../../helpers/scratch.js';
import { jsTools, toolchainEnvironment } from '../../helpers/toolchains.js';

const sh = (cwd, env, script) =>
  execFileSync('sh', ['-ec', script], { cwd, env, encoding: 'utf8', stdio: 'pipe' });
const encrypt = `git-crypt init; echo '*.secret filter=git-crypt diff=git-crypt' > .gitattributes; echo old > old.secret
  git add -A; git commit -qm 'Keep a secret'; git push -q`;

// This folder's files load as CommonJS, which cannot `require` the adapters.
let assertFails, commitAll, commitFiles, newScope, project, read;
async function loadFixture() {
  ({ assertFails, commitAll, commitFiles, newScope, project, read } =
    await import('../../helpers/git-fixture.js'));
}

describe('git-crypt', () => {
  before(loadFixture);
  afterEach(closeProjects);

  it('gives the checks the files in the clear, and the remote the files encrypted', async () => {
    const write = { 'add.js': 'module.exports = (a, b) => a + b;\n', 'new.secret': 'new\n' };
    const shop = await makeProject({
      script: [{ role: 'developer', write }],
      settings: { checks: { test: 'node test.js && grep -qx old old.secret' } },
    });
    shop.env.PATH = toolchainEnvironment().PATH;
    sh(shop.dir, shop.env, encrypt);
    await shop.expect(0, 'start');
    assert.ok(git(shop.bare, 'show', `${branch}:new.secret`).startsWith('\0GITCRYPT'));
    assert.equal(sh(shop.dir, shop.env, `git cat-file --filters origin/${branch}:new.secret`), 'new\n');
  });

  it('decrypts nothing for a role that only comments, and pushes no secret from a locked checkout', async () => {
    const env = toolchainEnvironment();
    const p = await project(undefined, { remote: true, env });
    sh(p.dir, env, encrypt);
    const commit = git(p.dir, 'rev-parse', 'HEAD');
    await p.reopen();
    const plain = await p.acquire('reader', { commit, isPlain: true, branch: undefined });
    assert.ok(read(plain.dir, 'old.secret').startsWith('\0GITCRYPT'));
    sh(p.dir, env, 'git-crypt export-key ../key; git-crypt lock');
    await p.reopen();
    const worktree = await p.acquire('one', { commit });
    writeFiles(worktree.dir, { 'new.secret': 'new\n' });
    const pushed = await p.repository.push(await commitAll(worktree), 'one', newScope());
    assertFails(pushed, 'refused', /committed in the clear.*new\.secret/);
    await p.release('one');
    sh(p.dir, env, 'git-crypt unlock ../key');
    await p.reopen();
    assert.equal(read((await p.acquire('two', { commit })).dir, 'old.secret'), 'old\n');
  });
});

describe('husky', () => {
  before(loadFixture);
  it('refuses a push from its pre-push script', async () => {
    const files = { '.husky/pre-push': 'read ref _; echo "No $ref on $1: $(cat work.txt)"; exit 1\n' };
    const p = await project(files, { remote: true, setup: `node ${path.join(jsTools, 'husky/bin.js')}` });
    const commit = commitFiles((await p.acquire('one')).dir, { 'work.txt': 'work' });
    assertFails(
      await p.repository.push(commit, 'one', newScope()),
      'refused',
      /No refs\/heads\/one on origin: work/,
    );
  });
});

describe('a virtual environment', () => {
  before(loadFixture);
  it('loads the code of the ticket that reuses it, without being made again', async () => {
    const env = toolchainEnvironment();
    // The file that `pip install -e` writes, without needing pip.
    const setup = `python3 -m venv --without-pip .venv && cd .venv/lib/*/site-packages && echo "$OLDPWD/src" > shop.pth`;
    const p = await project({ 'src/shop.py': '' }, { env, setup });
    await p.acquire('one', { ticket: '1' });
    await p.release('one');
    const { dir } = await p.acquire('two', { ticket: '2' });
    const loaded = sh(
      dir,
      env,
      `. .venv/bin/activate; python -c 'import shop; print(shop.__file__, end="")'`,
    );
    assert.deepEqual([loaded, p.setups.length], [path.join(dir, 'src/shop.py'), 1]);
  });
});
