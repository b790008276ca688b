// What the editor shows of a ticket's code.
import assert from 'node:assert/strict';
import { existsSync, realpathSync, symlinkSync } from 'node:fs';
import path from 'node:path';
import { openProject } from '../../src/api/project.ts';
import { readTicketChange, findFile, textAtCommit } from '../../src/api/use-cases/changes.ts';
import { closeProjects, makeProject, sumTests } from '../helpers/project.js';
import { git } from '../helpers/scratch.js';

describe("a ticket's change", function () {
  this.timeout(120_000);
  after(closeProjects);

  const fixed = 'module.exports = (a, b) => a + b;\n';
  const expected = [
    'modified shop/add.js',
    'deleted shop/gone.txt',
    'added shop/logo.bin binary',
    'renamed shop/new.txt shop/old.txt',
    'modified shop/test.js',
  ];
  const listed = ({ files }) =>
    files.map((each) =>
      [each.change, each.path, each.previousPath, each.isBinary && 'binary'].filter(Boolean).join(' '),
    );

  it('is read without a new filter while a change to the git config is unaccepted', async () => {
    const run = 'git config filter.x.clean "touch $HOME/ran; cat"';
    const write = { '.gitattributes': 'new.txt filter=x\n', 'new.txt': 'x' };
    const sample = await makeProject({ script: [{ role: 'developer', write, run }] });
    await sample.expect(3, 'start');
    const change = await readTicketChange(await openProject(sample.dir, { env: sample.env }), '1');
    assert.deepEqual(listed(change), ['added .gitattributes', 'added new.txt']);
    assert.equal(existsSync(path.join(sample.env.HOME, 'ran')), false);
  });

  it('comes from its worktree while it runs, and from its commit afterwards', async () => {
    const write = { 'add.js': fixed, 'test.js': sumTests([2, 0, 2], [2, 3, 5]), 'logo.bin': '\0\u0001' };
    const run = `node -e "fs.renameSync('old.txt', 'new.txt'); fs.rmSync('gone.txt')"`;
    const sample = await makeProject({
      subfolder: 'shop',
      files: { 'old.txt': 'It moves.\n', 'gone.txt': 'Nobody reads this one.\n' },
      script: [{ role: 'developer', write, run, holds: true }],
    });
    const project = await openProject(sample.dir, { env: sample.env });
    const running = sample.run('start');
    const { cwd } = await sample.called('developer');
    const before = git(cwd, 'status', '--porcelain');

    const live = await readTicketChange(project, '1');
    assert.deepEqual(listed(live), expected);
    assert.equal(git(cwd, 'status', '--porcelain'), before);
    assert.equal(
      realpathSync((await findFile(project, '1', 'shop/add.js')).onDisk),
      path.join(cwd, 'add.js'),
    );
    symlinkSync(sample.dir, path.join(cwd, 'node_modules'), 'junction');
    const elsewhere = ['shop/node_modules/add.js', '../x', 'shop/../../x', '..\\x', '.git', sample.dir, ''];
    for (const file of elsewhere) assert.equal((await findFile(project, '1', file)).kind, 'refused', file);

    sample.release();
    assert.equal((await running).code, 0);
    const { commit } = JSON.parse(sample.stored('tickets/1/proof.json'));
    const done = await readTicketChange(project, '1');
    assert.deepEqual([listed(done), done.commit, done.worktree], [expected, commit, undefined]);
    assert.deepEqual(await findFile(project, '1', 'shop/add.js'), { commit });
    assert.equal(await textAtCommit(project, commit, 'shop/add.js'), fixed);
    assert.equal((await findFile(project, '1', 'shop/gone.txt')).kind, 'missing');
    assert.equal((await readTicketChange(project, '../1')).kind, 'usage');
  });
});
