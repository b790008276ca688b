import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chmodSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';
import {
  assertFails,
  commitFiles,
  inAnotherProcess,
  newScope,
  ok,
  open,
  project,
  read,
} from '../../helpers/git-fixture.js';
import { git, scratchFolder, writeFiles } from '../../helpers/scratch.js';

const lines = (edits = {}) => Array.from({ length: 30 }, (_, n) => `${edits[n] ?? `line ${n}`}\n`).join('');

/** A child of `parent` that no branch names. `change` is files to write, or a function that stages. */
function child({ dir }, parent, change, message = 'Change some files', ...options) {
  git(dir, 'checkout', '-q', '--detach', parent);
  if (typeof change === 'function') change();
  else {
    writeFiles(dir, change);
    git(dir, 'add', '-A');
  }
  git(dir, 'commit', '-q', '-m', message, ...options);
  return git(dir, 'rev-parse', 'HEAD');
}

const combine = (p, request) => p.worktrees.combine({ holder: 'T-1', scope: newScope(), ...request });

describe('a branch on the remote', () => {
  const advance = (bare, ref, from, message = ref) => {
    const commit = git(bare, 'commit-tree', '-p', from, '-m', message, `${from}^{tree}`);
    git(bare, 'update-ref', ref, commit);
    return commit;
  };

  it('is fetched, also once rewritten, into a shallow clone of one branch', async () => {
    const { bare, base } = await project(undefined, { remote: true });
    advance(bare, 'refs/heads/main', base);
    const dir = scratchFolder('shallow');
    git(dir, 'clone', '-q', '--depth=1', pathToFileURL(bare).href, '.');
    const { repository } = ok(await open(dir));
    for (const message of ['First', 'Rewritten']) {
      const head = advance(bare, 'refs/heads/+topic/é', base, message);
      assert.equal(await repository.fetchBranch('+topic/é'), head);
      assert.equal(git(dir, 'log', '-1', '--format=%s', head), message);
      assert.equal(await repository.pushedHead('+topic/é'), head);
    }
  });

  it('is known by its exact name, which is never an option or a refspec', async () => {
    const { bare, base, dir, repository } = await project(undefined, { remote: true });
    for (const ref of ['tags/x', 'tags/refs/heads/x', 'heads/refs/heads/x'])
      advance(bare, `refs/${ref}`, base);
    const before = [git(dir, 'for-each-ref'), git(bare, 'for-each-ref')];
    assert.equal(await repository.fetchBranch('x'), undefined);
    assert.equal(
      await repository.deleteRemoteBranch('x', git(bare, 'rev-parse', 'refs/heads/refs/heads/x')),
      undefined,
    );
    for (const name of ['--upload-pack=false', 'main:refs/heads/main', '*', 'HEAD', '']) {
      assertFails(await repository.fetchBranch(name), 'settings', /does not allow/);
      assertFails(await repository.deleteRemoteBranch(name, base), 'settings', /does not allow/);
    }
    assert.deepEqual([git(dir, 'for-each-ref'), git(bare, 'for-each-ref')], before);
  });

  it('is deleted only if it has not moved, and may be gone already', async () => {
    const { bare, base, repository } = await project(undefined, { remote: true });
    const head = advance(bare, 'refs/heads/topic', base);
    ok(await repository.fetchBranch('topic'));
    assertFails(await repository.deleteRemoteBranch('topic', base), 'refused', /has moved/);
    git(bare, 'config', 'receive.denyDeletes', 'true');
    assertFails(await repository.deleteRemoteBranch('topic', head), 'refused', /deletion prohibited/);
    git(bare, 'config', 'receive.denyDeletes', 'false');
    assert.equal(await repository.deleteRemoteBranch('topic', head), undefined);
    assert.equal(git(bare, 'branch', '--list', 'topic'), '');
    assert.equal(await repository.pushedHead('topic'), undefined);
    assert.equal(await repository.deleteRemoteBranch('topic', head), undefined);
  });
});

describe('the id of a diff', () => {
  it('survives a rebase, of renamed files and of text that attributes call binary too', async () => {
    const files = { '.gitattributes': 'lock -diff\n', lock: lines(), old: lines({ 0: 'old' }), image: '\0a' };
    const p = await project(files);
    const commit = child(p, p.base, () => {
      git(p.dir, 'mv', 'old', 'new');
      writeFiles(p.dir, { lock: lines({ 20: 'mine' }), new: lines({ 0: 'old', 20: 'mine' }), image: '\0b' });
      git(p.dir, 'add', '-A');
    });
    const onto = child(p, p.base, {
      lock: lines({ 3: 'two\nlines' }),
      old: lines({ 0: 'old', 3: 'a\nb\nc' }),
    });
    const rebased = ok(await combine(p, { kind: 'rebase', commit, onto })).commit;
    assert.equal(await p.repository.diffId(onto, rebased), ok(await p.repository.diffId(p.base, commit)));
  });

  it('differs for every other difference, whatever attributes and drivers say', async () => {
    const p = await project({ '.gitattributes': '* diff=blind\n', a: lines(), hidden: 'a\n', image: '\0a' });
    p.globalConfig('[diff "blind"]\ntextconv = true\ncommand = true\n[diff]\nignoreSubmodules = all\n');
    writeFiles(p.dir, { '.git/info/attributes': 'hidden -diff\n' });
    const link = (digit) => () =>
      git(p.dir, 'update-index', '--add', '--cacheinfo', `160000,${digit.repeat(40)},sub`);
    const texts = ['x', ' x', 'x ', 'x\r', 'x\rindex 1', 'x\rindex 2', 'x\n@@ 1', 'x\n@@ 2'];
    const changes = [
      ...texts.map((text) => ({ a: lines({ 9: text }) })),
      { a: lines({ 9: 'line 9\nx' }) },
      { a: lines({ 19: 'line 19\nx' }) },
      { a: lines().trimEnd() },
      ...[0xfe, 0xff].map((byte) => ({ a: Buffer.of(byte) })),
      ...['b', 'c'].flatMap((text) => [{ image: `\0${text}` }, { hidden: text }, { [text]: '' }]),
      () => git(p.dir, 'mv', 'a', 'b'),
      () => (chmodSync(path.join(p.dir, 'a'), 0o755), git(p.dir, 'add', 'a')),
      link('1'),
      link('2'),
    ];
    const commits = [p.base, ...changes.map((change) => child(p, p.base, change))];
    const ids = await Promise.all(
      commits.map(async (commit) => ok(await p.repository.diffId(p.base, commit))),
    );
    assert.equal(new Set(ids).size, commits.length);
    assertFails(await p.repository.diffId(p.base, '--all'), 'missing', /no commit/);
  });
});

describe('a plain worktree', () => {
  it('never holds a copied file or what setup made, and leaves set-up worktrees ready for reuse', async () => {
    const setup = 'mkdir -p node_modules && cp .env node_modules/env';
    const p = await project({ '.gitignore': '.env\nnode_modules\n' }, { copy: ['.env'], setup });
    writeFiles(p.dir, { '.env': 'KEY=1' });
    const warm = await p.acquire('first');
    await p.release('first');
    const plain = { isPlain: true, branch: undefined };
    const { root } = await p.acquire('reader', plain);
    assert.deepEqual(readdirSync(root).sort(), ['.git', '.gitignore']);
    writeFiles(root, { 'node_modules/left': '' });
    assert.equal((await p.acquire('reader', plain)).root, root);
    assert.equal((await p.worktrees.findHeld('reader')).root, root);
    assertFails(await p.ask('reader'), 'refused', /another kind of work/);
    await p.release('reader');
    assert.equal(await p.worktrees.findHeld('reader'), undefined);
    assert.equal((await p.acquire('next', plain)).root, root);
    assert.deepEqual(readdirSync(root).sort(), ['.git', '.gitignore']);
    assert.equal((await p.acquire('second')).root, warm.root);
    assertFails(await p.ask('second', plain), 'refused', /another kind of work/);
    assert.equal(p.setups.length, 1);
  });
});

describe('combining commits', () => {
  const meddling = `[rebase]\nautoSquash = true\nupdateRefs = true\nautoStash = true\nbackend = apply
[merge]\nff = only\nlog = true\nverifySignatures = true\n[pull]\ntwohead = ours\n[rerere]\nenabled = true
[commit]\ncleanup = strip\n[notes]\nrewriteRef = refs/notes/*\n[branch "HEAD"]\nmergeOptions = --squash\n`;

  it('rebases and merges untouched by hooks and settings, and moves no ref', async () => {
    const p = await project({ a: lines() });
    const from = child(p, p.base, { parent: 'draft' });
    const first = child(p, from, { b: 'b' }, 'Add b\n\n# kept', '--author=maintainer <m@example.com>');
    git(p.dir, 'branch', 'middle');
    git(p.dir, 'notes', 'add', '-m', 'A note');
    const commit = child(p, child(p, first, { same: 'same' }), { b: 'better' }, 'fixup! Add b');
    const onto = child(p, p.base, { parent: 'final', same: 'same' });
    const other = child(p, p.base, { c: 'c' });
    p.globalConfig(meddling);
    const ran = scratchFolder('ran');
    const hooks = 'pre-rebase post-rewrite post-checkout post-merge pre-merge-commit commit-msg post-commit';
    for (const name of hooks.split(' ')) p.hook(name, `touch ${ran}/${name}; exit 1`);
    const refs = git(p.dir, 'for-each-ref');

    const rebased = ok(await combine(p, { kind: 'rebase', commit, onto, from })).commit;
    const merged = ok(
      await combine(p, { kind: 'merge', commit, onto: other, message: '-Merge\n\n# kept' }),
    ).commit;
    git(p.dir, 'gc', '-q', '--prune=now');
    const log = git(p.dir, 'log', '--format=%an: %B', `${onto}..${rebased}`);
    assert.equal(log, 'tflo test: fixup! Add b\n\nmaintainer: Add b\n\n# kept');
    assert.equal(git(p.dir, 'show', `${rebased}:parent`, `${rebased}:b`), 'finalbetter');
    assert.equal(git(p.dir, 'log', '-1', '--format=%P %B', merged), `${commit} ${other} -Merge\n\n# kept`);
    assert.deepEqual(p.filesOf(merged), ['a', 'b', 'c', 'parent', 'same']);
    assert.deepEqual([git(p.dir, 'for-each-ref'), readdirSync(ran)], [refs, []]);
  });

  it('names conflicts, and reuses its worktree after them and after a crash', async () => {
    const p = await project({ 'a b': 'a', gone: 'a' });
    const commit = child(p, p.base, { 'a b': 'mine', gone: 'mine' });
    const onto = child(
      p,
      p.base,
      () => (
        rmSync(path.join(p.dir, 'gone')),
        writeFiles(p.dir, { 'a b': 'theirs' }),
        git(p.dir, 'add', '-A')
      ),
    );
    const held = await p.acquire('T-1');
    const request = { kind: 'rebase', commit, onto, holder: 'T-1', scope: newScope() };
    assert.equal(await inAnotherProcess(p, request, ['combine'], 'git.combined'), 'killed');
    for (const kind of ['rebase', 'merge']) {
      assert.deepEqual(await combine(p, { kind, commit, onto }), { conflicts: ['a b', 'gone'] });
      assert.deepEqual(await combine(p, { kind, commit, onto: p.base }), { commit });
    }
    assert.equal(git(p.dir, 'worktree', 'list').match(/tflo-plain/g).length, 1);
    assert.equal(git(p.dir, 'branch', '--list', 'tflo-saved-*'), '');
    assert.deepEqual([(await p.worktrees.findHeld('T-1')).root, read(held.root, 'a b')], [held.root, 'a']);
    assertFails(
      await combine(p, { kind: 'merge', commit, onto: '1'.repeat(40) }),
      'missing',
      /no commit "1111/,
    );
    const orphan = git(p.dir, 'commit-tree', '-m', 'Unrelated', `${onto}^{tree}`);
    assertFails(await combine(p, { kind: 'merge', commit, onto: orphan }), 'settings', /--unshallow/);
  });

  it('signs where git is set to, but for a trial, which needs no identity either', async () => {
    const p = await project();
    const commit = commitFiles(p.dir, { b: 'b' });
    const onto = child(p, p.base, { c: 'c' });
    const key = path.join(scratchFolder('key'), 'key');
    p.globalConfig(`[commit]\ngpgSign = true\n[gpg]\nformat = ssh\n[user]\nsigningKey = ${key}\n`);
    const isSigned = (result) => git(p.dir, 'cat-file', 'commit', ok(result).commit).includes('gpgsig');
    const kinds = ['rebase', 'merge'];
    for (const kind of kinds)
      assertFails(await combine(p, { kind, commit, onto }), 'refused', /could not sign/);
    const trial = await combine(p, { kind: 'merge', commit, onto, isTrial: true });
    assert.equal(isSigned(trial), false);
    execFileSync('ssh-keygen', ['-q', '-t', 'ed25519', '-N', '', '-f', key], { env: p.settings.env });
    for (const kind of kinds) assert.equal(isSigned(await combine(p, { kind, commit, onto })), true);
    writeFileSync(path.join(p.settings.env.HOME, '.gitconfig'), '[user]\nuseConfigOnly = true\n');
    for (const kind of kinds)
      assertFails(await combine(p, { kind, commit, onto }), 'settings', /who you are/);
    assert.deepEqual(await combine(p, { kind: 'merge', commit, onto, isTrial: true }), trial);
  });
});
