// Hooks run inside the sandbox, and commits are signed outside it.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, mkdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { deniedRunOf } from '../../../src/model/denials.ts';
import {
  assertFails,
  commitAll,
  commitFiles,
  newScope,
  ok,
  project,
  read,
  signWithSsh,
  writeScript,
} from '../../helpers/git-fixture.js';
import { git, scratchFolder, writeFiles } from '../../helpers/scratch.js';

/** The checkout's files are hidden in the sandbox, so this hook writes down whether it ran there. */
const formatter = (p) => `test -e ${p.dir}/a.txt || echo sandboxed > a.txt; git add a.txt`;

async function commitWork(p, options) {
  const worktree = await p.acquire('one', options);
  writeFiles(worktree.dir, { 'a.txt': 'work\n' });
  return commitAll(worktree);
}

describe('hooks in the sandbox', () => {
  const places = {
    '.git/hooks': (p) => void p.hook('pre-commit', formatter(p)),
    'a link from .git/hooks into the checkout'(p) {
      writeScript(path.join(p.dir, 'scripts/check'), formatter(p));
      symlinkSync('../../scripts/check', path.join(p.dir, '.git/hooks/pre-commit'));
    },
    'an absolute core.hooksPath'(p) {
      writeScript(path.join(p.settings.env.HOME, 'hooks/pre-commit'), '. "$(dirname "$0")/shared"');
      writeFiles(p.settings.env.HOME, { 'hooks/shared': formatter(p) });
      p.globalConfig('[core]\nhooksPath = ~/hooks\n');
    },
    'a relative core.hooksPath'(p) {
      writeScript(path.join(p.dir, 'hooks/pre-commit'), formatter(p));
      const commit = commitFiles(p.dir, {});
      git(p.dir, 'config', 'core.hooksPath', 'hooks');
      return { commit };
    },
  };
  for (const [name, install] of Object.entries(places))
    it(`runs a commit hook from ${name}`, async () => {
      const p = await project(undefined, { sandbox: true });
      assert.equal(git(p.dir, 'show', `${await commitWork(p, install(p))}:a.txt`), 'sandboxed');
    });

  it('starts no sandbox for a commit or a push without hooks', async () => {
    const p = await project(undefined, { sandbox: true, remote: true });
    p.processes.runUntrusted = () => assert.fail('A sandbox was started.');
    ok(await p.repository.push(await commitWork(p), 'one', newScope()));
    assert.equal(git(p.bare, 'show', 'one:a.txt'), 'work');
  });

  it('names the hook that refused, and what it was denied', async () => {
    const p = await project(undefined, { sandbox: true, remote: true });
    const rules = path.join(scratchFolder('rules'), 'rules.txt');
    writeFiles(path.dirname(rules), { 'rules.txt': '' });
    const denials = [{ setting: 'read', target: rules, isCredential: false }];
    const worktree = await p.acquire('one');
    writeFiles(worktree.dir, { 'a.txt': 'work\n' });
    const tryWith = (name, action) => {
      const hook = p.hook(name, `cat ${rules}`);
      return action().finally(() => rmSync(hook));
    };
    const commit = () => worktree.commit('Work', { scope: newScope() });
    const refusal = await tryWith('pre-commit', commit);
    assert.deepEqual([refusal.refusedBy, refusal.denials], ['pre-commit', denials]);
    assert.deepEqual(deniedRunOf(await tryWith('commit-msg', commit)).denials, denials);
    const head = await commitAll(worktree);
    const pushed = await tryWith('pre-push', () => p.repository.push(head, 'one', newScope()));
    assert.deepEqual(deniedRunOf(pushed).denials, denials);
  });

  it("runs the checkout's pre-push hook for a worktree that has none", async () => {
    const p = await project(undefined, { sandbox: true, remote: true });
    writeScript(path.join(p.dir, 'hooks/pre-push'), `echo "$1 $(cat a.txt) $(ls ${p.dir})"; exit 1`);
    git(p.dir, 'config', 'core.hooksPath', 'hooks');
    assertFails(
      await p.repository.push(await commitWork(p), 'one', newScope()),
      'refused',
      /origin work hooks$/m,
    );
  });

  it('keeps the hooks that `setup` installs for that worktree, across tickets, and out of the repository', async () => {
    const setup = `cd "$(git rev-parse --git-path hooks)"
      printf '#!/bin/sh\\necho hooked > %s/a.txt' "$OLDPWD" > pre-commit
      printf '#!/bin/sh\\necho Not today; exit 1' > pre-push; chmod +x pre-*`;
    const p = await project(undefined, { sandbox: true, remote: true, setup });
    await p.acquire('zero', { ticket: '1' });
    await p.release('zero');
    const commit = await commitWork(p, { ticket: '2' });
    assert.deepEqual([git(p.dir, 'show', `${commit}:a.txt`), p.setups.length], ['hooked', 1]);
    assertFails(await p.repository.push(commit, 'one', newScope()), 'refused', /Not today/);
    assert.equal(existsSync(path.join(p.dir, '.git/hooks/pre-commit')), false);
    await p.release('one');
    const worktree = await (await p.reopen({ setup: 'true' })).acquire('two');
    writeFiles(worktree.dir, { 'a.txt': 'work\n' });
    assert.equal(git(p.dir, 'show', `${await commitAll(worktree)}:a.txt`), 'work');
  });

  it('lets two tickets run their hooks at once, each with its own stash', async () => {
    const meeting = scratchFolder('meeting');
    const p = await project(undefined, { sandbox: { write: [meeting] } });
    p.hook(
      'pre-commit',
      `git stash store $(git stash create); touch ${meeting}/$(cat a.txt)
      until [ -e ${meeting}/one -a -e ${meeting}/two ]; do sleep 0.05; done
      [ $(git stash list | wc -l) = 1 ] && git stash drop`,
    );
    const worktrees = { one: await p.acquire('one'), two: await p.acquire('two') };
    for (const [name, { dir }] of Object.entries(worktrees)) writeFiles(dir, { 'a.txt': name });
    await Promise.all(Object.values(worktrees).map((each) => commitAll(each)));
    assert.deepEqual([git(p.dir, 'show', 'one:a.txt'), git(p.dir, 'show', 'two:a.txt')], ['one', 'two']);
  });
});

describe('signing with the sandbox', () => {
  const signatures = (p) =>
    execFileSync('git', ['log', '--format=%G? %an %s', 'main..one'], {
      cwd: p.dir,
      env: p.settings.env,
      encoding: 'utf8',
    });

  it("signs an agent's commits and its own once the key is there, and runs each hook once", async () => {
    const p = await project(undefined, { sandbox: true });
    const key = signWithSsh(p.dir);
    p.hook('commit-msg', 'echo ran >> hooks.log');
    writeFiles(p.dir, { '.git/info/exclude': 'hooks.log' });
    const worktree = await p.acquire('one');
    git(p.dir, 'config', 'user.signingKey', `${key}-missing`);
    await p.sh(
      worktree,
      'echo b > b.txt; git add .; git commit -qm Mine --author="Agent <a@example.com>"; echo c > c.txt',
    );
    assertFails(await worktree.commit('Work', { scope: newScope() }), 'refused', /could not sign/);
    git(p.dir, 'config', 'user.signingKey', key);
    assert.equal(await commitAll(worktree), git(p.dir, 'rev-parse', 'one'));
    assert.equal(signatures(p), 'G tflo test Work\nG Agent Mine\n');
    assert.equal(read(worktree.dir, 'hooks.log'), 'ran\nran\n');
  });

  it('signs with gpg, whose keys a hook cannot read', async () => {
    const p = await project(undefined, { sandbox: true });
    const home = path.join(p.settings.env.HOME, '.gnupg');
    const run = (program, ...args) =>
      execFileSync(program, args, {
        env: { PATH: process.env.PATH, GNUPGHOME: home },
        stdio: 'pipe',
        encoding: 'utf8',
      });
    mkdirSync(home, { mode: 0o700 });
    try {
      run(
        'gpg',
        '--batch',
        '--passphrase=',
        '--quick-generate-key',
        'tflo test <test@example.com>',
        'ed25519',
      );
      p.globalConfig(`[commit]\ngpgSign = true\n[gpg]\nprogram = ${run('sh', '-c', 'command -v gpg')}`);
      p.hook('pre-commit', `! ls ${home}/private-keys-v1.d`);
      await commitWork(p);
      assert.equal(signatures(p), 'G tflo test Do the work\n');
    } finally {
      run('gpgconf', '--kill', 'all');
    }
  });
});
