import assert from 'node:assert/strict';
import { chmodSync, existsSync, readdirSync, readFileSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { tryLock } from '../../src/support/lock.ts';
import { closeServers, makeSandbox, startServer } from '../helpers/sandbox.js';
import { barePath, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

describe('files in the sandbox', () => {
  afterEach(closeServers);

  it('lets a process edit any file of its worktree, and leaves nothing else there', async () => {
    const { run, worktree } = makeSandbox();
    const result = await run(
      'mkdir .vscode && echo 1 > .vscode/settings.json && rm README.md && echo 2 > /tmp/a && cat $TMPDIR/a',
    );
    assert.deepEqual([result.exitCode, result.output], [0, '2\n']);
    assert.deepEqual(readdirSync(worktree).sort(), ['.git', '.vscode']);
    assert.notEqual((await run('cat /tmp/a')).exitCode, 0);
  });

  it('keeps a read-only step from writing, and any step from replacing the link to the repository', async () => {
    const { run, worktree } = makeSandbox();
    assert.notEqual((await run('touch new', { isReadOnly: true })).exitCode, 0);
    for (const command of ['rm .git', 'mv .git other', 'echo gitdir: /tmp > .git'])
      assert.notEqual((await run(command)).exitCode, 0, command);
    assert.equal(git(worktree, 'status', '--porcelain'), '');
  });

  it('hides the home folder and the checkout, also behind a link in the worktree, and names the denial', async () => {
    const { run, home, checkout, worktree } = makeSandbox();
    writeFiles(home, { '.ssh/id_ed25519': 'private', 'datasets/rows.csv': 'rows' });
    symlinkSync(path.join(home, '.ssh'), path.join(worktree, 'keys'));
    for (const [file, denials] of [
      ['~/.ssh/id_ed25519', [{ setting: 'read', target: '~/.ssh/id_ed25519', isCredential: true }]],
      ['~/datasets/rows.csv', [{ setting: 'read', target: '~/datasets/rows.csv', isCredential: false }]],
      [`${checkout}/README.md`, [{ setting: 'read', target: `${checkout}/README.md`, isCredential: false }]],
      ['keys/id_ed25519', undefined],
    ]) {
      const result = await run(`cat ${file}`);
      assert.deepEqual([result.exitCode, result.denials], [1, denials], file);
      assert.equal((await run(`cat ${file}`, { setting: false })).exitCode, 0, file);
    }
    assert.equal((await run('cat ~/missing')).denials, undefined);
  });

  it('shows what the settings open, and no credential inside it', async () => {
    const { run, home } = makeSandbox({ setting: { read: ['~/datasets', '~/.cargo'], write: ['~/out'] } });
    writeFiles(home, { 'datasets/rows.csv': 'rows', 'out/old': '', '.cargo/credentials.toml': 'token' });
    assert.equal(
      (await run('cat ~/datasets/rows.csv ~/.cargo/credentials.toml && touch ~/out/new')).output,
      'rows',
    );
    assert.ok(existsSync(path.join(home, 'out/new')));
    const { denials } = await run('touch ~/datasets/new');
    assert.deepEqual(denials, [{ setting: 'write', target: '~/datasets', isCredential: false }]);
  });

  it('starts nothing if an opened path does not exist', async () => {
    const { run, worktree } = makeSandbox({ setting: { read: ['~/dataset'] } });
    const { ended, output } = await run('touch ran');
    assert.equal(ended, 'not-started');
    assert.match(output, /"sandbox.read" in tflo.json names ~\/dataset, but .* does not exist/);
    assert.ok(!existsSync(path.join(worktree, 'ran')));
  });

  it('discards what a process writes in the home folder, apart from the package caches', async () => {
    const { run, home } = makeSandbox();
    writeFiles(home, { '.bashrc': 'mine' });
    await run('echo theirs > ~/.bashrc; mkdir -p $GOCACHE; echo kept > $GOCACHE/entry');
    assert.equal(readFileSync(path.join(home, '.bashrc'), 'utf8'), 'mine');
    assert.equal((await run('cat $GOCACHE/entry')).output, 'kept\n');
  });

  it('runs a toolchain from the home folder, with its libraries, through a link', async () => {
    const { run, home, env } = makeSandbox();
    writeFiles(home, {
      'sdk/zed-1.2/bin/zed': '#!/bin/sh\ncat "$(dirname "$(readlink -f "$0")")/../lib/version"',
      'sdk/zed-1.2/lib/version': '1.2',
      '.local/bin/other': '',
      '.local/share/notes.txt': 'private',
    });
    chmodSync(path.join(home, 'sdk/zed-1.2/bin/zed'), 0o755);
    symlinkSync('zed-1.2', path.join(home, 'sdk/current'));
    symlinkSync('../../sdk/current/bin/zed', path.join(home, '.local/bin/zed'));
    env.PATH = `${home}/.local/bin:${barePath}`;
    assert.equal((await run('zed')).output, '1.2');
    assert.equal((await run('cat ~/.local/share/notes.txt')).exitCode, 1);
  });

  it('does not mount anything over a lock of tflo’s own, which may be gone by then', async () => {
    const folder = scratchFolder('locks');
    const lock = await tryLock(folder);
    const { output } = await makeSandbox({ setting: { read: [folder] } }).run('cat /proc/self/mountinfo');
    await lock.release();
    assert.ok(output.includes(folder) && !output.includes('.socket'), output);
  });

  it('covers a socket in a folder that it shows, unless the settings open it', async () => {
    const folder = scratchFolder('sockets');
    const socket = path.join(folder, 'db.sock');
    const { requests } = await startServer(socket);
    const { node } = makeSandbox({ setting: { read: [folder] } });
    const script = `(await import('node:http')).get({ socketPath: '${socket}' }, (reply) => reply.resume())`;
    assert.deepEqual((await node(script)).denials, [
      { setting: 'sockets', target: socket, isCredential: false },
    ]);
    assert.deepEqual(requests, []);
    assert.equal((await node(script, { setting: { sockets: [socket] } })).exitCode, 0);
    assert.equal(requests.length, 1);
  });
});
