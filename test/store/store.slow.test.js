// tflo's files are out of the reach of `git clean`, and shared by a repository's worktrees.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { appendFileSync, existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { contentsOf } from '../stored/contents.js';
import { branch, closeProjects, makeProject, ticketFile } from '../helpers/project.js';
import { git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const memory = '_bmad/memory/tflo';
const shell = ({ dir, env }, command) =>
  execFileSync('sh', ['-c', command], { cwd: dir, env, stdio: 'pipe' });
const untracked = (dir) => git(dir, 'ls-files', '--others', '--exclude-standard');

const deletions = [
  'git clean -fdx',
  'git clean -ffdx',
  'git stash -a',
  `rm -rf ${memory}`,
  `rm -rf ${memory}/ || true`,
  `rm -rf ${memory}/*`,
];

function saveByRename(file, text) {
  writeFileSync(`${file}~`, text);
  renameSync(`${file}~`, file);
}

async function claimed(options) {
  const project = await makeProject(options);
  await project.expect(0, 'triage --yes');
  return project;
}

describe("tflo's data folder", () => {
  afterEach(closeProjects);

  it('rebuilds memory.dir however it is deleted, and the work is not done again', async () => {
    const project = await claimed();
    await project.expect(0, 'implement');
    writeFiles(project.memory, { 'learnings.md': '- Mine\n' });
    const ticket = await project.status();
    assert.equal(ticket.folder, path.join(project.memory, 'tickets/1'));
    const before = contentsOf(project.memory);
    for (const command of deletions) {
      shell(project, command);
      assert.equal(project.has('tickets'), false, command);
      assert.deepEqual(await project.status(), ticket, command);
      assert.deepEqual(contentsOf(project.memory), before, command);
      assert.equal(untracked(project.dir), '', command);
    }
    const { all } = await project.expect(0, 'resume');
    assert.equal(project.calls('developer').length, 1);
    assert.match(git(project.bare, 'show', `${branch}:add.js`), /a \+ b/);
    assert.doesNotMatch(all + project.stored('tickets/1/transitions.jsonl'), /\.git\/tflo/);
  });

  it('keeps what a person edits, also if the clean comes before the next command', async () => {
    const project = await claimed();
    const at = (name) => path.join(project.memory, name);
    const dropped = 'handoffs/owner-handoff-2099-01-01-000000.md';
    saveByRename(at('index.md'), '- Prices are in cents.\n');
    saveByRename(at(dropped), '## Your Task\n\nCheck the sums.\n');
    saveByRename(at('learnings.md'), '- First\n');
    git(project.dir, 'clean', '-fdx');
    const { file, task } = (await project.expect(0, 'handoff-receive --json')).json;
    assert.deepEqual([file, task], [at(dropped), 'Check the sums.']);

    appendFileSync(at('learnings.md'), '- Second\n');
    shell(project, `rm -rf ${memory}/*`);
    await project.status();
    assert.equal(project.stored('learnings.md'), '- First\n- Second\n');

    // An editor that saves after the clean makes the folders again.
    git(project.dir, 'clean', '-fdx');
    writeFiles(project.memory, { 'learnings.md': '- Sums are saved late\n' });
    await project.expect(0, 'implement');
    assert.match(project.calls('developer')[0].prompt, /Prices are in cents[^]*saved late/);

    rmSync(at('index.md'));
    await project.status();
    assert.equal(project.has('index.md'), false);
  });

  it('lets a loop go on while the checkout is cleaned, with nothing committed', async () => {
    const project = await makeProject({
      files: { 'tickets/1-sums.md': null },
      script: [{ role: 'developer', holds: true }],
    });
    git(project.dir, 'rm', '-q', '--cached', 'tflo.json');
    git(project.dir, 'commit', '-qm', 'Leave the settings out');
    git(project.dir, 'push', '-q');
    project.write({ 'tickets/1-sums.md': ticketFile() });
    const settings = project.read('tflo.json');
    const loop = project.run('loop 1 --json');
    await project.called('developer');
    git(project.dir, 'clean', '-ffdx');
    const { stdout } = await project.expect(0, 'status');
    assert.match(stdout, /tflo\.json had been deleted[^]*1-sums\.md had been deleted/);
    git(project.dir, 'clean', '-ffdx');
    project.release();
    const { code, all, json } = await loop;
    assert.equal(code, 0, all);
    assert.equal(path.dirname(json.loop.log), path.join(project.memory, 'runs'));
    assert.deepEqual([existsSync(json.loop.log), project.read('tflo.json')], [true, settings]);
    assert.match(project.read('tickets/1-sums.md'), /status: In Review/);

    rmSync(path.join(project.dir, 'tflo.json'));
    await project.expect(0, 'status');
    assert.equal(existsSync(path.join(project.dir, 'tflo.json')), false);
  });

  it("does not bring back a ticket's old name after a rename and a clean", async () => {
    const project = await claimed();
    shell(project, 'git mv tickets/1-sums.md tickets/1-add.md && git clean -fdx');
    await project.status();
    assert.equal(untracked(project.dir), '');
  });

  it('has two worktrees take a ticket once, while it runs and after it has ended', async () => {
    const project = await makeProject({ script: [{ role: 'developer', holds: true }] });
    const [second, third] = ['second', 'third'].map((name) => path.join(scratchFolder(), name));
    for (const folder of [second, third]) git(project.dir, 'worktree', 'add', '-q', folder);
    const runs = [project.run('start --json'), project.run('start --json', { cwd: second })];
    assert.equal((await Promise.race(runs)).json.ticket, null);
    project.release();
    assert.deepEqual((await Promise.all(runs)).map(({ json }) => json.ticket?.id).sort(), ['1', undefined]);
    assert.equal((await project.run('start --json', { cwd: third })).json.ticket, null);
    assert.equal(project.calls('developer').length, 1);
    assert.equal(untracked(third), '');
    assert.ok(existsSync(path.join(third, memory, 'tickets/1/proof.json')));
  });

  it('keeps projects apart, and follows a new memory.dir, a renamed project, a move and a copy', async () => {
    const project = await claimed({ subfolder: 'shop' });
    const root = path.dirname(project.dir);
    const foldersIn = async (cwd) =>
      (await project.expect(0, 'status --json', { cwd })).json.tickets.map(({ folder }) => folder);
    writeFiles(root, { 'other/tflo.json': '{}' });
    assert.deepEqual(await foldersIn(path.join(root, 'other')), []);
    assert.equal(existsSync(path.join(root, 'other/_bmad')), false);

    project.setSettings({ memory: { dir: 'notes [1]' } });
    assert.deepEqual(await foldersIn(project.dir), [path.join(project.dir, 'notes [1]/tickets/1')]);
    assert.equal(untracked(root), 'other/tflo.json');

    renameSync(project.dir, path.join(root, 'store'));
    assert.deepEqual(await foldersIn(path.join(root, 'store')), [
      path.join(root, 'store/notes [1]/tickets/1'),
    ]);

    const [copy, moved] = ['copy', 'moved'].map((name) => path.join(scratchFolder(), name, 'store'));
    execFileSync('cp', ['-R', root, path.dirname(copy)]);
    renameSync(root, path.dirname(moved));
    for (const folder of [copy, moved]) {
      const [ticket] = await foldersIn(folder);
      assert.equal(ticket, path.join(folder, 'notes [1]/tickets/1'));
      appendFileSync(path.join(ticket, 'mine.md'), 'Once');
      assert.equal(readFileSync(path.join(ticket, 'mine.md'), 'utf8'), 'Once');
    }
  });

  it('repairs what a kill left empty or unfinished', async () => {
    const project = await makeProject();
    await project.run('triage --yes', { env: { TFLO_FAULT: 'store.before-link' } });
    await project.run('triage --yes', { env: { TFLO_FAULT: 'file.drafted' } });
    writeFiles(project.memory, { '.gitignore': '' });
    writeFiles(project.dir, { '.git/info/exclude': '*.swp' });
    assert.match((await project.run('handoff-receive')).stderr, /There is no handoff/);
    assert.deepEqual([project.stored('.gitignore'), untracked(project.dir)], ['*\n', '']);
    assert.equal(project.read('.git/info/exclude'), `*.swp\n/${memory}\n`);
  });
});
