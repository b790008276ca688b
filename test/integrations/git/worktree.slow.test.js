import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, rmSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { fromBytes, toBytes } from '../../../src/integrations/git/output.ts';
import { createProcesses } from '../../../src/api/wiring/processes.ts';
import { identify } from '../../../src/support/process-identity.ts';
import { bareEnvironment, eventually, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import {
  assertFails,
  commitAll,
  commitFiles,
  newScope,
  ok,
  project,
  read,
  writeScript,
} from '../../helpers/git-fixture.js';

/** A ticket's worktree in which an agent has written `work.txt`. */
async function edited(files, options) {
  const p = await project(files, options);
  const worktree = await p.acquire('one');
  writeFiles(worktree.dir, { 'work.txt': 'work\n' });
  const attempt = (scope = newScope()) => worktree.commit('Do the work', { scope });
  return { ...p, worktree, root: worktree.root, attempt };
}

describe('a commit', () => {
  it('takes every kind of change, with the message as given, and is not made twice', async () => {
    const p = await edited({ 'gone.txt': 'x', file: 'x', 'folder/a': 'x' });
    for (const name of ['gone.txt', 'file', 'folder']) rmSync(path.join(p.root, name), { recursive: true });
    writeFiles(p.root, { 'file/now-a-folder': 'x', '--all': 'x', ':(glob)*': 'x' });
    symlinkSync('file', path.join(p.root, 'folder'));
    git(p.root, 'init', '-q', 'nested');
    p.globalConfig('[commit]\ncleanup = strip\n[status]\nshowUntrackedFiles = no\n');
    const message = `--amend $(true) "é"\n\n#12 is fixed.\n${'long '.repeat(40_000)}end`;
    assert.equal(await p.worktree.isClean(), false);
    const commit = await commitAll(p.worktree, message);
    assert.deepEqual(p.filesOf('one'), ['--all', ':(glob)*', 'file/now-a-folder', 'folder', 'work.txt']);
    assert.equal(git(p.dir, 'log', '-1', '--format=%B', 'one'), message);
    assert.deepEqual([await p.worktree.isClean(), await commitAll(p.worktree)], [true, commit]);
  });

  it('carries a name that is not UTF-8 byte for byte', () => {
    const bytes = Buffer.concat([Buffer.from('🔥/é/caf'), Buffer.of(0xe9, 0)]);
    assert.match(fromBytes(bytes), /^🔥\/é\/caf/);
    assert.deepEqual(toBytes(fromBytes(bytes)), bytes);
  });

  it('leaves out tflo’s own folder, tracked or not', async () => {
    const p = await project({ 'memory/index.md': 'old' });
    await p.reopen({ neverCommit: [path.join(p.dir, 'memory')] });
    const worktree = await p.acquire('one');
    writeFiles(worktree.dir, { 'memory/index.md': 'new', 'memory/new.md': 'x', 'memory.txt': 'x' });
    assert.equal(git(p.dir, 'diff', '--name-only', p.base, await commitAll(worktree)), 'memory.txt');
    assert.equal(await worktree.isClean(), true);
  });

  const own = (root) => commitFiles(root, { 'own.txt': 'x' }, 'Own');
  const run =
    (...args) =>
    (root) =>
      git(root, ...args);
  const wanderings = [
    ['committed by itself', [own], ['Own']],
    ['committed on a detached head', [run('switch', '-q', '--detach'), own], ['Own']],
    ['committed on a new branch', [run('switch', '-q', '-c', 'side'), own], ['Own']],
    ['went back behind its own commit', [own, run('switch', '-q', '-c', 'side', 'main')], ['Own']],
    ['renamed the branch', [own, run('branch', '-m', 'side')], ['Own']],
    ['started an orphan branch', [run('checkout', '-q', '--orphan', 'side')], []],
    [
      'was killed inside git',
      [(root) => writeFiles(git(root, 'rev-parse', '--git-dir'), { 'index.lock': '' })],
      [],
    ],
  ];
  for (const [name, steps, kept] of wanderings) {
    it(`lands on the ticket’s branch alone when the agent ${name}`, async () => {
      const p = await edited();
      for (const step of steps) step(p.root);
      writeFiles(p.root, { 'last.txt': 'x' });
      const others = () => git(p.dir, 'for-each-ref', 'refs/heads/main', 'refs/heads/side');
      const before = others();
      assert.equal(await commitAll(p.worktree), git(p.dir, 'rev-parse', 'one'));
      assert.deepEqual(git(p.dir, 'log', '--format=%s', 'main..one').split('\n'), ['Do the work', ...kept]);
      assert.deepEqual([others(), git(p.root, 'status', '-sb')], [before, '## one']);
    });
  }

  it('does not move the branch once the person has checked it out', async () => {
    const p = await edited();
    git(p.root, 'switch', '-q', '--detach');
    git(p.dir, 'switch', '-q', 'one');
    assertFails(await p.attempt(), 'refused', /checked out/);
    assert.equal(git(p.dir, 'rev-parse', 'one'), p.base);
  });
});

describe('a commit’s hooks', () => {
  it('refuse the code or the message, even in silence, and do not stop a rescue', async () => {
    const p = await edited();
    p.hook('commit-msg', 'exit 1');
    p.hook('pre-commit', 'exit 1');
    assert.deepEqual(await p.attempt(), { refusedBy: 'pre-commit', output: '' });
    p.hook('pre-commit', 'echo "gpg failed to sign"; exit 2');
    assert.deepEqual(await p.attempt(), { refusedBy: 'pre-commit', output: 'gpg failed to sign' });
    // The hook's own git fails a pre-commit hook, which is not this commit's.
    p.hook('pre-commit', 'test -z "$INNER" || exit 1; INNER=1 git commit -qm Inner; exit 0');
    assertFails(await p.attempt(), 'refused', /commit-msg hook refused/);
    p.hook('prepare-commit-msg', 'exit 1');
    assertFails(await p.attempt(), 'refused', /prepare-commit-msg hook refused/);
    assert.deepEqual([git(p.dir, 'rev-parse', 'one'), read(p.root, 'work.txt')], [p.base, 'work\n']);
    assert.deepEqual(p.filesOf(await commitAll(p.worktree, 'Save', { rescue: true })), ['a.txt', 'work.txt']);
  });

  const formatters = {
    'stage what they rewrite': 'echo tidy > work.txt; git add "*.txt"',
    'do not stage what they rewrite': 'echo tidy > work.txt',
    'fail after rewriting': 'grep -q tidy work.txt || { echo tidy > work.txt; exit 1; }',
    'stage everything, copied files too': 'echo tidy > work.txt; git add -A',
  };
  for (const [name, script] of Object.entries(formatters)) {
    it(`may ${name.replace('do not', 'not')}`, async () => {
      const p = await edited(undefined, { copy: ['.env'], setup: 'mkdir -p .husky/_' });
      writeFiles(p.dir, { '.env': 'secret' });
      await p.acquire('one');
      git(p.dir, 'config', 'core.hooksPath', '.husky/_');
      writeFiles(p.root, { '.husky/_/.gitignore': '*' });
      writeScript(path.join(p.root, '.husky/_/pre-commit'), script);
      const commit = await commitAll(p.worktree);
      assert.deepEqual(
        [p.filesOf(commit), git(p.dir, 'show', 'one:work.txt')],
        [['a.txt', 'work.txt'], 'tidy'],
      );
      assert.deepEqual(
        [git(p.dir, 'log', '--format=%s', 'main..one'), await p.worktree.isClean()],
        ['Do the work', true],
      );
    });
  }

  it('get the process tag and no token, and cannot hold the commit up with a background child', async () => {
    const token = 'made-up-token-five';
    const config = {
      GIT_CONFIG_COUNT: '1',
      GIT_CONFIG_KEY_0: 'http.extraHeader',
      GIT_CONFIG_VALUE_0: `Bearer ${token}`,
    };
    const env = bareEnvironment({ GITHUB_TOKEN: token, GIT_ASKPASS: '/made-up/askpass', ...config });
    const p = await edited(undefined, { env });
    p.hook('post-commit', 'env > $HOME/seen; sleep 600 &');
    const scope = newScope();
    assert.equal(ok(await p.attempt(scope)).commit, git(p.dir, 'rev-parse', 'one'));
    assert.doesNotMatch(read(env.HOME, 'seen'), /made-up/);
    assert.equal(
      (await createProcesses({ env, recordsDir: scratchFolder() }).sweep(scope.processTag)).stopped,
      1,
    );
  });

  it('find a tool in its usual folder, though PATH is bare', async () => {
    const env = bareEnvironment();
    writeScript(path.join(env.HOME, '.local/bin/own-linter'), 'echo linted > $HOME/seen');
    const p = await edited(undefined, { env });
    p.hook('pre-commit', 'own-linter');
    ok(await p.attempt());
    assert.equal(read(env.HOME, 'seen'), 'linted\n');
  });

  it('are stopped by the signal', async () => {
    const p = await edited();
    p.hook('pre-commit', 'echo $$ > $HOME/pid; exec sleep 600');
    const controller = new AbortController();
    const attempt = p.attempt(newScope(controller.signal));
    const pid = await eventually('the hook to start', () => Number(read(p.settings.env.HOME, 'pid')));
    controller.abort();
    assertFails(await attempt, 'cancelled', /stopped/);
    assert.equal(await identify(pid), undefined);
  });

  it('have their output cut in the middle', async () => {
    const p = await edited();
    p.hook('pre-commit', 'echo first; head -c 5000000 /dev/zero | tr "\\0" x; echo last; exit 1');
    const { output } = ok(await p.attempt());
    assert.match(output, /^first\nx{1,16000}\n.*\nx{1,16000}last$/);
  });
});

describe('a commit’s signature and author', () => {
  it('is signed where git is set to, and fails without a prompt for a locked key', async () => {
    const p = await edited();
    const { env } = p.settings;
    const useKey = (name, passphrase) => {
      const key = path.join(env.HOME, name);
      execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-a', '1', '-N', passphrase, '-f', key], { env });
      p.globalConfig(`[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n`);
    };
    const isSigned = (commit) => git(p.dir, 'cat-file', 'commit', commit).includes('gpgsig');
    useKey('locked', 'made-up passphrase');
    assertFails(await p.attempt(), 'refused', /could not sign/);
    assert.equal(isSigned(await commitAll(p.worktree, 'Save', { rescue: true })), false);
    useKey('open', '');
    writeFiles(p.root, { 'more.txt': 'x' });
    p.hook('pre-commit', 'echo tidy > more.txt');
    assert.equal(isSigned(await commitAll(p.worktree)), true);
  });

  it('needs an identity, except in a rescue', async () => {
    const p = await edited();
    writeFiles(p.settings.env.HOME, { '.gitconfig': '[user]\nuseConfigOnly = true\n' });
    assertFails(await p.attempt(), 'settings', /user\.name/);
    const commit = await commitAll(p.worktree, 'Save', { rescue: true });
    assert.equal(git(p.dir, 'log', '-1', '--format=%an', commit), 'tflo');
  });
});

describe('a snapshot', () => {
  it('changes with the work alone, and leaves the index as it was', async () => {
    const p = await edited({ 'a.txt': 'a\n', '.gitignore': '*.log\n' });
    const first = ok(await p.worktree.snapshot());
    writeFiles(p.root, { 'run.log': 'x' });
    assert.deepEqual([await p.worktree.snapshot(), git(p.root, 'status', '-s')], [first, '?? work.txt']);
    writeFiles(p.root, { 'a.txt': 'b\n' });
    const second = ok(await p.worktree.snapshot());
    assert.deepEqual(
      [second.head, git(p.dir, 'diff', '--name-only', first.tree, second.tree)],
      [p.base, 'a.txt'],
    );
    await commitAll(p.worktree);
    assert.equal(git(p.dir, 'rev-parse', 'one^{tree}'), second.tree);
  });

  it('is restored past commits, another branch and new ignore rules, keeping copied files', async () => {
    const p = await edited(
      { 'a.txt': 'a\n', 'b.txt': 'b\n', '.gitignore': '*.log\n.env\n' },
      { copy: ['.env'] },
    );
    writeFiles(p.dir, { '.env': 'secret' });
    await p.acquire('one');
    rmSync(path.join(p.root, 'b.txt'));
    writeFiles(p.root, { 'run.log': 'x' });
    const moment = ok(await p.worktree.snapshot());
    commitFiles(p.root, { 'work.txt': 'spoilt', 'b.txt': 'back', '.gitignore': 'hidden\n', hidden: 'x' });
    git(p.root, 'switch', '-q', '-c', 'side');
    const side = commitFiles(p.root, { 'new/.gitignore': 'deep\n', 'new/deep/x': 'x', 'a.txt': 'spoilt' });
    ok(await p.worktree.restore(moment));
    assert.deepEqual(await p.worktree.snapshot(), moment);
    assert.deepEqual(readdirSync(p.root).sort(), [
      '.env',
      '.git',
      '.gitignore',
      'a.txt',
      'run.log',
      'work.txt',
    ]);
    assert.equal(git(p.root, 'status', '-sb'), '## one\n D b.txt\n?? work.txt');
    assert.equal(git(p.dir, 'rev-parse', 'side'), side);
    assertFails(await p.worktree.restore({ ...moment, tree: 'a'.repeat(40) }), 'missing', /no longer/);
    assert.ok(existsSync(path.join(p.root, 'work.txt')));
  });
});
