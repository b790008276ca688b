import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import { assertPublishedOnce, branch, closeProjects, isRunning, makeProject } from '../helpers/project.js';
import { eventually, git, writeFiles } from '../helpers/scratch.js';

const heldOnce = [
  { role: 'developer', call: 1, holds: true, serve: true, write: { 'half.txt': 'half done' } },
];

function addHook(folder, name, script) {
  writeFiles(folder, { [`hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(path.join(folder, 'hooks', name), 0o755);
  return () => rmSync(path.join(folder, 'hooks', name));
}

describe('stopping and resuming', () => {
  afterEach(closeProjects);

  const pauses = {
    '`pause` from another process': (project) => project.expect(0, 'pause'),
    'Ctrl-C': (_project, running) => running.child.kill('SIGINT'),
  };
  for (const [name, pause] of Object.entries(pauses)) {
    it(`${name} stops the agent and its server, and \`resume\` goes on from that step`, async () => {
      const project = await makeProject({ online: true, script: heldOnce });
      const running = project.spawn('start');
      const { pids } = await project.called('developer');
      await pause(project, running);
      assert.equal((await running).code, 4);
      assert.deepEqual(
        [pids.length, pids.filter(isRunning), (await project.status()).condition],
        [2, [], 'paused'],
      );
      assert.match(project.statusComments()[0], /paused/);

      await project.expect(0, 'resume');
      assert.deepEqual(
        project.calls().map(({ role, attempt }) => role + attempt),
        ['clarifier1', 'architect1', 'developer1', 'developer1', 'reviewer1'],
      );
      assert.match(project.calls('developer')[1].prompt, /This step was interrupted/);
      assert.equal(git(project.bare, 'show', `${branch}:half.txt`), 'half done');
      assertPublishedOnce(project);
    });
  }

  it('`abort` stops a running agent, saves its work and gives the ticket back', async () => {
    const project = await makeProject({ online: true, script: heldOnce });
    const running = project.spawn('start');
    const { pids } = await project.called('developer');
    await project.expect(2, 'abort');
    assert.deepEqual(pids.filter(isRunning), pids);

    assert.match(
      (await project.expect(0, ['abort', '--yes', '--reason', 'Wrong week'])).stdout,
      /branch KEPT/,
    );
    assert.match((await running).stdout, /Aborted/);
    const { list, members } = project.trello.card('1');
    assert.deepEqual(
      [list, members, pids.filter(isRunning), project.statusComments().length],
      ['To-Do', [], [], 1],
    );
    assert.match(project.statusComments()[0], /Wrong week/);
    assert.equal(git(project.dir, 'show', `${branch}:half.txt`), 'half done');
    assert.deepEqual(
      [project.branches(project.bare), project.journal().at(-1).state.outcome.kind],
      [['main'], 'aborted'],
    );
  });

  it('`abort` deletes an empty branch, and leaves an assignment that was there before', async () => {
    const project = await makeProject({
      online: true,
      lists: ['Backlog', 'To Do', 'Doing', 'Review'],
      cards: [{ id: '1', title: 'Sums', list: 'Backlog', members: ['owner'] }],
    });
    await project.expect(0, 'triage --yes --pick 1');
    assert.doesNotMatch((await project.expect(0, 'abort --yes')).stdout, /KEPT/);
    const { list, members } = project.trello.card('1');
    assert.deepEqual([list, members, project.branches()], ['Backlog', ['owner'], ['main']]);
  });

  it('`abort` fails, and says so, while the ticket cannot be given back', async () => {
    const project = await makeProject({ online: true });
    await project.expect(0, 'triage --yes');
    assert.match(
      (await project.expect(1, 'abort --yes', { env: { TRELLO_TOKEN: 'not-the-right-token' } })).stdout,
      /not back on the board yet/,
    );
    await project.expect(0, 'resume');
    assert.equal(project.trello.card('1').list, 'To-Do');
  });

  it('does not blame an agent for what a person changes during a pause', async () => {
    const project = await makeProject({ script: [{ role: 'architect', call: 1, holds: true }] });
    const running = project.spawn('start');
    const { cwd } = await project.called('architect');
    await project.expect(0, 'pause');
    await running;
    writeFiles(cwd, { 'mine.txt': 'mine' });
    git(project.dir, 'remote', 'add', 'second', project.bare);
    assert.equal((await project.expect(3, 'resume --json')).json.ticket.escalation.reason, 'unexplained');
    await project.expect(0, 'answer continue');
    assert.equal(git(project.bare, 'show', `${branch}:mine.txt`), 'mine');
  });

  it('never takes the lock of a sleeping owner', async () => {
    const project = await makeProject({ script: heldOnce });
    const running = project.spawn('start');
    const { pids } = await project.called('developer');
    running.child.kill('SIGSTOP');
    await project.expect(1, 'resume');
    assert.deepEqual(pids.filter(isRunning), pids);
    running.child.kill('SIGCONT');
    await project.expect(0, 'pause');
    assert.equal((await running).code, 4);
  });

  it('waits out a usage limit, and spends no attempt', async () => {
    const print = "You've hit your usage limit. Try again in 2 seconds.";
    const project = await makeProject({
      script: [1, 2].map((call) => ({ role: 'developer', call, print, exit: 1, write: {} })),
    });
    assert.match(
      (await project.expect(0, 'start')).stdout,
      /Waiting until \d\d:\d\d \(this does not count as an attempt\)/,
    );
    assert.deepEqual(
      project.calls('developer').map(({ attempt }) => attempt),
      [1, 1, 1],
    );
    const waits = project.journal().filter(({ event }) => event === 'effect-failed');
    const wakes = project.journal().filter(({ event }) => event === 'wake');
    assert.deepEqual(
      wakes.map(({ at }, index) => at >= waits[index].state.hold.until),
      [true, true],
    );
  });

  it('shows a long wait, which can be paused', async () => {
    const project = await makeProject({
      script: [
        { role: 'clarifier', call: 1, print: "You've hit your usage limit. Try again in 3 hours.", exit: 1 },
      ],
    });
    const running = project.spawn('start');
    await eventually('the wait', () => running.printed().includes('Waiting until'));
    const { condition, waitingUntil } = await project.status();
    assert.deepEqual(
      [condition, Math.round((Date.parse(waitingUntil) - Date.now()) / 3_600_000)],
      ['waiting', 3],
    );
    await project.expect(0, 'pause');
    assert.equal((await running).code, 4);
  });

  it('waits out a forge that is down', async () => {
    const project = await makeProject({ online: true });
    const lift = project.github.fault('POST .*/pulls', '500', { times: 99 });
    const running = project.spawn('start');
    await eventually('the wait', () => running.printed().includes('Waiting until'));
    lift();
    assert.equal((await running).code, 0);
    assertPublishedOnce(project);
  });

  it('retries the tracker later if it cannot be updated once the pull request is open', async () => {
    const project = await makeProject({ online: true });
    for (const command of ['triage --yes', 'implement', 'verify']) await project.expect(0, command);
    project.trello.setReadOnly(true);
    assert.match((await project.expect(0, 'create-pr')).stdout, /Pull request: https[^]*tflo resume 1/);
    assert.equal(project.trello.card('1').list, 'In-Progress');
    project.trello.setReadOnly(false);
    await project.expect(0, 'start');
    assertPublishedOnce(project);
  });

  const obstacles = {
    'a refused commit message': [
      (project) =>
        addHook(path.join(project.dir, '.git'), 'commit-msg', 'echo "type must be feat" >&2; exit 1'),
      /type must be feat/,
    ],
    'a refused push': [
      (project) => addHook(project.bare, 'pre-receive', 'echo "closed for the day" >&2; exit 1'),
      /closed for the day/,
    ],
    'a failed signature': [
      ({ dir }) => {
        git(dir, 'config', 'commit.gpgsign', 'true');
        git(dir, 'config', 'gpg.program', 'no-such-signer');
        return () => git(dir, 'config', 'commit.gpgsign', 'false');
      },
      /sign/i,
    ],
    'a setup that fails': [
      (project) => {
        project.setSettings({ setup: 'echo "no registry" && exit 9' });
        return () => project.setSettings({});
      },
      /exited with 9[^]*no registry/,
    ],
    'an agent that is logged out': [
      (project) => {
        project.setScript([{ role: 'architect', print: 'Not logged in. Please run /login', exit: 1 }]);
        return () => project.setScript([]);
      },
      /logged/i,
    ],
  };
  for (const [name, [obstruct, cause]] of Object.entries(obstacles)) {
    it(`pauses with the fix at ${name}, and spends no attempt`, async () => {
      const project = await makeProject();
      const mend = obstruct(project);
      const { ticket } = (await project.expect(4, 'start --json')).json;
      assert.match(ticket.problem.cause, cause);
      assert.ok(ticket.next.startsWith(ticket.problem.fix));
      mend();
      assert.equal((await project.expect(0, 'resume --json')).json.ticket.attempt, 1);
      assert.deepEqual(
        [project.calls('developer').length, project.branches(project.bare)],
        [1, [branch, 'main']],
      );
    });
  }

  it('counts a commit hook that refuses the code as a failed attempt', async () => {
    const project = await makeProject({
      script: [{ role: 'developer', attempt: 1, write: { 'add.js': 'debugger;\n' } }],
    });
    addHook(
      path.join(project.dir, '.git'),
      'pre-commit',
      'if grep -q debugger add.js; then echo "no debugger, please"; exit 1; fi',
    );
    await project.expect(0, 'start');
    assert.match(project.calls('developer')[1].prompt, /pre-commit hook refused[^]*no debugger, please/);
  });
});
