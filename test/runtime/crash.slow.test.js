import assert from 'node:assert/strict';
import { appendFileSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import {
  assertPublishedOnce,
  branch,
  closeProjects,
  isRunning,
  makeProject,
  wrongFix,
} from '../helpers/project.js';
import { eventually, git, scratchFolder } from '../helpers/scratch.js';

const journalOf = (project) => path.join(project.memory, 'tickets/1/transitions.jsonl');

async function killedAt(project, point, command = 'start') {
  const { signal, all } = await project.run(command, { env: { TFLO_FAULT: point } });
  assert.equal(signal, 'SIGKILL', all);
}

async function kill(running) {
  running.child.kill('SIGKILL');
  assert.equal((await running).signal, 'SIGKILL');
}

describe('kill -9, then resume', () => {
  afterEach(closeProjects);

  it('while the agent is implementing', async () => {
    const script = [
      { role: 'developer', call: 1, holds: true, serve: true, write: { 'half.txt': 'half done' } },
    ];
    const project = await makeProject({ online: true, script });
    const running = project.spawn('start');
    const { pids } = await project.called('developer');
    await kill(running);
    assert.deepEqual(pids.filter(isRunning), pids);
    assert.match((await project.expect(0, 'status')).stdout, /Stopped 2 processes/);
    const { condition, step, nextCommand } = await project.status();
    assert.deepEqual(
      [condition, step, nextCommand, pids.filter(isRunning)],
      ['interrupted', 'developer', 'resume', []],
    );

    await project.expect(0, 'resume');
    assert.deepEqual(
      project.calls().map(({ role }) => role),
      ['clarifier', 'architect', 'developer', 'developer', 'reviewer'],
    );
    assert.equal(git(project.bare, 'show', `${branch}:half.txt`), 'half done');
    assertPublishedOnce(project);
  });

  it('while a check is verifying', async () => {
    const pidFile = path.join(scratchFolder(), 'pid');
    writeFileSync(pidFile, '');
    // It hangs on the fixed code, since it also runs on the base.
    const test = `if [ ! -s ${pidFile} ] && grep -q 'a + b' add.js; then echo $$ > ${pidFile}; sleep 100; fi; node test.js`;
    const project = await makeProject({ online: true, settings: { checks: { test } } });
    const running = project.spawn('start');
    const pid = await eventually('the check', () => Number(readFileSync(pidFile, 'utf8')));
    await kill(running);
    assert.equal((await project.status()).phase, 'verifying');

    await project.expect(0, 'resume');
    assert.deepEqual([isRunning(pid), project.calls('developer').length], [false, 1]);
    assertPublishedOnce(project);
  });

  it('when the pull request is open, and its reply has not come', async () => {
    const project = await makeProject({ online: true });
    project.github.fault('POST .*/pulls', 'apply-and-hang');
    const running = project.spawn('start');
    await eventually('the pull request', () => project.github.pulls[0]);
    await kill(running);
    assert.equal((await project.status()).phase, 'pr-ready');
    await project.expect(0, 'resume');
    assertPublishedOnce(project);
  });

  it('when the status comment is posted, and its reply has not come', async () => {
    const project = await makeProject({ online: true });
    project.trello.fault({ method: 'POST', path: /comments/, answer: 'hang', applied: true, times: 1 });
    const running = project.spawn('start');
    await eventually('the comment', () => project.statusComments()[0]);
    await kill(running);
    await project.expect(0, 'resume');
    assertPublishedOnce(project);
  });

  it('while escalating, without resetting the count of attempts', async () => {
    const project = await makeProject({
      online: true,
      script: [1, 2, 3].map((attempt) => ({ role: 'developer', attempt, write: wrongFix(attempt) })),
    });
    await killedAt(project, 'after-journal:gate-failed#2');
    await killedAt(project, 'after-effect:comment', 'resume');
    await project.expect(3, 'resume');
    assert.deepEqual(
      project.calls('developer').map(({ attempt }) => attempt),
      [1, 2, 3],
    );
    assert.equal(
      project.trello.card('1').comments.filter((text) => text.includes('needs an answer')).length,
      1,
    );
    assert.equal(project.stored('verify-log.md').match(/FAIL/g).length, 3);

    project.setScript([]);
    await killedAt(project, 'after-journal:answer', 'answer retry');
    await project.expect(0, 'resume');
    assertPublishedOnce(project);
  });

  const points = [
    'after-journal:claim',
    ...[
      'take-card',
      'prepare',
      'run-step#4',
      'commit',
      'run-gate',
      'run-step#5',
      'push',
      'open-pull-request',
      'finish-card',
      'release',
    ].map((effect) => `after-effect:${effect}`),
    'after-journal:opened',
  ];
  for (const point of points) {
    it(`at ${point}`, async () => {
      const project = await makeProject({ online: true });
      await killedAt(project, point);
      await project.expect(0, 'resume');
      assertPublishedOnce(project);
      assert.deepEqual(
        project.calls().map(({ role }) => role),
        ['clarifier', 'architect', 'developer', 'reviewer'],
      );
      assert.equal(git(project.bare, 'rev-list', '--count', `main..${branch}`), '1');
    });
  }

  it('before the claim is written, which leaves nothing to resume', async () => {
    const project = await makeProject({ online: true });
    await killedAt(project, 'before-journal:claim');
    assert.deepEqual(
      [(await project.expect(0, 'resume --json')).json.ticket, project.trello.writes()],
      [null, []],
    );
    await project.expect(0, 'start');
    assertPublishedOnce(project);
  });

  it('or abort, which then names the pull request that had opened', async () => {
    const project = await makeProject({ online: true });
    await killedAt(project, 'after-effect:open-pull-request');
    const { stdout } = await project.expect(0, 'abort --yes');
    for (const text of [stdout, project.statusComments()[0]])
      assert.ok(text.includes(`still open: ${project.github.pulls[0].html_url}`), text);
  });

  it('during an abort', async () => {
    const project = await makeProject({ online: true });
    for (const command of ['triage --yes', 'implement']) await project.expect(0, command);
    await killedAt(project, 'after-effect:release', 'abort --yes');
    assert.match((await project.expect(0, 'resume')).stdout, /branch KEPT/);
    assert.deepEqual([project.trello.card('1').list, project.statusComments().length], ['To-Do', 1]);
    assert.equal(git(project.dir, 'show', `${branch}:add.js`), 'module.exports = (a, b) => a + b;');
  });
});

describe('damaged files', () => {
  afterEach(closeProjects);

  async function claimed() {
    const project = await makeProject();
    await project.expect(0, 'triage --yes');
    return project;
  }

  it('sets a torn last line aside', async () => {
    const project = await claimed();
    appendFileSync(journalOf(project), '{"v":1,"seq":99,"at":"20');
    assert.equal((await project.status()).phase, 'implementing');
    assert.match((await project.expect(0, 'resume')).stdout, /cut short/);
    const aside = readdirSync(path.dirname(journalOf(project))).find((name) => name.includes('.torn-'));
    assert.deepEqual(
      [project.stored(`tickets/1/${aside}`), project.journal().at(-1).to],
      ['{"v":1,"seq":99,"at":"20', 'idle'],
    );
  });

  const damages = {
    'damage in the middle': [(text) => text.replace(/\n.{30}/, '\n???'), /line 2 is not a journal entry/],
    'a newer format': [(text) => text.replace(/\{"v":1(?=[^\n]*\n$)/, '{"v":2'), /newer tflo[^]*Update tflo/],
  };
  for (const [name, [damage, message]] of Object.entries(damages)) {
    it(`refuses a journal with ${name}, and touches nothing`, async () => {
      const project = await claimed();
      writeFileSync(journalOf(project), damage(readFileSync(journalOf(project), 'utf8')));
      const files = () => [
        project.stored('tickets/1/transitions.jsonl'),
        project.stored('current-ticket.md'),
        project.read('tickets/1-sums.md'),
      ];
      const before = files();
      for (const command of ['status', 'resume', 'resume 1', 'start', 'backfill --ticket 1', 'abort --yes'])
        assert.match((await project.expect(1, command)).stderr, message);
      assert.deepEqual(files(), before);
    });
  }

  it('keeps a copy of an edited current-ticket.md, rebuilds it, and says so', async () => {
    const project = await claimed();
    const original = project.stored('current-ticket.md');
    for (const edited of [original.replace('phase: implementing', 'phase: pr-ready'), '\0\0\0']) {
      writeFileSync(path.join(project.memory, 'current-ticket.md'), edited);
      const copy = /Yours is kept as (.*)\./.exec((await project.expect(0, 'status')).stdout)[1];
      assert.deepEqual([readFileSync(copy, 'utf8'), project.stored('current-ticket.md')], [edited, original]);
    }
  });

  it('stops at a current-ticket.md with no journal behind it', async () => {
    const project = await claimed();
    const before = project.stored('current-ticket.md');
    rmSync(journalOf(project));
    for (const command of ['status', 'resume', 'start'])
      assert.match((await project.expect(1, command)).stderr, /names ticket 1, which has no journal/);
    assert.equal(project.stored('current-ticket.md'), before);
  });

  it('rebuilds everything else from the journal', async () => {
    const project = await claimed();
    for (const command of ['implement', 'verify']) await project.expect(0, command);
    const before = project.stored('verify-log.md');
    for (const name of ['.state', 'daily', 'current-ticket.md', 'verify-log.md'])
      rmSync(path.join(project.memory, name), { recursive: true });
    assert.equal((await project.expect(0, 'status --json')).json.tickets[0].phase, 'pr-ready');
    assert.equal(project.has('current-ticket.md'), true);
    await project.expect(0, 'resume');
    assert.equal(project.stored('verify-log.md'), before);
  });

  it('makes a deleted worktree again from the branch', async () => {
    const project = await claimed();
    for (const command of ['implement', 'verify']) await project.expect(0, command);
    rmSync((await project.status()).worktree, { recursive: true });
    await project.expect(0, 'resume');
    assert.equal(git(project.bare, 'show', `${branch}:add.js`), 'module.exports = (a, b) => a + b;');
  });

  it('refuses a journal that is tracked in git', async () => {
    const project = await claimed();
    const journal = readFileSync(journalOf(project), 'utf8');
    rmSync(project.memory);
    project.write({ [path.relative(project.dir, journalOf(project))]: journal });
    git(project.dir, 'add', '--force', journalOf(project));
    for (const command of ['resume', 'start'])
      assert.match((await project.expect(2, command)).stderr, /tracked in git[^]*git rm -r --cached/);
    assert.deepEqual(project.calls(), []);
  });
});
