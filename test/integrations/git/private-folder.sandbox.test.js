// Git inside the sandbox: what a process can do with its private git folder, and what tflo takes over from it.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { commitAll, commitFiles, ok, project, read } from '../../helpers/git-fixture.js';
import { git, makeRepository, scratchFolder, writeFiles } from '../../helpers/scratch.js';

const subjects = (dir, ref = 'HEAD') => git(dir, 'log', '--format=%s', ref).split('\n');
const savedBranches = (dir) =>
  git(dir, 'for-each-ref', '--format=%(refname:short)', 'refs/heads/tflo-saved-*').match(/.+/g) ?? [];

async function inSandbox(files, options) {
  const p = await project(files, { sandbox: true, ...options });
  return { p, worktree: await p.acquire('one') };
}

const everydayGit = `
  git status --short; git log --oneline; git show --stat; git blame a.txt; git rev-parse origin/main
  test "$(git describe --tags)" = v1; test "$(git branch --show-current)" = one
  echo edited > a.txt; git diff | grep -q +edited; git stash -q; git diff --quiet; git stash pop -q; git restore a.txt
  git switch -qc side; git mv a.txt b.txt; git commit -qm Rename; git switch -q one
  echo c > c.txt; git add c.txt; git commit -qm Add; git merge -q -m Merge side
  echo staged > staged.txt; git add staged.txt; echo loose > loose.txt`;

describe('git in the sandbox', () => {
  it('works for an agent in a subfolder, whose commits and staged files are kept', async () => {
    const { p, worktree } = await inSandbox({ 'app/a.txt': 'a\n' }, { remote: true, subfolder: 'app' });
    git(p.dir, 'tag', 'v1');
    await p.sh(worktree, everydayGit);
    assert.deepEqual(subjects(p.dir, 'one').sort(), ['Add', 'Merge', 'Rename', 'Start the project']);
    assert.equal(git(worktree.root, 'status', '--short'), 'A  app/staged.txt\n?? app/loose.txt');
    assert.equal(git(p.dir, 'branch', '--format=%(refname:short)'), 'main\none');
    assert.ok(ok(await worktree.commitsMadeHere()).includes(git(p.dir, 'rev-parse', 'one')));
    assert.deepEqual(p.notices, []);
    git(p.dir, 'fsck', '--strict');
  });

  it('works for a check, whose changes to git are thrown away', async () => {
    const { p, worktree } = await inSandbox(undefined, { remote: true });
    git(p.dir, 'tag', 'v1');
    await p.sh(worktree, everydayGit, { kind: 'check' });
    assert.deepEqual(subjects(p.dir, 'one'), ['Start the project']);
    assert.equal(git(worktree.root, 'diff', '--cached', '--name-only'), '');
    assert.equal(existsSync(path.join(worktree.root, '../private-git')), false);
  });

  it('lets a test commit in its own repository, without signing, and with the global ignore rules', async () => {
    const { p, worktree } = await inSandbox();
    p.globalConfig('[commit]\ngpgSign = true\n[gpg]\nprogram = false\n');
    writeFiles(p.settings.env.HOME, { '.config/git/ignore': '*.swp\n' });
    const script = `git init -q /tmp/own; cd /tmp/own; touch a a.swp; git add .; git commit -qm Own
      git log --format='%an %D' --name-only`;
    assert.equal(await p.sh(worktree, script, { kind: 'check' }), 'tflo test HEAD -> main\n\na\n');
  });

  it('shows no credential, signing key or state of tflo', async () => {
    const { p, worktree } = await inSandbox();
    const { HOME } = p.settings.env;
    const tools = scratchFolder('tools');
    writeFiles(tools, { included: '[http]\nextraHeader = made-up-3\n', key: 'made-up-4' });
    p.globalConfig(`[credential]\nhelper = !echo made-up-2\n[include]\npath = ${tools}/included\n`);
    p.globalConfig(`[user]\nsigningKey = ${tools}/key.pub\n`);
    git(p.dir, 'remote', 'add', 'origin', 'https://me:made-up-1@example.invalid/shop.git');
    git(p.dir, 'config', 'http.https://example.invalid/.extraheader', 'AUTHORIZATION: made-up-5');
    git(p.dir, 'update-ref', 'refs/tflo/made-up-6', 'HEAD');
    writeFiles(p.dir, { '.git/tflo/journal': 'made-up-7' });
    // Only the numbers are printed, since tflo would redact a token that it knows.
    const script = `git remote get-url origin | tr a-z A-Z
      { git config --list; git for-each-ref; grep -rhs made-up ${p.dir}/.git ${tools} ${HOME}/.gitconfig; } |
        sed -n 's/.*made-up-\\([0-9]\\).*/\\1/p' | sort -u | tr -d '\\n'`;
    const access = { mounts: [{ kind: 'read', path: tools }] };
    assert.equal(await p.sh(worktree, script, { access }), 'HTTPS://EXAMPLE.INVALID/SHOP.GIT\n');
    await p.reopen({ sandbox: false });
    assert.match(await p.sh(worktree, script), /^1234567$/m);
  });

  it('saves what an agent left in its stash or on another branch, and moves no other branch', async () => {
    const { p, worktree } = await inSandbox();
    await p.sh(
      worktree,
      `for n in 1 2; do echo stash$n > a.txt; git stash -q; done
      git commit -q --allow-empty -m Mine; git checkout -q --ignore-other-worktrees main
      echo side > a.txt; git commit -qam Side`,
    );
    assert.equal(git(p.dir, 'rev-parse', 'main'), p.base);
    assert.deepEqual(subjects(worktree.root), ['Mine', 'Start the project']);
    const saved = savedBranches(p.dir);
    assert.deepEqual(saved.map((name) => git(p.dir, 'show', `${name}:a.txt`)).sort(), [
      'side',
      'stash1',
      'stash2',
    ]);
    for (const name of saved) assert.match(p.notices.join(), new RegExp(name));
    assert.equal(git(p.dir, 'stash', 'list'), '');
  });

  it('keeps a commit that a person made while the agent ran', async () => {
    const { p, worktree } = await inSandbox();
    const onLine = () => {
      git(worktree.root, 'commit', '-q', '--allow-empty', '-m', 'By hand');
      writeFileSync(path.join(worktree.root, 'go'), '');
    };
    await p.sh(worktree, 'git commit -q --allow-empty -m Agent; echo; until [ -e go ]; do sleep 0.05; done', {
      onLine,
    });
    assert.equal(subjects(p.dir, 'one')[0], 'By hand');
    assert.equal(subjects(p.dir, savedBranches(p.dir)[0])[0], 'Agent');
  });

  it('carries a merge with conflicts from one agent to the next, and to the commit', async () => {
    const { p, worktree } = await inSandbox();
    const theirs = commitFiles(p.dir, { 'a.txt': 'theirs\n' });
    await p.sh(worktree, 'echo ours > a.txt; git commit -qam Ours; ! git merge main');
    assert.equal(git(worktree.root, 'status', '--short'), 'UU a.txt');
    await p.sh(worktree, 'git rev-parse MERGE_HEAD; echo both > a.txt; git add a.txt');
    assert.equal(git(p.dir, 'rev-parse', `${await commitAll(worktree)}^2`), theirs);
  });

  it('does not let the index hide an edit, nor commit a worktree that the agent added', async () => {
    const { p, worktree } = await inSandbox();
    await p.sh(
      worktree,
      'git worktree add -q helper; git update-index --assume-unchanged a.txt; echo b > a.txt',
    );
    const commit = await commitAll(worktree);
    assert.deepEqual([p.filesOf(commit), git(p.dir, 'show', `${commit}:a.txt`)], [['a.txt'], 'b']);
    assert.match(p.notices.join(), /helper is saved in/);
  });

  it('runs no program and follows no link that an agent left in its git folder', async () => {
    const { p, worktree } = await inSandbox();
    const outside = scratchFolder('outside');
    writeFiles(outside, { secret: 'made-up' });
    await p.sh(
      worktree,
      `git commit -q --allow-empty -m Mine; cd "$(git rev-parse --git-dir)"
      ln -s ${outside}/secret MERGE_MSG; ln -s ${outside} lfs; ln -s ${outside} worktrees
      git config core.fsmonitor 'touch ${outside}/ran'`,
    );
    assert.equal(subjects(p.dir, 'one')[0], 'Mine');
    assert.deepEqual(readdirSync(outside), ['secret']);
    assert.equal(read(git(worktree.root, 'rev-parse', '--git-dir'), 'MERGE_MSG'), undefined);
  });

  it('refuses a malformed object, and keeps the files and the git folder', async () => {
    const { p, worktree } = await inSandbox();
    await p.sh(
      worktree,
      `echo work > a.txt
      tree=$(printf '100644 blob %s\\t.git\\n' $(git rev-parse HEAD:a.txt) | git mktree)
      git update-ref HEAD $(git commit-tree -p HEAD -m Bad $tree)`,
    );
    assert.equal(git(p.dir, 'rev-parse', 'one'), p.base);
    git(p.dir, 'fsck', '--strict');
    assert.ok(existsSync(path.join(/saved in (\S+)\. /.exec(p.notices[0])[1], 'HEAD')));
    assert.equal(git(p.dir, 'show', `${await commitAll(worktree)}:a.txt`), 'work');
  });

  it('works in a submodule, without its credentials, and keeps a commit made there', async () => {
    const library = makeRepository({ 'lib.txt': 'lib\n' });
    const p = await project(undefined, { sandbox: true });
    p.globalConfig('[protocol "file"]\nallow = always\n');
    git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.bare, 'vendor/lib');
    const worktree = await p.acquire('one', { commit: commitFiles(p.dir, {}) });
    const folder = path.join(worktree.root, 'vendor/lib');
    git(folder, 'config', 'http.extraHeader', 'made-up');
    const status =
      'git status --short; git -C vendor/lib config http.extraHeader || git -C vendor/lib log --format=%s';
    assert.equal(await p.sh(worktree, status, { kind: 'check' }), 'Start the project\n');
    await p.sh(worktree, 'cd vendor/lib; echo new > lib.txt; git commit -qam Inside');
    assert.equal(subjects(folder)[0], 'Inside');
    const unpushed = git(folder, 'rev-parse', 'HEAD');
    assert.deepEqual(await worktree.submoduleWork(), [
      { path: 'vendor/lib', isCheckedOut: true, unpushed, files: [] },
    ]);
  });

  it('leaves a worktree that git can read after `setup` has cloned a submodule', async () => {
    const library = makeRepository({ 'lib.txt': 'lib\n' });
    const setup = 'git -c protocol.file.allow=always submodule update --init';
    const p = await project(undefined, { sandbox: { read: [library.bare] }, setup });
    git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', library.bare, 'lib');
    const commit = commitFiles(p.dir, {});
    git(p.dir, 'submodule', 'deinit', '-q', 'lib');
    const worktree = await p.acquire('one', { commit });
    assert.equal(read(worktree.root, 'lib/lib.txt'), 'lib\n');
    assert.deepEqual([await worktree.isClean(), await worktree.submoduleWork()], [true, []]);

    await p.release('one');
    const again = await p.acquire('two', { commit: commitFiles(p.dir, { 'package.json': '{}' }) });
    assert.deepEqual([p.setups.length, read(again.root, 'lib/lib.txt')], [2, 'lib\n']);
  });

  const clones = {
    'a shallow clone': ['--depth=1'],
    'a partial clone': ['--filter=blob:none'],
    'a clone that borrows objects': ['--reference', '../checkout'],
    'a clone with a split index': ['--config=core.splitIndex=true'],
  };
  for (const [name, options] of Object.entries(clones))
    it(`works in ${name}`, async () => {
      const p = await project(undefined, { sandbox: true, remote: true });
      const commit = commitFiles(p.dir, { 'a.txt': 'second\n' });
      git(p.dir, 'push', '-q');
      git(p.bare, 'config', 'uploadpack.allowFilter', 'true');
      const folder = path.join(p.dir, '../clone');
      git(p.dir, 'clone', '-q', ...options, `file://${p.bare}`, folder);
      p.settings.folder = folder;
      const worktree = await (await p.reopen()).acquire('one', { commit });
      await p.sh(worktree, 'git log; git show HEAD:a.txt; echo b > b.txt; git add .; git commit -qm Mine');
      assert.deepEqual([subjects(folder, 'one')[0], git(worktree.root, 'status', '--short')], ['Mine', '']);
    });

  it('works in a repository with SHA-256 ids', async () => {
    const p = await project(undefined, { sandbox: true });
    const folder = (p.settings.folder = scratchFolder('sha256'));
    git(folder, 'init', '-q', '--object-format=sha256');
    const commit = commitFiles(folder, { 'a.txt': 'a' });
    const worktree = await (await p.reopen()).acquire('one', { commit });
    await p.sh(worktree, 'git mv a.txt b.txt; git commit -qm Mine');
    assert.deepEqual([subjects(folder, 'one')[0], git(worktree.root, 'status', '--short')], ['Mine', '']);
  });
});
