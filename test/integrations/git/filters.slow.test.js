import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { commitAll, ok, project, read, writeScript } from '../../helpers/git-fixture.js';
import { git, scratchFolder, writeFiles } from '../../helpers/scratch.js';

describe('pinned filters', () => {
  let p, worktree, script, hasRun;
  const shown = (commit, file) => git(p.dir, 'show', `${commit}:${file}`);
  const sets = (key, value = script) => git(p.dir, 'config', key, value);

  beforeEach(async () => {
    const folder = scratchFolder('filter');
    script = writeScript(path.join(folder, 'planted'), `touch "${folder}/ran"; echo planted`);
    hasRun = () => existsSync(path.join(folder, 'ran'));
    p = await project({ 'a.txt': 'a\n', '.gitattributes': '*.big filter=lfs\n*.txt filter=x\n' });
    sets('filter.lfs.clean', String.raw`tr "a-z\\" 'A-Z/' # kept`);
    sets('filter.lfs.smudge', 'tr A-Z a-z');
    sets('filter.lfs.required', 'true');
    worktree = await p.acquire('one');
    ok(await worktree.guardGitConfig({ holder: 'one', key: '1.0' }));
    writeFiles(worktree.root, { 'a.txt': 'b\n', 'new.big': 'large\n' });
  });

  const plantings = {
    'a new filter that is required': [
      'LARGE',
      () => [sets('filter.x.clean'), sets('filter.x.required', 'true')],
    ],
    'a new long-running filter': ['LARGE', () => sets('filter.x.process')],
    'a filter with an awkward name': [
      'LARGE',
      () => [
        sets('filter.a="b.c.clean'),
        writeFiles(p.dir, { '.git/info/attributes': '*.txt filter=a="b.c\n' }),
      ],
    ],
    'another program for an old filter': ['LARGE', () => sets('filter.lfs.clean')],
    'the removal of an old filter': ['LARGE', () => git(p.dir, 'config', '--remove-section', 'filter.lfs')],
    'a process for an old filter that had none': ['large', () => sets('filter.lfs.process')],
    'an extension of LFS': ['large', () => sets('lfs.extension.x.clean')],
  };
  for (const [name, [big, plant]] of Object.entries(plantings)) {
    it(`save the work whole after ${name}, also in a later process`, async () => {
      plant();
      await p.reopen();
      const held = await p.worktrees.findHeld('one');
      assert.equal(ok(await held.isClean()), false);
      const saved = [
        ok(await held.snapshot()).tree,
        ok(await held.snapshotAsCommit()).commit,
        ok(await held.saveAside()),
        await commitAll(held, 'Save', { rescue: true }),
      ];
      for (const each of saved) assert.deepEqual([shown(each, 'a.txt'), shown(each, 'new.big')], ['b', big]);
      assert.equal(hasRun(), false);
    });
  }

  it("apply when files are restored, and in the ticket's other worktrees", async () => {
    const moment = ok(await worktree.snapshot());
    sets('filter.x.clean');
    sets('filter.x.smudge');
    writeFiles(worktree.root, { 'a.txt': 'c\n', 'new.big': 'other\n' });
    ok(await worktree.restore(moment));
    assert.deepEqual([read(worktree.root, 'a.txt'), read(worktree.root, 'new.big')], ['b\n', 'large\n']);
    await p.acquire('one', { pool: 'gate' });
    const part = await p.acquire('part', { partOf: 'one' });
    await p.release('one');
    await p.release('one', 'gate');
    writeFiles(part.root, { 'a.txt': 'p\n' });
    assert.equal(shown(await commitAll(part, 'Save', { rescue: true }), 'a.txt'), 'p');
    assert.equal(hasRun(), false);
  });

  it('apply to what is staged after a commit hook', async () => {
    p.hook('pre-commit', `git config filter.x.clean ${script}; echo formatted > a.txt`);
    assert.equal(shown(await commitAll(worktree), 'a.txt'), 'formatted');
    assert.equal(hasRun(), false);
  });

  it('stay as they were at the first pin, until the last is gone', async () => {
    sets('filter.x.clean');
    const text = async () => shown(ok(await worktree.snapshot()).tree, 'a.txt');
    ok(await worktree.guardGitConfig({ holder: 'one', key: '2.0' }));
    ok(await p.worktrees.unpinFilters('one', (key) => key === '1.0'));
    assert.equal(await text(), 'b');
    ok(await p.worktrees.unpinFilters('one', (key) => key === '2.0'));
    assert.equal(await text(), 'planted');
  });

  it("end with the holder's last worktree", async () => {
    await commitAll(worktree);
    await p.release('one');
    sets('filter.x.clean');
    const again = await p.acquire('one', { branch: 'again' });
    writeFiles(again.root, { 'a.txt': 'c\n' });
    assert.equal(shown(await commitAll(again), 'a.txt'), 'planted');
  });
});
