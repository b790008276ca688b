// With the sandbox on, tflo starts filters away from the worktree. The real Git LFS and git-crypt must not mind.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { commitAll, project, read } from '../../helpers/git-fixture.js';
import { closeServers, startServer } from '../../helpers/sandbox.js';
import {
  bareEnvironment,
  git,
  sandboxEnvironment,
  scratchFolder,
  writeFiles,
} from '../../helpers/scratch.js';

async function withTool(files, prepare) {
  const [bin, program] = [scratchFolder('bin'), `git-${prepare[0]}`];
  symlinkSync(
    execFileSync('sh', ['-c', `command -v ${program}`], { encoding: 'utf8' }).trim(),
    path.join(bin, program),
  );
  const env = bareEnvironment(sandboxEnvironment());
  env.PATH += path.delimiter + bin;
  const p = await project(undefined, { sandbox: true, remote: true, env });
  const own = (...args) => execFileSync('git', args, { cwd: p.dir, env, stdio: 'pipe' });
  own('remote', 'set-url', 'origin', `file://${p.bare}`);
  own(...prepare);
  writeFiles(p.dir, files);
  own('add', '-A');
  own('commit', '-m', 'Add filtered files');
  own('push', 'origin', 'main');
  return Object.assign(await p.reopen(), { commit: git(p.dir, 'rev-parse', 'HEAD') });
}

describe('real filters with the sandbox on', () => {
  afterEach(closeServers);

  it("Git LFS stores whole files, and downloads from the checkout's server and never from the ticket's", async () => {
    const { port, requests } = await startServer();
    const p = await withTool({ '.gitattributes': '*.big filter=lfs\n', 'a.big': 'old\n' }, [
      'lfs',
      'install',
    ]);
    const objects = path.join(p.dir, '.git/lfs/objects');
    rmSync(objects, { recursive: true });
    const worktree = await p.acquire('1', { commit: p.commit });
    assert.equal(read(worktree.root, 'a.big'), 'old\n');

    await p.sh(
      worktree,
      `head -c 288894 /dev/zero > a.big; git config -f .lfsconfig lfs.url http://127.0.0.1:${port}/lfs`,
    );
    const commit = await commitAll(worktree);
    assert.match(git(p.dir, 'show', `${commit}:a.big`), /^size 288894$/m);
    const gate = await p.acquire('1', { commit, pool: 'gate' });
    assert.equal(read(gate.root, 'a.big'), read(worktree.root, 'a.big'));
    rmSync(objects, { recursive: true });
    assert.match((await p.ask('2', { commit, pool: 'gate' })).cause, /a\.big/);
    assert.deepEqual(requests, []);
  });

  it('git-crypt decrypts files for the worktree, and encrypts them for a commit', async () => {
    const files = { '.gitattributes': '*.key filter=git-crypt\n', 'a.key': 'old\n' };
    const p = await withTool(files, ['crypt', 'init']);
    const worktree = await p.acquire('1', { commit: p.commit });
    await p.sh(worktree, 'grep -qx old a.key; echo new > b.key');
    const commit = await commitAll(worktree);
    assert.match(git(p.dir, 'cat-file', 'blob', `${commit}:b.key`), /^\0GITCRYPT/);
    assert.equal(read((await p.acquire('1', { commit, pool: 'gate' })).root, 'b.key'), 'new\n');
  });
});
