import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { readAboutFile, cloneOf, sharedFiles, sharedRefs } from '../../helpers/clones.js';
import { closeProjects, isRunning, makeProject } from '../../helpers/project.js';
import { eventually, git } from '../../helpers/scratch.js';

const ids = Array.from({ length: 20 }, (_, index) => String(index + 1));
const [killedAt, frozenAt] = ['2', '3'];
const patienceMs = 600_000;

describe('four clones that race over twenty tickets', function () {
  this.timeout(2 * patienceMs);
  afterEach(closeProjects);

  it('open twenty pull requests, though one is killed and one is frozen past its lease', async () => {
    const halfway = (ticket) => ({
      role: 'developer',
      ticket,
      call: 1,
      write: { 'half.txt': 'Begun.\n' },
      hangs: true,
    });
    const project = await makeProject({
      online: true,
      cards: ids.map((id) => ({ id, title: `Sum ${id}`, list: 'To-Do', criteria: ['2 + 3 gives 5'] })),
      script: [halfway(killedAt), halfway(frozenAt)],
      settings: {
        shared: true,
        limits: { leaseMinutes: 0.75 },
        playbooks: { code: { steps: [{ role: 'clarifier' }, { role: 'developer' }] } },
      },
    });
    const { bare, github, trello } = project;
    const loops = ids
      .slice(0, 4)
      .map(() => cloneOf(project))
      .map((clone) => ({ clone, running: clone.spawn('loop 20') }));
    const callsOf = (role, id) => project.calls(role).filter(({ ticket }) => ticket === id);

    async function stopMidway(id, signal) {
      const { cwd } = await eventually('the developer', () => callsOf('developer', id)[0], patienceMs);
      const isSent = ({ work }) => git(bare, 'ls-tree', work.commit, 'half.txt') !== '';
      await eventually(
        'its work in progress',
        () => sleep(500).then(() => isSent(readAboutFile(project, id))),
        patienceMs,
      );
      const loop = loops.find(({ clone }) => cwd.startsWith(clone.home));
      loop.running.child.kill(signal);
      return loop;
    }
    const [killed, frozen] = await Promise.all([
      stopMidway(killedAt, 'SIGKILL'),
      stopMidway(frozenAt, 'SIGSTOP'),
    ]);
    const others = loops.filter((loop) => loop !== killed && loop !== frozen);
    for (const { code, all } of await Promise.all(others.map(({ running }) => running)))
      assert.equal(code, 0, all);
    // A fast machine runs out of tickets before the two leases end.
    const isOver = () => sharedRefs(project).every((ref) => ref.startsWith('done/'));
    await eventually(
      'the last tickets',
      async () => isOver() || void (await others[0].clone.expect(0, 'loop 2').then(() => sleep(2000))),
      patienceMs,
    );

    const look = () => [git(bare, 'for-each-ref'), ids.map((id) => trello.card(id))];
    const before = structuredClone(look());
    frozen.running.child.kill('SIGCONT');
    assert.match((await frozen.running).all, new RegExp(`lost its claim on ticket ${frozenAt}`));
    assert.deepEqual(look(), before);
    assert.deepEqual(callsOf('developer', frozenAt)[0].pids.filter(isRunning), []);
    assert.equal((await frozen.clone.status(frozenAt)).outcome.kind, 'pull-request');
    await killed.clone.expect(0, 'start');
    assert.deepEqual(callsOf('developer', killedAt)[0].pids.filter(isRunning), []);

    assert.deepEqual(github.pulls.map(({ head }) => head).sort(), ids.map((id) => `${id}-sum-${id}`).sort());
    assert.deepEqual(sharedRefs(project).sort(), ids.map((id) => `done/${id}`).sort());
    for (const id of ids) {
      const wasStopped = id === killedAt || id === frozenAt;
      const calls = ['clarifier', 'developer', 'reviewer'].map((role) => callsOf(role, id).length);
      assert.deepEqual(calls, [1, wasStopped ? 2 : 1, 1], `The calls for ticket ${id}`);
      assert.deepEqual([trello.card(id).list, project.statusComments(id).length], ['In Review', 1]);
      assert.equal(
        git(bare, 'ls-tree', '--name-only', `${id}-sum-${id}`, 'half.txt'),
        wasStopped ? 'half.txt' : '',
      );
      assert.equal(git(bare, 'rev-list', '--count', `refs/tflo/done/${id}`), '1');
      assert.deepEqual(
        sharedFiles(project, `done/${id}`).filter((name) => /log|prompt|trusted|reply/.test(name)),
        [],
      );
    }
  });
});
