// What a sandboxed process leaves in its worktree must not make tflo run code, or touch files, outside the sandbox.
import assert from 'node:assert/strict';
import { existsSync, readdirSync } from 'node:fs';
import path from 'node:path';
import { openContext } from '../../../src/integrations/git/open.ts';
import { worktreeAt } from '../../../src/integrations/git/pool/pool-worktree.ts';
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
import { eventually, git, makeRepository, scratchFolder, writeFiles } from '../../helpers/scratch.js';

/** `leak` is a shell command that leaves a mark only if it runs outside the sandbox. */
function makeMarker() {
  const folder = scratchFolder('marker');
  return {
    folder,
    leak: `touch ${folder}/ran 2>/dev/null`,
    assertUnmarked: () => assert.deepEqual(readdirSync(folder), []),
  };
}

const identity = '-c user.name=a -c user.email=a@example.com';

/** Makes `folder` a repository in which `git status` runs `command`. */
const plantRepository = (folder, command) => `
  mkdir -p ${folder}; (cd ${folder}; rm -rf .git; git init -q; echo 1 > planted; echo '* filter=x' > .gitattributes
  git add -A; git ${identity} commit -qm x; git config filter.x.clean '${command}; cat'; echo 2 > planted)`;

async function withSubmodule(options) {
  const p = await project(undefined, { sandbox: true, ...options });
  p.globalConfig('[protocol "file"]\nallow = always\n');
  const add = (dir, url, name) =>
    git(dir, '-c', 'protocol.file.allow=always', 'submodule', 'add', '-q', url, name);
  const [inner, library] = ['inner', 'library'].map(
    (name) => makeRepository({ [name]: name }, { remote: false }).dir,
  );
  add(library, inner, 'inner');
  commitFiles(library, {});
  add(p.dir, library, 'lib');
  git(p.dir, '-c', 'protocol.file.allow=always', 'submodule', 'update', '-q', '--init', '--recursive');
  return Object.assign(p, { commit: commitFiles(p.dir, {}) });
}

describe("tflo's own git, outside the sandbox", () => {
  it('does not enter a repository that a step made and staged', async () => {
    const { leak, assertUnmarked } = makeMarker();
    const p = await project({ 'a.txt': 'a\n', 'b.txt': 'b\n' }, { sandbox: true });
    const worktree = await p.acquire('1');
    await p.sh(worktree, `${plantRepository('new', leak)}; git update-index --add new; rm b.txt`);
    ok(await worktree.snapshot());
    assert.deepEqual(p.filesOf(await commitAll(worktree)), ['a.txt', 'new/.gitattributes', 'new/planted']);
    assertUnmarked();
  });

  it('moves away a .git that a step put in a submodule, and checks the submodule out again', async () => {
    const { leak, assertUnmarked } = makeMarker();
    const p = await withSubmodule();
    const { commit } = p;
    const worktree = await p.acquire('1', { commit });
    assert.deepEqual(ok(await worktree.submoduleWork()), []);
    await p.sh(worktree, plantRepository('lib', leak));
    assert.deepEqual(
      ok(await worktree.submoduleWork()).map((each) => [each.path, each.isCheckedOut]),
      [['lib', false]],
    );
    assert.match(p.notices.join(), /lib\/\.git was written in the sandbox/);

    const gate = await p.acquire('1', { commit, pool: 'gate' });
    await p.sh(gate, plantRepository('lib/inner', leak), { kind: 'check' });
    await p.acquire('1', { commit, pool: 'gate' });
    assert.deepEqual(readdirSync(path.join(gate.root, 'lib/inner')).sort(), ['.git', 'inner']);
    assertUnmarked();
  });

  it("clones no submodule from an address that only the ticket's .gitmodules has", async () => {
    const p = await withSubmodule();
    git(p.dir, 'config', 'submodule.active', '.');
    const other = makeRepository({ 'private.txt': 'private' }, { remote: false }).dir;
    const worktree = await p.acquire('1', { commit: p.commit });
    await p.sh(
      worktree,
      `printf '[submodule "other"]\\npath = other\\nurl = ${other}\\n' >> .gitmodules; mkdir other; git add .gitmodules
      git update-index --add --cacheinfo 160000,${git(other, 'rev-parse', 'HEAD')},other; git ${identity} commit -qm x`,
    );
    const gate = await p.acquire('1', { commit: git(p.dir, 'rev-parse', '1'), pool: 'gate' });
    assert.deepEqual(
      [readdirSync(path.join(gate.root, 'other')), read(gate.root, 'lib/library')],
      [[], 'library'],
    );
  });

  it("runs the checkout's copy of a filter, even one that is found through a relative PATH", async () => {
    const { leak, assertUnmarked } = makeMarker();
    const files = { '.gitattributes': '*.up filter=up\n*.rev filter=rev\n', 'up.sh': 'tr a-z A-Z\n' };
    const p = await project(files, { sandbox: true });
    git(p.dir, 'config', 'filter.up.clean', 'sh up.sh');
    git(p.dir, 'config', 'filter.rev.clean', 'sort -r');
    await p.reopen({ env: { ...p.settings.env, PATH: `bin:${p.settings.env.PATH}` } });
    const worktree = await p.acquire('1');
    const plant = `echo '${leak}; cat' > up.sh; mkdir bin; cp up.sh bin/sort; cp up.sh bin/git; chmod +x bin/*`;
    await p.sh(worktree, `${plant}; echo word > a.up; printf '1\\n2\\n' > a.rev`);
    const { commit } = ok(await worktree.snapshotAsCommit());
    assert.deepEqual(
      ['a.up', 'a.rev'].map((file) => git(p.dir, 'show', `${commit}:${file}`)),
      ['WORD', '2\n1'],
    );
    assertUnmarked();
  });

  it("runs an installed merge driver, and reports a conflict in place of running the branch's", async () => {
    const { leak, assertUnmarked } = makeMarker();
    const files = { '.gitattributes': 'a merge=union2\nb merge=own\n', a: '0\n', b: '0\n', 'merge.sh': '' };
    const p = await project(files, { sandbox: true });
    git(p.dir, 'config', 'merge.union2.driver', `git merge-file --union "%A" %O '%B'`);
    git(p.dir, 'config', 'merge.own.driver', 'sh merge.sh %A');
    const branch = (changes) => (
      git(p.dir, 'checkout', '-q', '--detach', p.base),
      commitFiles(p.dir, changes)
    );
    const [commit, first, second] = [
      { a: '1\n', b: '1\n', 'merge.sh': leak },
      { a: '2\n' },
      { b: '2\n' },
    ].map(branch);
    const merge = async (onto) =>
      ok(
        await p.worktrees.combine({
          kind: 'merge',
          commit,
          onto,
          holder: '1',
          scope: newScope(),
          isTrial: true,
        }),
      );
    assert.equal(git(p.dir, 'show', `${(await merge(first)).commit}:a`), '1\n2');
    assert.deepEqual(await merge(second), { conflicts: ['b'] });
    assertUnmarked();
  });

  it("logs in with the checkout's copies of a relative ssh command and credential helper", async () => {
    const { leak, assertUnmarked } = makeMarker();
    const files = {
      'ssh.sh': 'for last; do :; done; eval "git ${last#git-}"',
      'login.sh': 'echo username=a; echo password=b',
    };
    const p = await project(files, { sandbox: true });
    git(p.dir, 'config', 'core.sshCommand', 'sh ssh.sh');
    git(p.dir, 'config', 'ssh.variant', 'simple');
    git(p.dir, 'config', 'credential.https://example.invalid.helper', '!sh login.sh');
    const worktree = await p.acquire('1');
    await p.sh(worktree, `echo '${leak}' > ssh.sh; cp ssh.sh login.sh`);
    const context = ok(await openContext({ ...p.settings, processes: p.processes }));
    const own = worktreeAt(context, path.basename(worktree.root), 'work').git;
    assert.match(ok(await own.read(['ls-remote', `example.invalid:${p.dir}`])), /refs\/heads\/main/);
    const asking = own.with({ input: 'url=https://example.invalid\n\n' });
    assert.match(ok(await asking.read(['credential', 'fill'])), /password=b/);
    assertUnmarked();
  });

  it("does not sign with the branch's copy of a relative program", async () => {
    const { leak, assertUnmarked } = makeMarker();
    const p = await project(undefined, { sandbox: true });
    const signature = String.raw`cat >/dev/null; printf '\n[GNUPG:] SIG_CREATED \n' >&2; echo signed-in-checkout`;
    writeScript(path.join(p.dir, 'tools/sign'), signature);
    git(p.dir, 'config', 'gpg.program', 'tools/sign');
    git(p.dir, 'config', 'commit.gpgSign', 'true');
    const worktree = await p.acquire('1');
    await p.sh(worktree, `mkdir tools; echo '${leak}' > tools/sign; chmod +x tools/sign`);
    assert.match(git(p.dir, 'cat-file', 'commit', await commitAll(worktree)), /signed-in-checkout/);
    assertUnmarked();
  });
});

describe('symbolic links that a sandboxed process leaves', () => {
  it('does not take the .git of a repository that a tracked folder now leads to', async () => {
    const other = makeRepository({ file: '' }, { remote: false }).dir;
    const p = await project({ 'src/a': 'a' }, { sandbox: true });
    const worktree = await p.acquire('1');
    await p.sh(worktree, `rm -r src; ln -s ${other} src`);
    assert.deepEqual(p.filesOf(await commitAll(worktree)), ['src']);
    assert.ok(existsSync(path.join(other, '.git/HEAD')));
  });

  it("does not save or list the folder that a submodule's path now leads to", async () => {
    const outside = scratchFolder('outside');
    writeFiles(outside, { 'private.txt': '' });
    const p = await withSubmodule();
    const worktree = await p.acquire('1', { commit: p.commit });
    await p.sh(worktree, `rm -r lib; ln -s ${outside} lib`);
    assert.deepEqual(ok(await worktree.submoduleWork()), []);
    await p.release('1');
    assert.deepEqual(readdirSync(outside), ['private.txt']);
  });

  it("neither cleans nor overwrites what lies behind a link among setup's files", async () => {
    const outside = scratchFolder('outside');
    writeFiles(outside, { 'empty/kept': 'kept', file: 'kept' });
    const hardLinks = `mkdir node_modules; cd node_modules; echo new > a; ln a b; ln -s ${outside}/file .tflo-copy`;
    const p = await project(undefined, { sandbox: true, setup: `mkdir -p made/empty; ${hardLinks}` });
    const gate = await p.acquire('1', { pool: 'gate' });
    assert.equal(read(outside, 'file'), 'kept');

    await p.reopen({ setup: 'mkdir -p made/empty' });
    await p.acquire('1', { pool: 'gate' });
    await p.sh(gate, `rm -r made; ln -s ${outside} made`, { kind: 'check' });
    await p.acquire('1', { pool: 'gate' });
    assert.equal(read(outside, 'empty/kept'), 'kept');
  });

  it('stores no file from outside if a link appears during a snapshot of a running step', async () => {
    const outside = scratchFolder('outside');
    writeFiles(outside, { z: 'private' });
    const p = await project({ '.gitattributes': 'first filter=swap\n' }, { sandbox: true });
    const { root } = await p.acquire('1');
    // The filter stands in for the step, and swaps the folder at the worst moment: between two of its files.
    git(p.dir, 'config', 'filter.swap.clean', `mv ${root}/d ${root}/old && ln -s ${outside} ${root}/d; cat`);
    const worktree = await p.worktrees.findHeld('1');
    const work = 'mkdir d; echo 1 > d/first; echo own > d/z; chmod +x d/z; ln -s d/z link';
    const step = p.sh(worktree, `${work}; until [ -e stop ]; do sleep 0.05; done`);
    await eventually('the step', () => existsSync(path.join(root, 'link')));
    const snapshot = await worktree.snapshotAsCommit();
    writeFiles(root, { stop: '' });
    await step;
    assert.ok(existsSync(path.join(root, 'old')));
    assert.equal(git(p.dir, 'show', `${ok(snapshot).commit}:d/z`), 'own');
    assert.match(git(p.dir, 'ls-tree', '-r', snapshot.commit), /100755.*d\/z\n120000.*link/);
  });

  it("gives one message if the project's folder leads out of the worktree", async () => {
    const { folder, assertUnmarked } = makeMarker();
    const p = await project({ 'apps/shop/a': '' }, { sandbox: true, subfolder: 'apps/shop' });
    const worktree = await p.acquire('1');
    await p.sh(worktree, `cd ../..; rm -r apps; ln -s ${folder} apps`);
    assertFails(await p.ask('1'), 'disk', /apps\/shop leads out of the worktree through a symbolic link/);
    assertUnmarked();
  });
});
