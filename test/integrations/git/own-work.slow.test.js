// What goes into a commit: all of the work, and nothing else.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { existsSync, rmSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { commitAll, commitFiles, ok, project, read } from '../../helpers/git-fixture.js';
import { bareEnvironment, git, makeRepository, writeFiles } from '../../helpers/scratch.js';

const sh = (cwd, script) =>
  execFileSync('sh', ['-ec', script], { cwd, env: bareEnvironment(), stdio: 'pipe' });
const savedPlaces = (p) => p.notices.flatMap((text) => /saved in (.+)\.$/.exec(text)?.[1] ?? []);
/** Every path that any of the ticket's commits touches. */
const touched = (p, commit, base = p.base) =>
  [...new Set(git(p.dir, 'log', '--format=', '--name-only', `${base}..${commit}`).split('\n'))]
    .filter(Boolean)
    .sort();

describe('a repository inside the worktree', () => {
  const scaffold =
    'git init -q site; cd site; echo hi > index.html; echo out > .gitignore; touch out top.log';
  const withCommit = `${scaffold}; git add index.html; git commit -qm Scaffold; cd ..`;
  const files = ['.gitignore', 'site/.gitignore', 'site/index.html'];
  const ways = {
    'has no commit': scaffold,
    'has a commit': withCommit,
    'was staged as a link': `${withCommit}; git add -A`,
    'was committed as a link': `${withCommit}; git add -A; git commit -qm Site`,
    'was committed as a link, and then lost its .git': `${withCommit}; git add -A; git commit -qm Site; rm -rf site/.git`,
  };
  for (const [name, script] of Object.entries(ways)) {
    it(`is committed as ordinary files if it ${name}`, async () => {
      const p = await project({ '.gitignore': '*.log\n' });
      const worktree = await p.acquire('one');
      sh(worktree.dir, script);
      assert.deepEqual(p.filesOf(await commitAll(worktree)), files);
      assert.equal(await worktree.isClean(), true);
    });
  }

  it('does not stay behind for the next ticket if it was made in a tracked folder', async () => {
    const p = await project({ 'site/README.md': '' });
    const worktree = await p.acquire('one');
    sh(worktree.dir, 'git init -q site; echo hi > site/index.html');
    assert.deepEqual(touched(p, await commitAll(worktree)), ['site/index.html']);
    assert.deepEqual([existsSync(path.join(worktree.dir, 'site/.git')), savedPlaces(p).length], [false, 1]);
  });

  it('is in a snapshot with a clone inside it, and stays a repository until then', async () => {
    const p = await project({ '.gitignore': '*.log\n' });
    const worktree = await p.acquire('one');
    sh(worktree.dir, `${scaffold}; git clone -q ${makeRepository({ 'theme.css': '' }).bare} theme`);
    const all = [...files, 'site/theme/theme.css'];
    assert.deepEqual(p.filesOf(ok(await worktree.snapshotAsCommit()).commit), all);
    assert.ok(existsSync(path.join(worktree.dir, 'site/.git')));
    assert.deepEqual(p.filesOf(await commitAll(worktree, 'Save', { rescue: true })), all);
  });

  it('loses neither files nor history when it is set aside, or found in a freed worktree', async () => {
    const p = await project({ '.gitignore': '*.log\n' });
    const worktree = await p.acquire('one');
    const before = ok(await worktree.snapshot());
    sh(worktree.dir, `${withCommit}; git add -A`);
    assert.deepEqual(p.filesOf(ok(await worktree.saveAside())), files);
    ok(await worktree.restore(before));
    assert.ok(!existsSync(path.join(worktree.dir, 'site/index.html')));
    await p.release('one');
    rmSync(path.join(worktree.dir, 'site'), { recursive: true, force: true });
    sh(worktree.dir, withCommit);
    await p.acquire('two');
    assert.deepEqual(p.filesOf(/tflo-saved-\w+/.exec(p.notices.join())[0]), files);
    assert.deepEqual(
      savedPlaces(p).map((place) => git(place, 'log', '--format=%s')),
      ['Scaffold', 'Scaffold'],
    );
  });

  it('is left out if it is another worktree of this repository, and is saved before a reuse', async () => {
    const p = await project();
    const worktree = await p.acquire('one');
    sh(worktree.dir, 'git worktree add -q --detach .helpers/one; echo work > .helpers/one/b.txt');
    assert.equal(await commitAll(worktree), p.base);
    await p.release('one');
    await p.acquire('two');
    assert.equal(read(savedPlaces(p)[0], 'b.txt'), 'work\n');
  });
});

describe('work in a submodule', () => {
  async function withSubmodule(options) {
    const p = await project(undefined, options);
    p.globalConfig('[protocol "file"]\nallow = always\n');
    const library = makeRepository({ 'lib.txt': 'lib\n' });
    for (const name of ['lib', 'unused'])
      git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', '-q', 'add', library.bare, name);
    const commit = commitFiles(p.dir, {});
    git(p.dir, 'submodule', '-q', 'deinit', 'unused');
    return { p, library, commit, worktree: await p.acquire('one', { commit }) };
  }

  it('is found, and is saved when the worktree is released', async () => {
    const { p, library, worktree } = await withSubmodule();
    assert.deepEqual(await worktree.submoduleWork(), []);
    const unpushed = commitFiles(path.join(worktree.dir, 'lib'), { 'committed.txt': 'c\n' });
    commitFiles(worktree.dir, {});
    writeFiles(worktree.dir, { 'lib/lib.txt': 'edited\n', 'unused/new.txt': 'new\n' });
    assert.deepEqual(await worktree.submoduleWork(), [
      { path: 'lib', isCheckedOut: true, unpushed, files: ['lib/lib.txt'] },
      { path: 'unused', isCheckedOut: false, files: ['unused/new.txt'] },
    ]);
    await p.release('one');
    const [bundle, patch, folder] = savedPlaces(p);
    git(library.dir, 'pull', '-q', bundle);
    git(library.dir, 'apply', patch);
    assert.deepEqual(
      [git(library.dir, 'rev-parse', 'HEAD'), read(library.dir, 'lib.txt'), read(folder, 'new.txt')],
      [unpushed, 'edited\n', 'new\n'],
    );
  });

  it('includes a commit that was tagged here, but not a release that is on no branch', async () => {
    const { p, library, worktree } = await withSubmodule();
    const lib = path.join(worktree.dir, 'lib');
    commitFiles(library.dir, { 'release.txt': '' });
    sh(library.dir, 'git tag v1; git push -q origin v1');
    sh(lib, 'git fetch -q --tags; git checkout -q v1');
    assert.deepEqual(await worktree.submoduleWork(), []);
    const unpushed = commitFiles(lib, { 'more.txt': '' });
    git(lib, 'tag', 'v2');
    assert.equal((await worktree.submoduleWork())[0]?.unpushed, unpushed);
    await p.release('one');
    git(library.dir, 'pull', '-q', savedPlaces(p)[0]);
    assert.equal(git(library.dir, 'rev-parse', 'HEAD'), unpushed);
  });

  it('does not include a pointer that a merge of the base moved', async () => {
    const { p, worktree } = await withSubmodule();
    const lib = path.join(p.dir, 'lib');
    const moved = commitFiles(lib, { 'lib.txt': 'newer\n' });
    git(lib, 'push', '-q', 'origin', 'HEAD:main');
    git(p.dir, 'update-ref', 'refs/remotes/origin/main', commitFiles(p.dir, {}));
    git(worktree.dir, 'merge', '-q', 'origin/main');
    const commit = await commitAll(await p.acquire('one'));
    assert.deepEqual(
      [git(p.dir, 'rev-parse', `${commit}:lib`), read(worktree.dir, 'lib/lib.txt')],
      [moved, 'newer\n'],
    );
  });

  it('does not include a commit that was pushed, or what setup changed', async () => {
    const { p, worktree } = await withSubmodule({ setup: 'echo built > lib/lib.o' });
    const lib = path.join(worktree.dir, 'lib');
    git(lib, 'commit', '-q', '--allow-empty', '-m', 'More');
    git(lib, 'push', '-q', 'origin', 'HEAD:refs/heads/more');
    assert.deepEqual(await worktree.submoduleWork(), []);
    assert.equal(git(p.dir, 'rev-parse', `${await commitAll(worktree)}:lib`), git(lib, 'rev-parse', 'HEAD'));
  });
});

describe('what stays out of commits', () => {
  const report = '<?xml version="1.0"?>\n<testsuites><testsuite/></testsuites>\n';
  const habits = {
    'left it': 'true',
    'staged it': 'git add -A',
    'committed it': 'git add -A; git commit -qm Mine',
  };
  for (const [habit, script] of Object.entries(habits)) {
    it(`a report, new or tracked, is in no commit though the agent ${habit}`, async () => {
      const reports = ['./junit.xml', '**/*.xml'];
      const p = await project({ 'app/junit.xml': 'old', 'app/pom.xml': '' }, { reports, subfolder: 'app' });
      const worktree = await p.acquire('one');
      writeFiles(worktree.dir, { 'junit.xml': 'new', 'out/TEST-a.xml': report, 'pom.xml': '<project/>' });
      sh(worktree.dir, script);
      assert.deepEqual(touched(p, await commitAll(worktree)), ['app/pom.xml']);
      assert.deepEqual([await worktree.isClean(), await worktree.changedTracked()], [true, []]);
    });

    it(`a file that only looks modified is in no commit though the agent ${habit}`, async () => {
      const p = await project({
        'dos.txt': 'a\r\n',
        'mixed.bat': 'a\r\nb\n',
        'old.up': 'low\n',
        'b.txt': 'b\r\n',
      });
      writeFiles(p.dir, { '.gitattributes': '*.txt text\n*.bat text eol=crlf\n*.up filter=upper\n' });
      git(p.dir, 'add', '.gitattributes');
      git(p.dir, 'commit', '-q', '-m', 'Add attributes');
      git(p.dir, 'config', 'filter.upper.clean', 'tr a-z A-Z');
      const commit = git(p.dir, 'rev-parse', 'HEAD');
      const worktree = await p.acquire('one', { commit });
      // Git rereads a file only when its time has changed.
      for (const file of ['dos.txt', 'mixed.bat', 'old.up']) utimesSync(path.join(worktree.dir, file), 1, 1);
      assert.equal(await worktree.isClean(), true);
      writeFiles(worktree.dir, { 'b.txt': 'work\r\n' });
      sh(worktree.dir, script);
      assert.deepEqual(touched(p, await commitAll(worktree), commit), ['b.txt']);
    });
  }

  it("does not include settings or fixtures that a report's glob matches", async () => {
    const p = await project(undefined, { reports: ['**/*.xml'] });
    const worktree = await p.acquire('one');
    const work = { 'phpunit.xml': '<phpunit><testsuites/></phpunit>', 'test/fixtures/junit.xml': report };
    writeFiles(worktree.dir, { ...work, 'wide.xml': Buffer.from(`\uFEFF${report}`, 'utf16le') });
    assert.deepEqual(touched(p, await commitAll(worktree)), Object.keys(work));
  });

  it('includes what the checks wrote on the base, unless a person commits it', async () => {
    const p = await project({ 'src/a.js': '' });
    const worktree = await p.acquire('one');
    const gate = await p.acquire('one', { pool: 'gate' });
    writeFiles(gate.dir, { 'src/a.js.map': '', 'coverage/1.json': '', 'src/a.o': '' });
    // What the checks write for the ticket's own commit may belong in that commit.
    await p.acquire('one', { pool: 'gate', commit: commitFiles(p.dir, { 'other.txt': '' }) });
    writeFiles(gate.dir, { 'src/generated.js': '' });
    await p.release('one', 'gate');
    const work = ['coverage/README.md', 'src/b.js.map', 'src/generated.js'];
    for (const file of ['src/a.js.map', 'coverage/new/2.json', 'lib/b.o', ...work])
      writeFiles(worktree.dir, { [file]: '' });
    assert.deepEqual(touched(p, await commitAll(worktree)), work);
    assert.match(p.notices.join(), /not committed: coverage\/new\/2.json, lib\/b.o, src\/a.js.map\. /);
    const copies = /There are copies in (.*)/.exec(p.notices.join('\n'))[1];
    assert.ok(existsSync(path.join(copies, 'coverage/new/2.json')));
    const theirs = commitFiles(worktree.dir, {});
    assert.equal(await commitAll(worktree, 'Go on', { keepsCommits: true }), theirs);
    assert.equal(await commitAll(worktree), theirs);
  });

  it('does not include new work in a folder where the checks wrote one file', async () => {
    const p = await project();
    const worktree = await p.acquire('one');
    const gate = await p.acquire('one', { pool: 'gate' });
    const outputs = { 'bin/app': '', 'data/test-db.json': '', 'docs/api-v2.md': '', 'data/run-1.json': '' };
    writeFiles(gate.dir, outputs);
    await p.release('one', 'gate');
    const work = { 'bin/deploy': '', 'data/countries.json': '', 'docs/guide/setup.md': '' };
    writeFiles(worktree.dir, { ...outputs, ...work, 'data/run-27.json': '' });
    assert.deepEqual(touched(p, await commitAll(worktree)), Object.keys(work));
  });

  it('includes what a changed setup makes in the middle of a ticket', async () => {
    const p = await project(undefined, { setup: 'true' });
    await p.acquire('one');
    await p.reopen({ setup: 'touch generated.js' });
    const worktree = await p.acquire('one');
    assert.deepEqual([read(worktree.dir, 'generated.js'), await commitAll(worktree)], ['', p.base]);
  });

  it('includes what a hook leaves behind, until someone edits that', async () => {
    const p = await project();
    p.hook('pre-commit', 'echo $$ > lint.log; test -e NOTES.md || touch NOTES.md');
    const worktree = await p.acquire('one');
    writeFiles(worktree.dir, { 'b.txt': '' });
    assert.deepEqual([touched(p, await commitAll(worktree)), await worktree.isClean()], [['b.txt'], true]);
    writeFiles(worktree.dir, { 'NOTES.md': 'Notes\n' });
    assert.deepEqual(
      [touched(p, await commitAll(worktree)), await worktree.isClean()],
      [['NOTES.md', 'b.txt'], true],
    );
    assert.ok(existsSync(path.join(worktree.dir, 'lint.log')));
  });
});
