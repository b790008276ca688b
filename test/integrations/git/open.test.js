import assert from 'node:assert/strict';
import { existsSync, symlinkSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { initRepository } from '../../../src/integrations/git/init.ts';
import { bareEnvironment, git, makeRepository, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import {
  assertFails,
  commitAll,
  commitFiles,
  ok,
  open,
  project,
  writeScript,
} from '../../helpers/git-fixture.js';

function emptyRepository(...options) {
  const folder = scratchFolder();
  git(folder, 'init', '-q', ...options);
  return folder;
}

describe('opening a repository', () => {
  let dir;
  before(() => ({ dir } = makeRepository({ 'web/a.txt': 'a\n' }, { remote: false })));

  const linked = () => {
    const link = path.join(scratchFolder(), 'link');
    symlinkSync(dir, link);
    return link;
  };
  const withEnv = (extra) => ({ env: bareEnvironment(extra) });
  const refusals = [
    ['no git', () => open(dir, withEnv({ PATH: scratchFolder() })), /Install git/],
    ['a missing folder', () => open(path.join(dir, 'nowhere')), /does not exist/],
    ['no repository', () => open(scratchFolder()), /git init/],
    ['another owner', () => open(dir, withEnv({ GIT_TEST_ASSUME_DIFFERENT_OWNER: '1' })), /safe\.directory/],
    ['a bare repository', () => open(emptyRepository('--bare')), /bare/],
    ['no commits', () => open(emptyRepository()), /no commits/],
    ['a home inside it', () => open(dir, { home: path.join(dir, 'x/y') }), /TFLO_HOME/],
    ['a home inside it by a link', () => open(dir, { home: path.join(linked(), 'x') }), /TFLO_HOME/],
  ];
  for (const [name, attempt, fix] of refusals) {
    it(`names the fix for ${name}`, async () => assertFails(await attempt(), 'settings', fix));
  }

  it('finds the top from a subfolder, whatever GIT_DIR says, and writes nothing', async () => {
    const env = bareEnvironment({
      GIT_DIR: emptyRepository('--bare'),
      GIT_LITERAL_PATHSPECS: '1',
      EDITOR: 'vi',
    });
    const { repository } = ok(await open(path.join(linked(), 'web'), { env }));
    assert.deepEqual([repository.root, repository.prefix, repository.remote], [dir, 'web', undefined]);
    assert.equal(await repository.tracks(path.join(dir, 'web')), true);
    assert.equal(existsSync(env.TFLO_HOME), false);
  });

  it('shares one pool between a checkout and its linked worktree', async () => {
    const p = await project({ 'web/a.txt': 'a\n' }, { subfolder: 'web' });
    const other = path.join(scratchFolder(), 'other');
    git(p.dir, 'worktree', 'add', '-q', '--detach', other);
    const { repository, worktrees } = ok(await open(path.join(other, 'web'), { env: p.settings.env }));
    assert.deepEqual([repository.root, await repository.currentBranch()], [other, undefined]);
    const first = await p.acquire('one');
    const { worktree } = ok(await worktrees.acquire(p.request('two')));
    assert.deepEqual([first.slot, worktree.slot, worktree.dir], [1, 2, path.join(worktree.root, 'web')]);
  });

  const remotes = [
    [{ origin: 'https://me:remote-pass-7@example.com/o/r.git' }, ['origin', 'https://example.com/o/r.git']],
    [
      { upstream: 'https://example.com/up/r', origin: 'git@example.com:fork/r' },
      ['origin', 'example.com:fork/r'],
    ],
    [{ 'my.only': '/srv/a@b/r.git' }, ['my.only', '/srv/a@b/r.git']],
    [{ one: '/a', two: '/b' }, undefined],
  ];
  for (const [configured, expected] of remotes) {
    it(`chooses ${expected?.[0] ?? 'no remote'} of ${Object.keys(configured).join(' and ')}`, async () => {
      const env = bareEnvironment();
      const sections = Object.entries(configured).map(([name, url]) => `[remote "${name}"]\nurl = ${url}\n`);
      writeFiles(env.HOME, { '.gitconfig': `${sections.join('')}[url "/mirror/"]\ninsteadOf = https://\n` });
      const { remote } = ok(await open(dir, { env })).repository;
      assert.deepEqual(remote && [remote.name, remote.url], expected);
    });
  }
});

describe('a repository', () => {
  it('knows its branch, its identity and what it tracks', async () => {
    const { repository, dir, base, settings } = await project({ 'docs/a.txt': 'a\n' });
    git(dir, 'tag', 'main');
    assert.equal(await repository.currentBranch(), 'main');
    const heads = await Promise.all(
      ['main', 'main~0', '--all', 'ma*'].map((name) => repository.branchHead(name)),
    );
    assert.deepEqual(heads, [base, undefined, undefined, undefined]);
    const paths = ['docs', 'docs/a.txt', '.', 'do*', 'new/folder', '..'];
    const tracked = await Promise.all(paths.map((file) => repository.tracks(path.join(dir, file))));
    assert.deepEqual(tracked, [true, true, true, false, false, false]);
    assert.deepEqual(await repository.identity(), { name: 'tflo test', email: 'test@example.com' });
    writeFiles(settings.env.HOME, { '.gitconfig': '[user]\nuseConfigOnly = true\n' });
    const later = ok(await open(dir, { env: settings.env })).repository;
    assertFails(await later.identity(), 'settings', /git config --global user\.email/);
  });

  it('deletes a branch only if it has not moved and is not checked out', async () => {
    const { repository, dir, base } = await project();
    git(dir, 'branch', 'still');
    const next = commitFiles(dir, { 'b.txt': 'b\n' });
    git(dir, 'branch', 'moved');
    assertFails(await repository.deleteBranch('moved', base), 'refused', /has moved/);
    assertFails(await repository.deleteBranch('main', next), 'refused', /checked out/);
    ok(await repository.deleteBranch('still', base));
    ok(await repository.deleteBranch('still', base));
    assert.equal(git(dir, 'branch', '--format=%(refname:short)'), 'main\nmoved');
  });

  it('lists changed files under any name, past a replaced commit and the user’s diff settings', async () => {
    const text = 'one\ntwo\nthree\nfour\nfive\n';
    const { repository, dir, base } = await project({
      'old.txt': text,
      'gone.txt': 'gone\n',
      'kept.txt': 'a\nb\n',
    });
    git(dir, 'mv', 'old.txt', 'né w.txt');
    git(dir, 'rm', '-q', 'gone.txt');
    const files = {
      'kept.txt': 'a\nc\nd\n',
      '--odd\t"\n': 'x\ny\n',
      ':bin': Buffer.of(0, 1),
      'né w.txt': `${text}six\n`,
    };
    const commit = commitFiles(dir, files);
    git(dir, 'replace', commit, base);
    const settings = { 'core.useReplaceRefs': 'true', 'diff.external': 'false', 'diff.renames': 'false' };
    for (const entry of Object.entries(settings)) git(dir, 'config', ...entry);
    assert.deepEqual(await repository.changedFiles(base, commit), [
      { path: '--odd\t"\n', change: 'added', added: 2, removed: 0 },
      { path: ':bin', change: 'added', added: 0, removed: 0, isBinary: true },
      { path: 'gone.txt', change: 'deleted', added: 0, removed: 1 },
      { path: 'kept.txt', change: 'modified', added: 2, removed: 1 },
      { path: 'né w.txt', change: 'renamed', previousPath: 'old.txt', added: 1, removed: 0 },
    ]);
    assert.deepEqual(await repository.changedFiles(base, base), []);
    assertFails(await repository.changedFiles('--output=x', commit), 'missing', /no commit/);
  });

  it('finds the conflicts that a commit adds, and nothing that only looks like one', async () => {
    const conflict = '<<<<<<< HEAD\na\n=======\nb\n>>>>>>> other\n';
    const { repository, dir, base } = await project({
      'old.md': conflict,
      '.gitattributes': '*.lock binary\n',
    });
    const commit = commitFiles(dir, {
      'old.md': `${conflict}more\n${conflict}`,
      'title.md': 'Title\n=======\n<<<<<<<<<< arrows\n  <<<<<<< quoted\n',
      'a "b".txt': `++ b/decoy\n${conflict}`,
      'é f.lock': conflict.replaceAll('\n', '\r\n'),
    });
    assert.deepEqual(await repository.conflictMarkers(base, commit), [
      { path: 'a "b".txt', line: 2 },
      { path: 'old.md', line: 7 },
      { path: 'é f.lock', line: 1 },
    ]);
  });
});

describe('making a repository', () => {
  it('commits everything, and later work too, past the user’s signing, hooks and ignore rules', async () => {
    const env = bareEnvironment();
    const hooks = path.dirname(writeScript(path.join(env.HOME, 'hooks/pre-commit'), 'exit 1'));
    const config = `[commit]\ngpgSign = true\n[gpg]\nprogram = false\n[core]\nhooksPath = ${hooks}\n`;
    writeFiles(env.HOME, { '.gitconfig': config, '.config/git/ignore': '*.md\n' });
    const dir = scratchFolder();
    writeFiles(dir, { 'README.md': 'hello\n' });
    ok(await initRepository(dir, env, '--first'));
    assert.equal(
      git(dir, 'log', '--format=%s %an %D', '--name-only'),
      '--first tflo HEAD -> main\n\nREADME.md',
    );
    const p = await project();
    const { worktrees } = ok(await open(dir, { env }));
    const { worktree } = ok(await worktrees.acquire(p.request('one', { commit: 'main' })));
    writeFileSync(path.join(worktree.dir, 'b.txt'), 'b\n');
    assert.equal(await commitAll(worktree), git(dir, 'rev-parse', 'one'));
  });

  it('keeps the user’s identity, and leaves an existing repository alone', async () => {
    const dir = path.join(scratchFolder(), 'new');
    ok(await initRepository(dir, bareEnvironment(), 'First'));
    assertFails(await initRepository(dir, bareEnvironment(), 'Second'), 'usage', /already/);
    assert.equal(git(dir, 'log', '--format=%s by %an'), 'First by tflo test');
    assert.doesNotMatch(git(dir, 'config', '--local', '--list'), /user\./);
  });
});
