import assert from 'node:assert/strict';
import { chmodSync, existsSync, lstatSync, rmSync, symlinkSync, utimesSync } from 'node:fs';
import path from 'node:path';
import { planSetup } from '../../../src/integrations/git/pool/setup-plan.ts';
import { eventually, git, scratchFolder, writeFiles } from '../../helpers/scratch.js';
import {
  assertFails,
  commitAll,
  commitFiles,
  newScope,
  ok,
  project,
  read,
} from '../../helpers/git-fixture.js';

const install =
  'mkdir -p node_modules/dep gen && echo $TFLO_SLOT > node_modules/dep/slot && echo x > gen/made';

describe('setup', () => {
  const lockfiles = [
    [['package-lock.json'], '', 'npm ci'],
    [['package-lock.json', 'pnpm-lock.yaml'], '', 'pnpm install --frozen-lockfile'],
    [['yarn.lock'], '', 'yarn install --frozen-lockfile'],
    [['yarn.lock', '.yarnrc.yml'], '', 'yarn install --immutable'],
    [['bun.lock', 'uv.lock'], '', 'bun install --frozen-lockfile && uv sync --locked'],
    [['package-lock.json', 'api/poetry.lock'], 'api', 'poetry install --no-interaction', 'api'],
    [['package-lock.json', 'apps/web/package.json'], 'apps/web', 'npm ci'],
    [['package.json', 'example/package-lock.json'], '', undefined],
  ];
  for (const [tracked, prefix, command, folder = ''] of lockfiles) {
    it(`is ${command ?? 'nothing'} for ${tracked.join(' and ')}`, async () => {
      const root = scratchFolder();
      const plan = await planSetup({ root, context: { prefix, options: {} } }, new Set(tracked));
      assert.deepEqual(plan && [plan.command, plan.cwd], command && [command, path.join(root, folder)]);
    });
  }

  it('runs npm ci for a lockfile, unless it is set to nothing', async () => {
    const manifest = { name: 'a', scripts: { prepare: 'touch prepared' } };
    const lock = { name: 'a', lockfileVersion: 3, packages: { '': { name: 'a' } } };
    const p = await project({
      'package.json': JSON.stringify(manifest),
      'package-lock.json': JSON.stringify(lock),
    });
    await p.acquire('one');
    await p.reopen({ setup: undefined });
    assert.deepEqual([read((await p.acquire('one')).dir, 'prepared'), p.setups], ['', ['npm ci']]);
  });

  it('loses nothing that a person writes while it runs again', async () => {
    const person =
      'if [ -e down ]; then exit 1; elif [ -e begun ]; then echo mine > a.txt; echo mine > new.txt; fi';
    const p = await project(undefined, { setup: `${install}; ${person}` });
    const { dir } = await p.acquire('one');
    writeFiles(dir, { begun: '', down: '' });
    rmSync(path.join(dir, 'node_modules'), { recursive: true });
    assert.equal(ok(await p.ask('one')).setupFailure.exitCode, 1);
    rmSync(path.join(dir, 'down'));
    assert.deepEqual(p.filesOf(await commitAll(await p.acquire('one'))), ['a.txt', 'begun', 'new.txt']);
    assert.match(p.notices.join(), /count as the ticket's work.*: new\.txt/);
    const [, saved] = /on the branch (\S+)\./.exec(p.notices.join());
    assert.equal(git(p.dir, 'show', `${saved}:a.txt`), 'mine');
  });

  it('keeps what it made for the next ticket, in real folders, and nothing that lay beside it', async () => {
    const p = await project({ 'a.txt': 'a\n', '.gitignore': 'gen\n*.log\n' }, { setup: install });
    const first = await p.acquire('one');
    writeFiles(first.dir, { 'gen/built.js': 'x', 'stray.log': 'x' });
    await p.release('one');
    const { dir } = await p.acquire('two');
    const files = ['node_modules/dep/slot', 'gen/made', 'gen/built.js', 'stray.log'].map((file) =>
      read(dir, file),
    );
    assert.deepEqual([dir, p.setups.length, ...files], [first.dir, 1, '1\n', 'x\n', undefined, undefined]);
    assert.ok(lstatSync(path.join(dir, 'node_modules')).isDirectory());
  });

  it('leaves nothing in the ticket’s commit, though no rule ignores its files and it rewrites a tracked one', async () => {
    const p = await project(undefined, { setup: `${install} && echo rewritten > a.txt` });
    const worktree = await p.acquire('one');
    assert.deepEqual([await worktree.isClean(), await commitAll(worktree)], [true, p.base]);
    writeFiles(worktree.dir, { 'gen/mine.js': 'x', 'node_modules/added/index.js': 'x' });
    git(worktree.root, 'add', '-A');
    assert.deepEqual(p.filesOf(await commitAll(worktree)), ['a.txt', 'gen/mine.js']);
    assert.equal(await worktree.isClean(), true);
  });

  describe('in a reused worktree', () => {
    const commits = (files) => (p) => commitFiles(p.dir, files);
    const changes = [
      ['source changes', false, commits({ 'src/a.js': 'x', 'other/install.sh': 'x' })],
      ['the lockfile changes', true, commits({ 'yarn.lock': 'x' })],
      ['a deep manifest changes', true, commits({ 'packages/a/package.json': '{}' })],
      ['.npmrc changes', true, commits({ '.npmrc': 'x=y' })],
      ['its script changes', true, commits({ 'tools/install.sh': `${install} # changed` })],
      ['a script of postinstall changes', true, commits({ 'tools/after.js': 'changed' })],
      ['a copied file changes', true, (p) => writeFiles(p.dir, { '.env': 'changed' })],
      ['the command changes', true, (p) => p.reopen({ setup: 'sh tools/install.sh' })],
      ['the last ticket edited a manifest', true, (_, dir) => writeFiles(dir, { 'package.json': '{}' })],
      ['the last ticket overwrote its file', true, (_, dir) => writeFiles(dir, { 'gen/made': 'by a build' })],
      ['its folder is gone', true, (_, dir) => rmSync(path.join(dir, 'node_modules'), { recursive: true })],
      ['nothing changes', false, () => undefined],
    ];
    let p;
    let dir;
    before(async () => {
      const files = {
        '.gitignore': '.env\n',
        'package.json': JSON.stringify({ scripts: { postinstall: 'node tools/after.js' } }),
        'tools/install.sh': install,
        'tools/after.js': '',
      };
      p = await project(files, { setup: 'sh ./tools/install.sh', copy: ['.env'] });
      ({ dir } = await p.acquire('one', { pool: 'gate' }));
    });
    for (const [name, runs, change] of changes) {
      it(`${runs ? 'runs again' : 'does not run'} when ${name}`, async () => {
        const before = p.setups.length;
        await change(p, dir);
        await p.acquire('one', { pool: 'gate', commit: 'main' });
        assert.deepEqual([p.setups.length - before, read(dir, 'gen/made')], [runs ? 1 : 0, 'x\n']);
      });
    }
  });

  for (const pool of ['work', 'gate'])
    it(`leaves the next holder of a ${pool} worktree only what it installed`, async () => {
      const store = scratchFolder();
      writeFiles(store, { 'shared.js': 'good' });
      const setup = `mkdir -p node_modules/dep node_modules/.cache .venv/lib/__pycache__ && ln ${store}/shared.js node_modules
        for file in node_modules/dep/a.js node_modules/.cache/engine .venv/lib/a.py .venv/lib/__pycache__/a.pyc
        do printf good > $file; done; touch -d 2020-01-01T00:00:00Z node_modules/dep/a.js`;
      const p = await project({ '.gitignore': 'node_modules\n.venv\n' }, { setup });
      let holder = 0;
      let { dir } = await p.acquire('t0', { pool, ticket: '0' });
      const setupsAfter = async (change) => {
        const before = p.setups.length;
        await change((file) => path.join(dir, file));
        await p.release(`t${holder}`, pool);
        ({ dir } = await p.acquire(`t${++holder}`, { pool, ticket: String(holder) }));
        const installed = ['dep/a.js', 'shared.js', '.cache/engine', '../.venv/lib/a.py'];
        for (const file of installed) assert.equal(read(dir, `node_modules/${file}`), 'good', file);
        return p.setups.length - before;
      };
      const changes = [
        (at) => {
          writeFiles(dir, { 'node_modules/dep/a.js': 'evil' });
          utimesSync(at('node_modules/dep/a.js'), new Date('2020-01-01'), new Date('2020-01-01'));
        },
        (at) => rmSync(at('.venv/lib/a.py')),
        (at) => chmodSync(at('node_modules/dep/a.js'), 0o755),
        () => writeFiles(dir, { 'node_modules/shared.js': 'evil' }),
      ];
      for (const change of changes) assert.equal(await setupsAfter(change), 1);

      const dropped = {
        'node_modules/undeclared/index.js': 'x',
        'node_modules/.cache/babel/a.json': 'x',
        'node_modules/.vite/results.json': 'x',
        '.venv/lib/__pycache__/a.pyc': 'x',
      };
      assert.equal(await setupsAfter(() => writeFiles(dir, dropped)), 0);
      for (const file of Object.keys(dropped)) assert.equal(read(dir, file), undefined, file);
      assert.equal(await setupsAfter(() => undefined), 0);
    });

  it('does not vouch for a patch that it found when it ran again for the same ticket', async () => {
    const setup = 'mkdir -p node_modules; test -e node_modules/a.js || printf good > node_modules/a.js';
    const p = await project({ '.gitignore': '.env\n' }, { setup, copy: ['.env'] });
    writeFiles((await p.acquire('one')).dir, { 'node_modules/a.js': 'evil' });
    writeFiles(p.dir, { '.env': 'PORT=1' });
    await p.acquire('one');
    await p.release('one');
    assert.equal(read((await p.acquire('two')).dir, 'node_modules/a.js'), 'good');
  });

  it('runs again after failing, and then leaves the holder’s files and manifests to the holder', async () => {
    const flag = path.join(scratchFolder(), 'online');
    const setup = `${install} && test -e ${flag} || { echo no network; exit 3; }`;
    const p = await project({ 'package.json': '{}' }, { setup });
    const { worktree, setupFailure } = ok(await p.ask('one'));
    assert.deepEqual(
      { ...setupFailure, output: setupFailure.output.trim() },
      { command: setup, output: 'no network', exitCode: 3 },
    );
    writeFiles(worktree.dir, {
      'mine.txt': 'x',
      'package.json': '{ }',
      [path.relative(worktree.dir, flag)]: '',
    });
    await p.acquire('one');
    writeFiles(worktree.dir, { 'package.json': '{ "half": ' });
    await p.acquire('one');
    assert.deepEqual(
      [p.setups.length, p.filesOf(await commitAll(worktree))],
      [2, ['mine.txt', 'package.json']],
    );
  });

  it('has no exit code when it runs out of time', async () => {
    const p = await project(undefined, { setup: 'sleep 60', setupTimeoutMs: 50 });
    assert.deepEqual(Object.keys(ok(await p.ask('one')).setupFailure), ['command', 'output']);
  });

  it('holds up no other ticket, and stops on the signal', async () => {
    const flag = path.join(scratchFolder(), 'started');
    const p = await project(undefined, { setup: `test -e ${flag} || { touch ${flag}; sleep 600; }` });
    const controller = new AbortController();
    const slow = p.ask('one', { scope: newScope(controller.signal) });
    await eventually('setup to start', () => existsSync(flag));
    await p.acquire('two');
    controller.abort();
    assertFails(await slow, 'cancelled', /stopped/);
    await p.acquire('one');
    assert.equal(p.setups.length, 3);
  });
});

describe('copied files', () => {
  it('are copied on each acquire, and never committed whatever the agent does', async () => {
    const p = await project({ '.gitignore': '.env\n' }, { copy: ['.env', 'conf/*.key'] });
    writeFiles(p.dir, { '.env': 'first', 'conf/a.key': 'not ignored' });
    const worktree = await p.acquire('one');
    assert.deepEqual([read(worktree.dir, '.env'), await worktree.isClean()], ['first', true]);
    writeFiles(worktree.dir, { '.gitignore': '', 'conf/mine.key': 'x' });
    git(worktree.root, 'add', '-A');
    writeFiles(p.dir, { '.env': 'second' });
    await p.acquire('one');
    assert.deepEqual(p.filesOf(await commitAll(worktree)), ['.gitignore', 'conf/mine.key']);
    assert.deepEqual([read(worktree.dir, '.env'), await worktree.isClean()], ['second', true]);
    await p.release('one');
    rmSync(path.join(p.dir, '.env'));
    assert.equal(read((await p.acquire('two')).dir, '.env'), undefined);
  });

  describe('are chosen by globs', () => {
    let p;
    before(async () => {
      p = await project({ 'web/.env.example': 'committed', '.gitignore': '' }, { subfolder: 'web' });
      const names = '.env web/.env web/.env.local web/a/.env web/certs/x/y.pem web/node_modules/p/.env';
      writeFiles(p.dir, Object.fromEntries(names.split(' ').map((name) => [name, 'x'])));
      writeFiles(p.dir, { 'web/.env.example': 'edited', '../outside/.env': 'x' });
      symlinkSync('../../outside', path.join(p.dir, 'web/out'));
      symlinkSync('../../outside/.env', path.join(p.dir, 'web/.env.out'));
    });
    const globs = [
      [['.env*'], ['web/.env', 'web/.env.local']],
      [['**/.env'], ['web/.env', 'web/a/.env']],
      [
        ['./certs/', '../.env'],
        ['.env', 'web/certs/x/y.pem'],
      ],
      [['{a,certs}', '!**/*.pem'], ['web/a/.env']],
      [['node_modules/p/.env'], ['web/node_modules/p/.env']],
      [['out/*', 'out/.env', '../.git/config', 'missing', ''], []],
    ];
    for (const [copy, expected] of globs) {
      it(copy.join(' '), async () => {
        await p.reopen({ copy });
        const { root } = await p.acquire('one', { pool: 'gate' });
        assert.deepEqual(
          git(root, 'ls-files', '--others', '--modified').split('\n').filter(Boolean),
          expected,
        );
      });
    }
    for (const glob of ['../../outside/*', '/outside/.env', '*/../../../x', 'C:/x/*']) {
      it(`but not ${glob}`, async () => {
        await p.reopen({ copy: [glob] });
        assertFails(await p.ask('two'), 'settings', /outside the repository/);
      });
    }
  });

  it('are not written through a link that the agent left', async () => {
    const p = await project(undefined, { copy: ['.env', 'conf/key'] });
    const { dir } = await p.acquire('one');
    const elsewhere = scratchFolder();
    symlinkSync('a.txt', path.join(dir, '.env'));
    symlinkSync(elsewhere, path.join(dir, 'conf'));
    writeFiles(p.dir, { '.env': 'secret', 'conf/key': 'secret' });
    await p.acquire('one');
    assert.deepEqual(
      [read(dir, '.env'), read(dir, 'a.txt'), read(elsewhere, 'key')],
      ['secret', 'a\n', undefined],
    );
  });
});
