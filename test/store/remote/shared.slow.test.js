import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import {
  readAboutFile,
  assertNeverPushed,
  expireClaim,
  putFiles,
  sharedFiles,
  sharedRefs,
  stuckDeveloper,
  twoClones,
} from '../../helpers/clones.js';
import { branch, closeProjects, ticketFile } from '../../helpers/project.js';
import { writeScript } from '../../helpers/git-fixture.js';
import { clarifierSays, stepsCalled } from '../../helpers/playbooks.js';
import { eventually, git, writeFiles } from '../../helpers/scratch.js';

async function dieAt(clone, fault) {
  assert.equal((await clone.run('start', { env: { TFLO_FAULT: fault } })).signal, 'SIGKILL');
}

const shown = (project, file) => git(project.bare, 'show', `${branch}:${file}`);

describe('two clones of a local board', () => {
  afterEach(closeProjects);

  it('follow the journals, although the ticket file still says To-Do', async () => {
    const { project, first, second } = await twoClones({
      files: { 'tickets/2-more.md': ticketFile({ title: 'More sums' }) },
      script: [{ role: 'developer', ticket: '1', holds: true }],
    });
    const skipped = async () =>
      (await second.expect(0, 'dry-run --json')).json.skipped
        .map(({ id, reason }) => `${id}: ${reason}`)
        .join();
    const running = first.expect(0, 'start');
    await project.called('developer');
    assert.match(await skipped(), /^1: the machine [\w.-]+ has it$/);
    for (const command of ['start --pick 1', 'resume 1'])
      assert.match(
        (await second.expect(1, command)).stderr,
        /The machine [\w.-]+ is already working on ticket 1/,
      );
    project.release();
    await running;
    assert.equal(await skipped(), '1: another machine has finished it');
    assert.equal((await second.expect(0, 'start --json')).json.ticket.id, '2');
    assert.match((await first.expect(0, 'start')).all, /No ticket is waiting/);
    assert.equal(git(second.dir, 'status', '--porcelain'), ' M tickets/2-more.md');
    assert.deepEqual(sharedRefs(project), ['done/1', 'done/2']);
    assert.ok(sharedFiles(project, 'done/1').includes('files/proof.json'));
    assertNeverPushed(project, '# You are the', first.dir, first.home, second.dir, second.home);
  });

  it('claim no ticket that the other finished after the board was read', async () => {
    const { project, first, second } = await twoClones();
    // The second clone's first push, its claim, waits here.
    const [waiting, go] = ['waiting', 'go'].map((name) => path.join(second.dir, '.git', name));
    const script = `touch ${waiting}; while [ ! -e ${go} ]; do sleep 0.1; done; exec git receive-pack "$@"`;
    git(
      second.dir,
      'config',
      'remote.origin.receivepack',
      writeScript(path.join(second.dir, '.git/slow'), script),
    );
    const late = second.expect(0, 'start');
    await eventually('the claim', () => existsSync(waiting));
    await first.expect(0, 'start').finally(() => writeFiles(second.dir, { '.git/go': '' }));
    assert.match((await late).all, /someone else took it first/);
    assert.equal(project.calls('developer').length, 1);
  });
});

describe('a ticket that runs on another machine', () => {
  afterEach(closeProjects);

  it('is paused from here, and aborted from there', async () => {
    const { project, first, second } = await twoClones({
      settings: { limits: { leaseMinutes: 1 } },
      script: [{ role: 'developer', holds: true }],
    });
    const running = first.spawn('start');
    await project.called('developer');
    await second.run('pause 1');
    assert.equal((await second.status()).condition, 'paused');
    assert.equal((await running).code, 4);
    assert.deepEqual(sharedRefs(project), ['open/1']);

    const resumed = second.spawn('resume 1');
    await project.called('developer', 2);
    const { json } = await first.expect(0, ['abort', '--yes', '--json', '--reason', 'Not now.', '1']);
    assert.deepEqual([json.ticket.outcome.kind, json.ticket.outcome.reason], ['aborted', 'Not now.']);
    await resumed;
    assert.deepEqual(sharedRefs(project), ['done/1']);
  });
});

describe('a ticket that waits for a person', () => {
  afterEach(closeProjects);

  it('is answered from another clone, which gets its work', async () => {
    const { project, first, second } = await twoClones({ online: true, script: [stuckDeveloper] });
    await first.expect(3, 'start');
    assert.deepEqual(sharedRefs(project), ['open/1']);
    const { all } = await second.expect(0, 'answer retry 1');
    assert.ok(!all.includes(first.home) && !JSON.stringify(second.journal()).includes(first.home));
    assert.deepEqual(stepsCalled(project), ['clarifier', 'developer', 'developer', 'reviewer']);
    assert.match(project.calls('developer')[1].prompt, /add\(\) adds\./);
    assert.deepEqual([shown(project, 'half.txt'), project.github.pulls.length], ['Begun.', 1]);

    // Its question no longer blocks the first clone, and what a person did there since is kept.
    writeFiles((await first.status()).worktree, { 'late.txt': 'Mine.\n' });
    const saved = /set aside on the branch (\S+)\./.exec((await first.expect(0, 'start')).all)[1];
    assert.equal(git(first.dir, 'show', `${saved}:late.txt`), 'Mine.');
    assert.equal((await first.status()).outcome.kind, 'pull-request');
    assert.deepEqual(first.archived(), []);
  });

  it('is aborted from another clone, which keeps its branch, and prunes what ended long ago', async () => {
    const { project, first, second } = await twoClones({ online: true, script: [stuckDeveloper] });
    await first.expect(3, 'start');
    const old = readAboutFile(project);
    old.last.at = new Date(0).toISOString();
    Object.assign(old.last.state, { phase: 'idle', pending: [], fate: 'merged' });
    Object.assign(old.last.state.work, { id: '9', branch: '9-old' });
    putFiles(project, 'refs/tflo/done/9', { 'about.json': JSON.stringify(old) });
    await second.expect(0, 'abort --yes 1');
    assert.equal(git(second.dir, 'show', `${branch}:half.txt`), 'Begun.');
    assert.deepEqual([project.trello.card('1').list, sharedRefs(project)], ['To-Do', ['done/1']]);

    // The first clone sleeps until that too has been pruned. It must not go on with the ticket.
    git(project.bare, 'update-ref', '-d', 'refs/tflo/done/1');
    const note = '.state/shared/ticket-1.json';
    writeFiles(first.memory, { [note]: JSON.stringify({ ...JSON.parse(first.stored(note)), atMs: 0 }) });
    const { all } = await first.expect(2, 'answer retry 1');
    assert.match(all, /may have ended long ago/);
    assert.equal(git(first.dir, 'show', `${/on the branch (\S+)\./.exec(all)[1]}:half.txt`), 'Begun.');
    assert.deepEqual([first.archived().length, sharedRefs(project)], [1, []]);
  });

  it('lets another clone discard what a read-only step wrote', async () => {
    const stray = { role: 'clarifier', call: 1, write: { 'notes.txt': 'Mine.' } };
    const { project, first, second } = await twoClones({ script: [stray] });
    assert.equal((await first.expect(3, 'start --json')).json.ticket.escalation.reason, 'read-only-wrote');
    await second.expect(0, 'answer retry 1');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js');
  });
});

describe('a ticket whose machine died', () => {
  afterEach(closeProjects);

  it('is taken at once by its own clone, and by no other', async () => {
    const { project, first, second } = await twoClones();
    await dieAt(first, 'before-effect:commit');
    assert.match((await second.expect(0, 'loop 3')).all, /No more tickets are waiting/);
    await second.expect(1, 'resume 1');
    await first.expect(0, 'resume');
    assert.deepEqual(stepsCalled(project), ['clarifier', 'developer', 'reviewer']);
  });

  it('is taken up once its lease has ended, and the journal that diverged is set aside', async () => {
    const { project, first, second } = await twoClones({
      script: [{ role: 'developer', call: 2, holds: true }],
    });
    await dieAt(first, 'after-journal:step-done#2');
    const own = first.stored('tickets/1/transitions.jsonl');
    expireClaim(project, 'ticket-1');
    // A crash during the import leaves nothing that stops the next try.
    await dieAt(second, 'shared.arriving');
    const running = second.expect(0, 'resume 1');
    await project.called('developer', 2);
    await first.expect(1, 'resume 1');
    const { next, nextCommand } = await first.status();
    assert.deepEqual([nextCommand, /the machine [\w.-]+ had taken it/.test(next)], [null, true]);
    await first.expect(0, 'start');
    assert.equal(first.stored(`archive/${first.archived()[0]}/transitions.jsonl`), own);
    assert.deepEqual((await first.expect(0, 'status --json')).json.tickets, []);
    project.release();
    await running;
    assert.deepEqual(stepsCalled(project), ['clarifier', 'developer', 'developer', 'reviewer']);
  });

  it('gets no second pull request when the first was never journalled', async () => {
    const { project, first, second } = await twoClones({ online: true });
    await dieAt(first, 'after-effect:open-pull-request');
    expireClaim(project, 'ticket-1');
    const { url } = first.journal().at(-1).state.work;
    assert.match((await second.expect(0, `start --pick ${url}`)).all, /Taking up ticket 1/);
    assert.deepEqual([project.github.pulls.length, project.trello.card('1').list], [1, 'In Review']);
    assert.deepEqual(stepsCalled(project), ['clarifier', 'developer', 'reviewer']);
  });

  it('keeps the parts that were built side by side', async () => {
    const steps = [
      ['sums', 'add.js'],
      ['words', 'greet.js'],
    ].map(([group, file]) => ({ change: `Build ${group}`, files: [file], group }));
    const { project, first, second } = await twoClones({
      settings: {
        playbooks: {
          code: {
            steps: [{ role: 'clarifier' }, { role: 'architect' }, { role: 'developer', each: 'groups' }],
          },
        },
      },
      script: [
        clarifierSays('complex'),
        { role: 'architect', answer: { steps } },
        { step: 'developer-1', write: { 'greet.js': 'module.exports = "hello";\n' } },
        { step: 'developer-2', call: 1, holds: true },
      ],
    });
    const running = first.spawn('start');
    await project.called('developer', 2);
    await eventually(
      'the first part',
      () => readAboutFile(project).last.state.steps['developer-1'].status === 'done',
    );
    running.child.kill('SIGKILL');
    await running;
    expireClaim(project, 'ticket-1');
    await second.expect(0, 'start');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js\ngreet.js');
    assert.equal(stepsCalled(project).filter((step) => step === 'developer-1').length, 1);
  });
});
