import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, isRunning, makeProject, ticketFile, wrongFix } from '../helpers/project.js';
import { eventually, writeFiles } from '../helpers/scratch.js';

const ids = (count) => Array.from({ length: count }, (_, index) => String(index + 1));
const cardsOf = (count) =>
  ids(count).map((id) => ({ id, title: `Sum ${id}`, list: 'To-Do', criteria: ['2 + 3 gives 5'] }));
const results = ({ json }) => Object.fromEntries(json.loop.tickets.map(({ id, result }) => [id, result]));
const impossible = (ticket) => ({
  role: 'architect',
  ticket,
  answer: { status: 'impossible', summary: 'No API.' },
});

/** A local board, with a playbook of one step: these tests are about the loop. */
function boardOf(count, { settings, ...options } = {}) {
  const files = Object.fromEntries(
    ids(count).map((id) => [`tickets/${id}-sums.md`, ticketFile({ title: `Sum ${id}`, body: '' })]),
  );
  const playbooks = { code: { steps: [{ role: 'developer' }] } };
  return makeProject({ files, settings: { playbooks, ...settings }, ...options });
}
const stuck = (ticket) => ({ ...impossible(ticket), role: 'developer' });

function assertNothingLeft(project) {
  const locks = path.join(project.memory, '.state/locks');
  const held = readdirSync(locks, { recursive: true }).filter((name) => /\.(held|wanted)$/.test(name));
  assert.deepEqual(
    [
      held,
      project
        .calls()
        .flatMap(({ pids }) => pids)
        .filter(isRunning),
    ],
    [[], []],
  );
}

describe('a night of twelve tickets, three at a time', function () {
  this.timeout(600_000);
  afterEach(closeProjects);

  it('ends each as it should, with a true run log, and leaves no process or lock', async () => {
    const usage = { tokens: 1000, usd: 0.25 };
    const script = [
      { role: 'clarifier', ticket: '2', answer: { status: 'ambiguous', summary: 'Which sum?', usage } },
      impossible('4'),
      { role: 'developer', ticket: '6', write: wrongFix(), answer: { usage } },
      { role: 'architect', ticket: '8', holds: true },
      { role: 'developer', ticket: '9', call: 1, limitSeconds: 2 },
      { role: 'developer', ticket: '11', hangs: true, serve: true },
      { answer: { usage } },
    ];
    const project = await makeProject({
      online: true,
      cards: cardsOf(12),
      script,
      settings: { limits: { silenceMinutes: 0.25 } },
    });
    const running = project.expect(3, 'loop 12 --parallel 3 --keep-going --json');
    await eventually(
      'ticket 8',
      () => project.calls('architect').some(({ ticket }) => ticket === '8'),
      400_000,
    );
    project.trello.editCard('8', { description: 'And products too.' });
    project.release();
    const ended = await running;

    const proposed = ['1', '3', '5', '7', '9', '10', '12'];
    assert.deepEqual(results(ended), {
      ...Object.fromEntries(proposed.map((id) => [id, 'pull request'])),
      2: 'given back',
      4: 'escalated (impossible)',
      6: 'escalated (attempts)',
      8: 'escalated (card-edited)',
      11: 'escalated (agent-failed)',
    });
    assert.deepEqual(
      project.github.pulls.map(({ head }) => head).sort(),
      proposed.map((id) => `${id}-sum-${id}`).sort(),
    );
    const listOf = (id) => (proposed.includes(id) ? 'In Review' : id === '2' ? 'To-Do' : 'In-Progress');
    assert.deepEqual(
      ids(12).map((id) => [project.trello.card(id).list, project.statusComments(id).length]),
      ids(12).map((id) => [listOf(id), 1]),
    );
    assert.match(ended.stderr, /^#9 .*Waiting until .*does not count as an attempt/m);

    const log = readFileSync(ended.json.loop.log, 'utf8');
    const row = (id) => new RegExp(`^\\| \\[${id}\\].*$`, 'm').exec(log)[0].split(' | ').slice(2);
    const [first] = project.github.pulls.filter(({ head }) => head === '1-sum-1');
    assert.deepEqual(
      [row(1)[0], row(1)[1], row(1)[3]],
      [`[pull request](${first.html_url})`, '1', '4,000 tokens, $1.00 |'],
    );
    assert.deepEqual([row(6)[1], row(6)[3], row(9)[1]], ['3', '5,000 tokens, $1.25 |', '1']);
    assert.equal(row(11)[3], 'at least 2,000 tokens, at least $0.50 |');
    assert.match(
      log,
      /\*\*Stopped\.\*\* It has taken the 12 tickets[^]*## Waiting for you\n\n- 2: Too vague[^]*- 11: The agent failed twice/,
    );

    const moves = ids(12)
      .flatMap((id) => project.journal(id))
      .filter(({ from, to }) => from !== to)
      .sort((a, b) => a.at.localeCompare(b.at));
    let atWork = 0;
    const counts = moves.map(
      ({ event, to }) => (atWork += event === 'claim' ? 1 : -Number(to === 'idle' || to === 'escalated')),
    );
    assert.equal(Math.max(...counts), 3);
    assertNothingLeft(project);
  });
});

describe('a loop', () => {
  afterEach(closeProjects);

  it('stops at the first escalation, and claims nothing while it is open', async () => {
    const project = await boardOf(3, { script: [stuck('2')] });
    assert.deepEqual(results(await project.expect(3, 'loop 3 --json')), {
      1: 'pull request',
      2: 'escalated (impossible)',
    });
    assert.match((await project.expect(3, 'loop 3')).stdout, /Ticket 2 needs an answer/);
    assert.equal(project.has('tickets/3'), false);
  });

  it('keeps going only until three in a row fail for one cause', async () => {
    const project = await boardOf(4, { script: [stuck()] });
    const { loop } = (await project.expect(3, 'loop 4 --keep-going --json')).json;
    assert.deepEqual([loop.stopped.kind, loop.tickets.length], ['streak', 3]);
  });

  it('takes only what is picked', async () => {
    const project = await boardOf(3);
    assert.match((await project.expect(2, 'loop 3 --pick 3 9')).stderr, /no open ticket "9"/);
    assert.deepEqual(
      (await project.expect(0, 'loop 3 --json --pick 3 1')).json.loop.tickets.map(({ id }) => id),
      ['3', '1'],
    );
  });

  for (const [how, stop] of [
    ['Ctrl-C', (_project, running) => running.child.kill('SIGINT')],
    ['`pause`', (project) => project.expect(0, 'pause')],
    ['kill -9', (_project, running) => running.child.kill('SIGKILL')],
  ]) {
    it(`continues on resume after ${how}, and takes no more than it was asked to`, async () => {
      const project = await boardOf(4, { script: [{ role: 'developer', holds: true, serve: true }] });
      const running = project.spawn('loop 3 --parallel 2');
      await project.called('developer', 2);
      await stop(project, running);
      assert.equal((await running).code, how === 'kill -9' ? null : 4);
      assert.match(
        (await project.expect(0, 'status')).stdout,
        /A loop has taken 2 of 3 tickets[^\n]*tflo resume/,
      );
      assertNothingRuns(project);
      project.release();
      assert.deepEqual(results(await project.expect(0, 'resume --json')), {
        1: 'pull request',
        2: 'pull request',
        3: 'pull request',
      });
      assert.deepEqual(
        [project.has('tickets/4'), readdirSync(path.join(project.memory, 'runs')).length],
        [false, 2],
      );
      assertNothingLeft(project);
    });
  }

  it('claims nothing after its time, even when it is resumed', async () => {
    const project = await boardOf(2);
    await project.run(['loop', '2', '--until', `${(new Date().getUTCHours() + 6) % 24}:30`], {
      env: { TFLO_FAULT: 'after-journal:claim', TZ: 'UTC' },
    });
    const name = `runs/${readdirSync(path.join(project.memory, 'runs')).find((each) => each.endsWith('.json'))}`;
    writeFiles(project.memory, { [name]: project.stored(name).replace(/"until": "\d{4}/, '"until": "2001') });
    const ended = await project.expect(0, 'resume --json');
    assert.deepEqual([ended.json.loop.stopped.kind, results(ended)], ['until', { 1: 'pull request' }]);
  });

  it('puts a question on its ticket once the board takes it', async () => {
    const script = [
      { ...impossible('1'), holds: true },
      { role: 'clarifier', ticket: '2', hangs: true },
    ];
    const project = await makeProject({ online: true, cards: cardsOf(2), script });
    void project.run('loop 2 --keep-going --parallel 2');
    await Promise.all([project.called('architect'), project.called('clarifier', 2)]);
    project.trello.setReadOnly(true);
    project.release();
    const isRefused = ({ effect, deferred }) => effect.kind === 'comment' && deferred;
    await eventually('the refusal', () =>
      project.journal().some(({ state }) => state.pending.some(isRefused)),
    );
    project.trello.setReadOnly(false);
    await project.expect(0, 'abort --yes 2');
    await eventually('the question', () =>
      project.trello.card('1').comments.some((text) => /needs an answer/.test(text)),
    );
  });

  it('is not what resume means once another ticket has been worked on, and leaves a pick its place', async () => {
    const project = await boardOf(3);
    await project.run('loop 2', { env: { TFLO_FAULT: 'after-journal:claim' } });
    await project.expect(0, 'start --pick 2');
    assert.deepEqual((await project.expect(0, 'status --json')).json.loops, []);
    assert.deepEqual(results(await project.expect(0, 'loop 1 --json --pick 3')), {
      1: 'pull request',
      3: 'pull request',
    });
  });

  it('picks up an answer from the ticket while it runs', async () => {
    const script = [
      { ...impossible('1'), call: 1 },
      { role: 'developer', ticket: '2', holds: true },
    ];
    const project = await makeProject({ online: true, cards: cardsOf(2), script });
    const running = project.expect(0, 'loop 2 --keep-going --json');
    await project.called('developer');
    project.trello.addComment('1', 'tflo: retry use the v2 endpoint');
    project.release();
    assert.deepEqual(results(await running), { 1: 'pull request', 2: 'pull request' });
    assert.match(project.calls('architect').at(-1).prompt, /owner-note.*\nuse the v2 endpoint\n/);
  });

  it('never takes the same ticket as another that starts with it, with six starting at once', async () => {
    const project = await boardOf(6);
    const loops = await Promise.all([1, 2].map(() => project.expect(0, 'loop 3 --parallel 3 --json')));
    assert.deepEqual(
      loops.flatMap((each) => Object.entries(results(each))).sort(),
      ids(6).map((id) => [id, 'pull request']),
    );
    assert.deepEqual(
      ids(6).map((id) => project.journal(id).filter(({ event }) => /claim|fail/.test(event)).length),
      [1, 1, 1, 1, 1, 1],
    );
    assert.equal(project.branches(project.bare).length, 7);
    assert.equal(existsSync(path.join(project.dir, '.git/config.lock')), false);
  });

  it('refuses what it cannot do before it claims anything', async () => {
    const project = await boardOf(1);
    for (const [args, says] of [
      ['loop 0', /whole number/],
      ['loop x', /whole number/],
      ['loop 1 --parallel 1.5', /--parallel/],
      ['loop 1 --until 7pm', /24-hour/],
    ])
      assert.match((await project.expect(2, args)).stderr, says);
    project.setSettings({ agent: { kind: 'manual' } });
    assert.match((await project.expect(2, 'loop 1')).stderr, /needs an agent/);
  });
});

function assertNothingRuns(project) {
  assert.deepEqual(
    project
      .calls()
      .flatMap(({ pids }) => pids)
      .filter(isRunning),
    [],
  );
}

describe('a budget', () => {
  afterEach(closeProjects);
  const costing = [{ answer: { usage: { tokens: 100, usd: 1 } } }];

  it('stops a loop, is not reset by a kill, and is given again by resume', async () => {
    const project = await boardOf(4, { script: costing, settings: { budget: { usd: 3 } } });
    await project.run('loop 4', { env: { TFLO_FAULT: 'after-journal:claim#2' } });
    const { loop } = (await project.expect(4, 'resume --json')).json;
    assert.deepEqual(
      [loop.stopped.kind, loop.spent.usd, loop.tickets.map(({ result }) => result)],
      ['budget', 3, ['pull request', 'paused (budget)']],
    );
    assert.equal((await project.expect(4, 'resume --json')).json.loop.spent.usd, 6);
  });

  it('holds a ticket until it is raised', async () => {
    const project = await makeProject({ script: costing, settings: { budget: { ticket: { tokens: 200 } } } });
    assert.match(
      (await project.expect(4, 'start')).stdout,
      /200 of 200 tokens[^]*brief\.md[^]*Raise "budget\.ticket\.tokens"/,
    );
    await project.expect(4, 'resume');
    assert.equal(project.calls().length, 2);
    project.setSettings({ budget: { ticket: { tokens: 400 } } });
    assert.equal((await project.expect(0, 'resume --json')).json.ticket.attempt, 1);
  });

  it('of minutes stops an agent in the middle of its step', async () => {
    const project = await boardOf(1, {
      script: [{ role: 'developer', hangs: true }],
      settings: { budget: { minutes: 0.1 } },
    });
    assert.match(
      (await project.expect(4, 'start')).stdout,
      /This command's budget is spent: .* of 0\.1 minutes/,
    );
    assertNothingRuns(project);
  });

  it('says when the agent reports nothing to count', async () => {
    const project = await boardOf(1, { settings: { budget: { usd: 1 } } });
    const { stdout } = await project.expect(0, 'loop 1');
    assert.equal(stdout.match(/reports no dollars/g).length, 1);
    assert.match(stdout, /Cost: unknown\./);
  });
});
