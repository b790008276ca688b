// Release 0.1.0 kept its files in a real `memory.dir`. The first command moves them into git's folder.
import assert from 'node:assert/strict';
import { existsSync, lstatSync, mkdtempSync, readFileSync, rmSync, statSync } from 'node:fs';
import path from 'node:path';
import { tryLock } from '../../src/support/lock.ts';
import { contentsOf } from '../stored/contents.js';
import { fixtures } from '../stored/placeholders.js';
import { restore } from '../stored/restore.js';
import { closeProjects } from '../helpers/project.js';
import { git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const { overnight, conducted } = JSON.parse(readFileSync(path.join(fixtures, '0.1.0.json'), 'utf8'));
const memory = '_bmad/memory/tflo';

/** Runs `status`, which must show the fixture's unfinished tickets. */
async function assertOpens(project, cwd = project.dir) {
  const { json, stderr } = await project.expect(0, 'status --json', { cwd });
  assert.deepEqual(json.tickets.map(({ id }) => id).sort(), ['3', '4', '5']);
  return stderr;
}

/** The fixture has no current-ticket.md, which `status` writes. */
function storedIn(checkout) {
  const files = contentsOf(path.join(checkout, memory));
  delete files['current-ticket.md'];
  return files;
}

/** Kills one command after another, each at the next of these points, and then lets one finish. */
async function assertSurvives(project, cwd, points) {
  const before = storedIn(cwd);
  for (const TFLO_FAULT of points) {
    const { signal } = await project.run('status', { cwd, env: { TFLO_FAULT } });
    assert.equal(signal, 'SIGKILL', TFLO_FAULT);
    assert.equal(git(cwd, 'status', '--porcelain', '-uall', '_bmad'), '', TFLO_FAULT);
  }
  await assertOpens(project, cwd);
  git(cwd, 'clean', '-ffdx');
  await assertOpens(project, cwd);
  assert.deepEqual(storedIn(cwd), before);
}

describe('a folder of release 0.1.0', () => {
  afterEach(closeProjects);

  it('moves out of the reach of git clean, though every command is killed on the way', async () => {
    const project = await restore(overnight);
    const points = ['moved', 'moved#3', 'moved#3', 'moved#2', 'moved-all', 'before-link'];
    await assertSurvives(
      project,
      project.dir,
      points.map((name) => `store.${name}`),
    );
  });

  const otherFileSystem = ['/dev/shm', '/var/tmp'].find(
    (folder) => existsSync(folder) && statSync(folder).dev !== statSync(scratchFolder()).dev,
  );
  if (otherFileSystem) {
    it('moves from a linked worktree on another file system, despite kills', async () => {
      const project = await restore(overnight);
      const linked = mkdtempSync(path.join(otherFileSystem, 'tflo-test-'));
      try {
        git(project.dir, 'worktree', 'add', '-q', '--detach', linked);
        writeFiles(path.join(linked, memory), storedIn(project.dir));
        rmSync(project.memory, { recursive: true });
        await assertSurvives(project, linked, ['store.copied', 'store.copied#20', 'store.copied#25']);
      } finally {
        rmSync(linked, { recursive: true });
      }
    });
  }

  it("is joined with another worktree's, which has a ticket of the same number", async () => {
    const project = await restore(overnight);
    const linked = path.join(scratchFolder(), 'linked');
    git(project.dir, 'worktree', 'add', '-q', '--detach', linked);
    const first = storedIn(project.dir);
    const finished = conducted.files[`${memory}/tickets/1/transitions.jsonl`];
    writeFiles(path.join(linked, memory), {
      '.gitignore': '*\n',
      'learnings.md': '- From the second worktree\n',
      'tickets/1/transitions.jsonl': finished,
      'tickets/3/transitions.jsonl': finished,
      'conductor/ledger.json': conducted.files[`${memory}/conductor/ledger.json`],
    });
    assert.match(
      await assertOpens(project, linked),
      /two journals for ticket 1[^]*two journals for ticket 3/,
    );

    const all = storedIn(linked);
    const archived = (id) =>
      Object.entries(all).find(([name]) => RegExp(`^archive/${id}-\\d+/transitions`).test(name))[1];
    assert.deepEqual(
      [all['tickets/1/transitions.jsonl'], archived(1), all['tickets/3/transitions.jsonl'], archived(3)],
      [finished, first['tickets/1/transitions.jsonl'], first['tickets/3/transitions.jsonl'], finished],
    );
    assert.equal(all['learnings.md'], `- From the second worktree\n\n${first['learnings.md']}`);
    assert.ok(project.has('conductor/ledger.json'));
  });

  it('moves from the main worktree when the first command runs in a linked one', async () => {
    const project = await restore(overnight);
    const linked = path.join(scratchFolder(), 'linked');
    git(project.dir, 'worktree', 'add', '-q', '--detach', linked);
    await assertOpens(project, linked);
  });

  it('stays where it is while a process holds one of its locks', async () => {
    const project = await restore(overnight);
    const lock = await tryLock(path.join(project.memory, '.state/locks/ticket-5'));
    assert.equal((await project.status('5')).condition, 'running');
    assert.equal(lstatSync(project.memory).isDirectory(), true);
    await lock.release();
    await assertOpens(project);
    assert.equal(lstatSync(project.memory).isSymbolicLink(), true);
  });

  it('leaves a committed file in place, and still protects the rest', async () => {
    const project = await restore(overnight);
    git(project.dir, 'add', '--force', `${memory}/index.md`);
    git(project.dir, 'commit', '-qm', 'Share the index');
    await assertSurvives(project, project.dir, ['store.moved#2']);
    assert.equal(git(project.dir, 'status', '--porcelain', '-uall', '_bmad'), '');
  });

  it('is not trusted if its journals came with the repository, until they are untracked', async () => {
    const project = await restore(overnight);
    git(project.dir, 'add', '--force', memory);
    git(project.dir, 'commit', '-qm', 'Add journals');
    await project.expect(0, 'status');
    assert.match((await project.expect(2, 'resume 4')).stderr, /tracked in git/);
    assert.equal(existsSync(path.join(project.dir, '.git/tflo/project/data/tickets')), false);
    git(project.dir, 'rm', '-rq', '--cached', memory);
    await assertOpens(project);
    git(project.dir, 'clean', '-fdx');
    await assertOpens(project);
  });
});
