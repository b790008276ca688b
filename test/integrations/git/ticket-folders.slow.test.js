import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readFileSync, realpathSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  commitAll,
  commitFiles,
  inAnotherProcess,
  ok,
  open,
  project,
  read,
} from '../../helpers/git-fixture.js';
import { git, makeRepository, writeFiles } from '../../helpers/scratch.js';

const ticket = (p, id, more) => p.acquire(`t${id}`, { ticket: String(id), ...more });
const entryOf = ({ root }) => git(root, 'rev-parse', '--absolute-git-dir');

describe('the folder of a ticket', () => {
  it('is named after it, and a late save to its path stays out of the next ticket', async () => {
    const p = await project(undefined, { setup: 'mkdir node_modules && touch node_modules/x' });
    const four = await ticket(p, 4);
    const entry = entryOf(four);
    await p.release('t4');
    writeFiles(four.dir, { 'early.txt': 'before the reuse\n' });
    const six = await ticket(p, 6);
    writeFiles(four.dir, { 'late.txt': 'after the reuse\n' });
    writeFiles(six.dir, { 'six.txt': '6\n' });
    assert.match(path.basename(four.root), /^ticket-4-\w+$/);
    assert.match(path.basename(realpathSync(six.root)), /^ticket-6-\w+$/);
    assert.deepEqual(p.filesOf(await commitAll(six)), ['a.txt', 'six.txt']);
    assert.deepEqual([entryOf(six), p.setups.length, read(six.dir, 'node_modules/x')], [entry, 1, '']);
    assert.ok(git(p.dir, 'worktree', 'list').includes(six.root));
    assert.deepEqual(p.filesOf(/tflo-saved-\w+/.exec(p.notices.join())[0]), ['a.txt', 'early.txt']);
  });

  it('is not reused while it is a shell’s working folder', async () => {
    const p = await project({ 'src/a.txt': 'a\n' });
    const four = await ticket(p, 4);
    const shell = spawn('sh', ['-c', 'read line; echo late > late.txt'], { cwd: path.join(four.dir, 'src') });
    await p.release('t4');
    const six = await ticket(p, 6).finally(() => shell.stdin.end('\n'));
    await once(shell, 'close');
    assert.deepEqual([read(four.dir, 'src/late.txt'), read(six.dir, 'src/late.txt')], ['late\n', undefined]);
  });

  it('takes the place of the old one in scripts and links that setup made', async () => {
    const setup =
      'mkdir -p node_modules/.bin && echo "$PWD" > node_modules/.bin/shim; echo "$PWD" > where; ln -s "$PWD/a.txt" node_modules/link';
    const p = await project(undefined, { setup });
    for (const id of [1, 2, 3]) {
      const { root } = await ticket(p, id);
      const files = ['where', 'node_modules/.bin/shim'];
      for (const file of files) assert.equal(read(root, file), `${root}\n`, file);
      assert.equal(realpathSync(path.join(root, 'node_modules/link')), path.join(root, 'a.txt'));
      await p.release(`t${id}`);
    }
    assert.equal(p.setups.length, 1);
  });

  const tiedToThePath = {
    'a compiled file holds the old path': 'printf "\\000%s" "$PWD" > program',
    'an environment lies outside it': 'true poetry install',
  };
  for (const [name, setup] of Object.entries(tiedToThePath)) {
    it(`is set up again if ${name}`, async () => {
      const p = await project(undefined, { setup });
      await ticket(p, 1);
      await p.release('t1');
      await ticket(p, 2);
      assert.equal(p.setups.length, 2);
    });
  }

  it('keeps its submodules, and the work in it, through a kill while it is renamed', async () => {
    const p = await project();
    p.globalConfig('[protocol "file"]\nallow = always\n');
    const library = makeRepository({ 'lib.txt': 'lib\n' }, { remote: false });
    git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.dir, 'vendor/lib');
    const commit = commitFiles(p.dir, {});
    const first = await ticket(p, 1, { commit });
    await p.release('t1');
    writeFiles(first.dir, { 'late.txt': 'late\n' });
    const request = p.request('t2', { ticket: '2', commit });
    assert.equal(await inAnotherProcess(p, request, ['acquire'], 'git.renamed'), 'killed');
    const { dir } = await ticket(p, 3, { commit });
    assert.equal(
      git(path.join(dir, 'vendor/lib'), 'rev-parse', '--show-toplevel'),
      path.join(dir, 'vendor/lib'),
    );
    assert.ok(p.filesOf(/tflo-saved-\w+/.exec(p.notices.join())[0]).includes('late.txt'));
  });

  it('stays where an earlier release put it, until that ticket ends', async () => {
    const p = await project();
    const { root } = await p.acquire('t4');
    const record = path.join(root, '../leases', `${path.basename(root)}.json`);
    const { v, usedAt, lease } = JSON.parse(readFileSync(record, 'utf8'));
    writeFileSync(record, JSON.stringify({ v, usedAt, lease }));
    writeFiles(root, { 'work.txt': 'work\n' });
    assert.deepEqual([(await ticket(p, 4)).root, read(root, 'work.txt')], [root, 'work\n']);
    await p.release('t4');
    await ticket(p, 6);
    assert.ok(!existsSync(root));
  });

  it('is found from another checkout of the repository, and is made again after TFLO_HOME is deleted', async () => {
    const p = await project();
    const four = await ticket(p, 4);
    const other = path.join(p.dir, '../other');
    git(p.dir, 'worktree', 'add', '-q', '--detach', other);
    const { worktrees } = ok(await open(other, { env: p.settings.env }));
    assert.equal((await worktrees.findHeld('t4')).root, four.root);
    commitFiles(four.root, { 'work.txt': 'work\n' });
    rmSync(p.settings.home, { recursive: true });
    assert.equal(read((await ticket(p, 4)).dir, 'work.txt'), 'work\n');
  });
});

describe('the per-worktree config of the checkout', () => {
  it('holds in a ticket’s worktree, except for what describes the checkout’s folder', async () => {
    const p = await project({ '.gitattributes': '*.up filter=upper\n', 'in/a': '', 'out/b': '' });
    git(p.dir, 'sparse-checkout', 'set', 'in');
    git(p.dir, 'config', '--worktree', 'core.worktree', p.dir);
    git(p.dir, 'config', '--worktree', 'user.email', 'work@example.com');
    git(p.dir, 'config', '--worktree', 'filter.upper.clean', 'tr a-z A-Z');
    const worktree = await ticket(p, 1);
    writeFiles(worktree.dir, { 'out/new.up': 'text\n' });
    git(worktree.dir, 'add', '-A');
    const commit = await commitAll(worktree);
    assert.equal(git(p.dir, 'show', `${commit}:out/new.up`), 'TEXT');
    assert.equal(git(p.dir, 'log', '-1', '--format=%ae', commit), 'work@example.com');
  });
});
