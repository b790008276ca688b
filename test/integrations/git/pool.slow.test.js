import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { bareEnvironment, git, makeRepository, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import {
  assertFails,
  commitAll,
  commitFiles,
  inAnotherProcess,
  newScope,
  ok,
  project,
  read,
} from '../../helpers/git-fixture.js';

const gate = { pool: 'gate' };
const gitDirOf = (root) => git(root, 'rev-parse', '--absolute-git-dir');
const erase = (file) => rmSync(file, { recursive: true });
const worktreeCount = (dir) => git(dir, 'worktree', 'list').split('\n').length - 1;

/** Starts a rebase or a merge that stops at a conflict. */
function conflict(root, command) {
  const theirs = commitFiles(root, { 'a.txt': 'theirs\n' });
  git(root, 'reset', '-q', '--hard', 'HEAD~');
  commitFiles(root, { 'a.txt': 'ours\n' });
  assert.throws(() => git(root, command, theirs));
}

describe('the worktree pool', () => {
  it('leaves the user’s edits, stash, unpushed commit, config and worktrees alone', async () => {
    const p = await project(undefined, { remote: true });
    commitFiles(p.dir, { 'unpushed.txt': 'x\n' });
    writeFiles(p.dir, { 'a.txt': 'stashed\n' });
    git(p.dir, 'stash', '-q');
    writeFiles(p.dir, { 'a.txt': 'edited\n', 'staged.txt': 'x\n' });
    git(p.dir, 'add', 'staged.txt');
    const unplugged = path.join(scratchFolder(), 'unplugged');
    git(p.dir, 'worktree', 'add', '-q', '--detach', unplugged);
    erase(unplugged);
    const ran = path.join(scratchFolder(), 'ran');
    for (const name of ['post-checkout', 'pre-auto-gc']) p.hook(name, `touch ${ran}`);
    p.globalConfig(`[core]\nfsmonitor = touch ${ran}\n[branch]\nautoSetupMerge = always\n`);
    const files = [
      'HEAD',
      'index',
      'config',
      'refs/stash',
      'refs/heads/main',
      'worktrees/unplugged/HEAD',
      '../a.txt',
    ];
    const state = () => files.map((file) => read(path.join(p.dir, '.git'), file));
    const before = state();

    const worktree = await p.acquire('one', { commit: ok(await p.repository.freshBase(undefined)).commit });
    writeFiles(worktree.dir, { 'work.txt': 'work\n' });
    ok(await p.repository.push(await commitAll(worktree), 'one', newScope()));
    erase(worktree.root);
    await p.release('one');

    assert.deepEqual(state(), before);
    assert.deepEqual(p.filesOf('origin/one'), ['a.txt', 'work.txt']);
    assert.deepEqual([existsSync(ran), read(p.dir, '.git/FETCH_HEAD')], [false, undefined]);
  });

  it('keeps a ticket’s worktree across a restart, and frees its branch on release', async () => {
    const p = await project();
    const worktree = await p.acquire('one');
    writeFiles(worktree.dir, { 'a.txt': 'half done\n' });
    await p.reopen();
    assert.notEqual((await p.acquire('two')).root, worktree.root);
    for (const again of [await p.worktrees.findHeld('one'), await p.acquire('one')]) {
      assert.deepEqual([again.root, again.slot, read(again.dir, 'a.txt')], [worktree.root, 1, 'half done\n']);
    }
    await p.release('one');
    await p.release('one');
    assert.equal(await p.worktrees.findHeld('one'), undefined);
    assertFails(await worktree.commit('Too late', { scope: newScope() }), 'missing', /deleted or released/);
    git(p.dir, 'switch', '-q', 'one');
    assertFails(await p.ask('one'), 'refused', /checked out in/);
  });

  it('keeps the pools apart, with slots unique across both, and always resets the gate’s', async () => {
    const p = await project();
    const [one, proving, two] = await Promise.all([
      p.acquire('one'),
      p.acquire('one', gate),
      p.acquire('two'),
    ]);
    assert.deepEqual([one.slot, proving.slot, two.slot].sort(), [1, 2, 3]);
    const commit = commitFiles(one.root, { 'b.txt': 'b\n' });
    writeFiles(proving.dir, { 'a.txt': 'changed\n', 'out.txt': 'x' });
    assert.equal((await p.acquire('one', { ...gate, commit })).root, proving.root);
    assert.deepEqual([git(proving.root, 'status', '-s'), read(proving.dir, 'b.txt')], ['', 'b\n']);
    await p.release('one', 'gate');
    const three = await p.acquire('three');
    assert.deepEqual([three.slot, three.root === proving.root], [proving.slot, false]);
  });

  it('neither overwrites nor adopts another’s branch, but goes back to the holder’s own', async () => {
    const p = await project();
    git(p.dir, 'branch', 'left');
    assertFails(await p.ask('left'), 'refused', /did not make it/);
    assertFails(await p.ask('below', { branch: 'left/below' }), 'refused', /in the way/);
    assertFails(await p.ask('odd', { branch: '--force ../x.lock' }), 'settings', /does not allow/);
    assertFails(await p.ask('lost', { commit: 'a'.repeat(40) }), 'missing', /no commit/);
    assert.equal(worktreeCount(p.dir), 0);
    const branch = '12-修复登录问题-🔥';
    const commit = commitFiles((await p.acquire('one', { branch })).root, { 'b.txt': 'b\n' });
    await p.release('one');
    assertFails(await p.ask('two', { branch }), 'refused', /did not make it/);
    const again = await p.acquire('one', { branch });
    assert.deepEqual([git(again.root, 'rev-parse', 'HEAD'), again.slot], [commit, 1]);
  });

  it('caps the idle worktrees, and only those', async () => {
    const p = await project();
    const holders = ['a', 'b', 'c', 'd', 'e', 'f'];
    const [kept] = await Promise.all(holders.map((holder) => p.acquire(holder, gate)));
    for (const holder of holders.slice(1)) await p.release(holder, 'gate');
    assert.deepEqual([worktreeCount(p.dir), read(kept.dir, 'a.txt')], [5, 'a\n']);
    assert.deepEqual(readdirSync(path.join(kept.root, '../trash')), []);
  });

  it('keeps a surplus worktree whole if it cannot be moved away, and still releases', async () => {
    const p = await project();
    const holders = ['a', 'b', 'c', 'd', 'e'];
    let root;
    for (const holder of holders) ({ root } = await p.acquire(holder));
    writeFiles(path.dirname(root), { trash: 'A file in the way' });
    for (const holder of holders) await p.release(holder);
    assert.equal(worktreeCount(p.dir), holders.length);
  });

  it('checks out the whole tree for a sparse checkout, with the submodules that the person uses', async () => {
    const p = await project({ 'in/a.txt': 'a\n', 'out/b.txt': 'b\n' });
    const library = makeRepository({ 'lib.txt': 'lib\n' }, { remote: false });
    git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.dir, 'in/lib');
    const commit = commitFiles(p.dir, {});
    git(p.dir, 'sparse-checkout', 'set', 'in');
    p.globalConfig('[protocol "file"]\nallow = always\n');
    const first = await p.acquire('one', { commit });
    writeFiles(first.dir, { 'in/lib/lib.txt': 'changed\n', 'in/lib/stray': '' });
    await p.release('one');
    const { dir } = await p.acquire('two', { commit });
    const files = ['out/b.txt', 'in/lib/lib.txt', 'in/lib/stray'].map((file) => read(dir, file));
    assert.deepEqual([dir, ...files], [first.dir, 'b\n', 'lib\n', undefined]);
    git(library.dir, 'apply', /submodule in\/lib\. They are saved in (.+)\.$/.exec(p.notices.join())[1]);
    assert.deepEqual([read(library.dir, 'lib.txt'), read(library.dir, 'stray')], ['changed\n', '']);

    git(path.join(dir, 'in/lib'), 'init', '-q', 'without-a-commit');
    writeFiles(dir, { 'in/lib/lib.txt': 'again\n' });
    await p.release('two');
    assert.equal(read((await p.acquire('three', { commit })).dir, 'in/lib/lib.txt'), 'lib\n');
    assert.equal(read(/saved in (.+)\.$/.exec(p.notices.at(-1))[1], 'lib.txt'), 'again\n');
  });

  for (const command of ['rebase', 'merge']) {
    it(`saves the edits that a stopped ${command} had stashed`, async () => {
      const p = await project({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
      const { root } = await p.acquire('one');
      const theirs = commitFiles(root, { 'a.txt': 'theirs\n' });
      git(root, 'reset', '-q', '--hard', 'HEAD~');
      commitFiles(root, { 'a.txt': 'ours\n' });
      writeFiles(root, { 'b.txt': 'work\n' });
      assert.throws(() => git(root, command, '--autostash', theirs));
      await p.release('one');
      await p.acquire('two');
      const [, saved] = /git stash apply (\S+)`/.exec(p.notices.join());
      assert.equal(git(p.dir, 'show', `${saved}:b.txt`), 'work');
    });
  }

  // A file that was committed with CRLF counts as changed once it is checked out as text, unless a second
  // begins just before git writes its index.
  // The names are as git quotes them. Only Linux allows one that is not UTF-8.
  const notUtf8 = process.platform === 'linux' ? [String.raw`"d\366s.txt"`] : [];
  for (const name of ['dos.txt', ':(glob)dos.txt', ...notUtf8])
    it(`calls a reused worktree clean though git reports ${name} as changed`, async () => {
      const p = await project({ '.gitattributes': '*.txt text\n', 'a.txt': 'a\n' });
      const reuse = async (holder) => {
        const { worktree, snapshot: left } = ok(
          await p.ask(holder, { commit: git(p.dir, 'rev-parse', 'HEAD') }),
        );
        const changed = await worktree.changedTracked();
        ok(await p.worktrees.release('work', holder));
        assert.deepEqual([left?.head, changed], [git(p.dir, 'rev-parse', 'HEAD'), []]);
      };
      for (const holder of ['one', 'two']) await reuse(holder);
      const input = `commit refs/heads/main
committer test <test@example.com> 0 +0000
data 0
from refs/heads/main^0
M 100644 inline ${name}
data 3
a\r
`;
      execFileSync('git', ['fast-import', '--quiet'], { cwd: p.dir, env: bareEnvironment(), input });
      await reuse('three');
    });

  it('returns a worktree’s snapshot when that is known without `git status`', async () => {
    const p = await project();
    const { worktree, snapshot: left } = ok(await p.ask('one'));
    assert.deepEqual(left, await worktree.snapshot());
    assert.equal(ok(await p.ask('one')).snapshot, undefined);
    await p.reopen({ setup: 'true' });
    assert.equal(ok(await p.ask('two')).snapshot, undefined);
  });

  it('saves edits in a released worktree whose index is corrupt', async () => {
    const p = await project();
    const { root } = await p.acquire('one');
    await p.release('one');
    writeFiles(root, { 'late.txt': 'mine\n' });
    writeFiles(gitDirOf(root), { index: 'torn' });
    await p.acquire('two');
    const [, saved] = /on the branch (\S+)\./.exec(p.notices.join());
    assert.deepEqual(p.filesOf(saved), ['a.txt', 'late.txt']);
  });

  describe('hands the next ticket a clean worktree after', () => {
    const messes = {
      'edits, ignored files and a nested repository': (root) => {
        writeFiles(root, { 'a.txt': 'x', 'dist/out.js': 'x', 'new/b.txt': 'x' });

        git(root, 'init', '-q', 'nested');
      },
      'a rebase in progress': (root) => conflict(root, 'rebase'),
      'a merge in progress': (root) => conflict(root, 'merge'),
      'stale locks': (root) => writeFiles(gitDirOf(root), { 'index.lock': '', 'HEAD.lock': '' }),
      'a torn index': (root) => writeFiles(gitDirOf(root), { index: 'torn' }),
      'an edit hidden by skip-worktree': (root) => {
        git(root, 'update-index', '--skip-worktree', 'a.txt');
        writeFiles(root, { 'a.txt': 'hidden' });
      },
      'an orphan branch': (root) => git(root, 'switch', '-q', '--orphan', 'orphan'),
      'a .git file that leads to the checkout': (root, p) =>
        writeFiles(root, { '.git': `gitdir: ${p.dir}/.git\n` }),
      'its folder was deleted': erase,
      'its entry was deleted': (root) => erase(gitDirOf(root)),
    };
    let p;
    before(async () => (p = await project({ 'a.txt': 'a\n', '.gitignore': 'dist\n' })));
    for (const [index, [name, mess]] of Object.entries(messes).entries()) {
      it(name, async () => {
        mess((await p.acquire(`last-${index}`)).root, p);
        await p.release(`last-${index}`);
        git(p.dir, 'branch', '-D', `last-${index}`);
        const { root } = await p.acquire(`next-${index}`);
        assert.equal(
          git(root, 'status', '--ignored'),
          `On branch next-${index}\nnothing to commit, working tree clean`,
        );
        assert.deepEqual([read(root, 'a.txt'), git(root, 'rev-parse', 'HEAD')], ['a\n', p.base]);
        assert.deepEqual([worktreeCount(p.dir), await p.repository.currentBranch()], [1, 'main']);
        await p.release(`next-${index}`);
      });
    }
  });

  describe('gives a ticket its work back after', () => {
    const mishaps = [
      [
        'stale locks',
        'unsaved\n',
        (root, p) => {
          writeFiles(gitDirOf(root), { 'index.lock': '', 'HEAD.lock': '' });
          writeFiles(p.dir, { '.git/refs/heads/one.lock': '' });
        },
      ],
      ['its .git file was deleted', 'unsaved\n', (root) => erase(path.join(root, '.git'))],
      ['its entry was deleted', 'unsaved\n', (root) => erase(gitDirOf(root))],
      ['its folder was deleted', 'a\n', erase],
      ['all of TFLO_HOME was deleted', 'a\n', (_, p) => erase(p.settings.home)],
    ];
    for (const [name, expected, mishap] of mishaps) {
      it(name, async () => {
        const p = await project();
        const { root } = await p.acquire('one');
        const saved = commitFiles(root, { 'saved.txt': 'saved\n' });
        writeFiles(root, { 'a.txt': 'unsaved\n' });
        mishap(root, p);
        assert.equal((await p.worktrees.findHeld('one')) !== undefined, expected === 'unsaved\n');
        const again = await p.acquire('one');
        assert.deepEqual([read(again.dir, 'a.txt'), git(again.root, 'rev-parse', 'HEAD')], [expected, saved]);
        assert.equal(commitFiles(again.root, { 'more.txt': 'x' }), git(p.dir, 'rev-parse', 'one'));
        assert.equal(worktreeCount(p.dir), 1);
      });
    }
  });

  it('never reuses a worktree whose lease cannot be read', async () => {
    const p = await project();
    const { root } = await p.acquire('one');
    writeFiles(root, { 'a.txt': 'unsaved\n', [`../leases/${path.basename(root)}.json`]: '' });
    assert.notEqual((await p.acquire('two')).root, root);
    assertFails(await p.ask('one'), 'refused', new RegExp(path.basename(root)));
    assert.equal(read(root, 'a.txt'), 'unsaved\n');
  });

  it('reports a home that cannot be written', async () => {
    const home = path.join(scratchFolder(), 'file');
    writeFileSync(home, '');
    assertFails(
      await (await project(undefined, { home })).ask('one'),
      'disk',
      /could not be read or written/,
    );
  });
});

describe('the worktree pool across processes', () => {
  it('starts six tickets at once', async () => {
    const p = await project(undefined, { remote: true });
    git(
      p.bare,
      'update-ref',
      'refs/heads/main',
      git(p.bare, 'commit-tree', '-p', 'main', '-m', 'More', 'main^{tree}'),
    );
    const holders = ['t1', 't2', 't3', 't4', 't5', 't6'];
    const steps = ['base', 'acquire', 'edit', 'commit', 'push'];
    const runs = await Promise.all(holders.map((holder) => inAnotherProcess(p, p.request(holder), steps)));
    runs.flatMap(Object.values).forEach(ok);
    assert.deepEqual(runs.map((run) => run.acquire.worktree.slot).sort(), [1, 2, 3, 4, 5, 6]);
    assert.deepEqual(
      holders.map((holder) => git(p.bare, 'show', `${holder}:work.txt`)),
      holders,
    );
  });

  it('ends a gate lease with its process', async () => {
    const p = await project();
    const { worktree } = (await inAnotherProcess(p, p.request('one', gate), ['acquire'])).acquire;
    const next = await p.acquire('two', gate);
    assert.deepEqual([next.root, next.slot], [worktree.root, 1]);
  });

  const faults = 'branch-made leased worktree-added checked-out setup-ran prepared staged committed detached';
  for (const fault of faults.split(' ')) {
    it(`continues after kill -9 at ${fault}`, async () => {
      const p = await project(undefined, { setup: 'mkdir node_modules && touch node_modules/x' });
      const steps = ['acquire', 'edit', 'commit', 'release'];
      assert.equal(await inAnotherProcess(p, p.request('one'), steps, `git.${fault}`), 'killed');
      const worktree = await p.acquire('one');
      writeFiles(worktree.dir, { 'work.txt': 'one' });
      const commit = await commitAll(worktree);
      assert.deepEqual(
        [p.filesOf('one'), git(p.dir, 'rev-parse', `${commit}~`)],
        [['a.txt', 'work.txt'], p.base],
      );
      assert.deepEqual([read(worktree.dir, 'node_modules/x'), worktreeCount(p.dir)], ['', 1]);
    });
  }

  it('clears the half-written entry of a git that was killed while adding a worktree', async () => {
    const p = await project(undefined, { remote: true });
    assert.equal(await inAnotherProcess(p, p.request('one'), ['acquire'], 'git.entry-changed#2'), 'killed');
    const entries = path.join(p.dir, '.git/worktrees');
    writeFiles(path.join(entries, readdirSync(entries)[0]), {
      HEAD: `${'0'.repeat(40)}\n`,
      locked: 'initializing',
    });
    git(
      p.bare,
      'update-ref',
      'refs/heads/main',
      git(p.bare, 'commit-tree', '-p', 'main', '-m', 'More', 'main^{tree}'),
    );
    ok(await p.repository.freshBase(undefined));
    assert.equal(read((await p.acquire('one')).dir, 'a.txt'), 'a\n');
  });
});
