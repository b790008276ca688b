import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { twoClones, sharedRefs } from '../helpers/clones.js';
import { makeConductorProject, writesName } from '../helpers/conductor-project.js';
import { branch, closeProjects, makeProject, makeShortProject } from '../helpers/project.js';
import { eventually, git, writeFiles } from '../helpers/scratch.js';

const message = 'Keep the name "add", and $(touch nothing) else.';
const roles = (project) => project.calls().map(({ role }) => role);
const events = (project) => project.journal().map(({ event }) => event);
const holdingOnce = (role) => ({ role, call: 1, holds: true });

describe('a message for the agent', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it('runs the step again, and reaches the later roles and the reviewer', async () => {
    const project = await makeProject({ script: [holdingOnce('architect')] });
    const running = project.spawn('start');
    await project.called('architect');
    assert.match((await project.expect(0, ['tell', message])).stdout, /gets the message now/);
    assert.equal((await running).code, 0);
    assert.deepEqual(roles(project), ['clarifier', 'architect', 'architect', 'developer', 'reviewer']);
    assert.deepEqual(
      project.calls().map(({ prompt }) => prompt.includes(message)),
      [false, false, true, true, true],
    );
    assert.deepEqual([(await project.status()).attempt, events(project).includes('step-failed')], [1, false]);
  });

  it('travels the same way as a new comment on the ticket', async () => {
    const project = await makeShortProject({ online: 'github', script: [holdingOnce('developer')] });
    const running = project.spawn('start');
    await project.called('developer');
    project.github.comment(1, message);
    assert.equal((await running).code, 0);
    assert.deepEqual(roles(project), ['developer', 'developer', 'reviewer']);
    assert.match(project.calls('developer')[1].prompt, /was interrupted/);
    assert.ok(project.calls('developer')[1].prompt.includes(message));
  });

  it('stops a review, and sends the change back without spending an attempt', async () => {
    const project = await makeShortProject({ script: [holdingOnce('reviewer')] });
    const running = project.spawn('start');
    await project.called('reviewer');
    await project.expect(0, ['tell', message, '1']);
    assert.equal((await running).code, 0);
    assert.deepEqual(roles(project), ['developer', 'reviewer', 'developer', 'reviewer']);
    assert.deepEqual(
      [project.calls('developer')[1].attempt, (await project.status()).gateRuns.length],
      [1, 1],
    );
  });

  it("keeps the developer's answer to it if files changed during the review that it stopped", async () => {
    const project = await makeShortProject({
      script: [
        { ...holdingOnce('reviewer'), write: { 'stray.txt': 'Stray.\n' } },
        { role: 'developer', call: 2, write: { 'told.txt': 'As told.\n' } },
      ],
    });
    const running = project.spawn('start');
    const { cwd } = await project.called('reviewer');
    await eventually('the stray file', () => existsSync(path.join(cwd, 'stray.txt')));
    await project.expect(0, ['tell', message]);
    if ((await running).code === 3) await project.expect(0, 'answer retry');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch, '--', '*.txt'), 'told.txt');
  });

  it('is not posted on the ticket if a person must be asked about it', async () => {
    const project = await makeShortProject({ online: 'github' });
    await project.expect(0, 'triage --yes');
    const { worktree } = (await project.expect(0, 'take-over --json')).json.ticket;
    writeFiles(worktree, { 'add.js': 'module.exports = (a, b) => a + b;\n' });
    await project.expect(0, 'verify');
    await project.expect(0, ['tell', 'Between us, the alias is a mistake.']);
    await project.expect(3, 'create-pr');
    const posted = JSON.stringify(project.github.issue(1));
    assert.match(posted, /No agent has read the latest message/);
    assert.doesNotMatch(posted, /Between us/);
  });

  for (const [ending, start] of [
    ['a pull request', ['triage', '--yes']],
    ['a branch', ['flow', 'Make add() add', '--approve-plan']],
  ])
    it(`is read before a proven change ends as ${ending}, and starts no stopped ticket`, async () => {
      const project = await makeProject({
        files: { 'tickets/1-sums.md': '---\nstatus: To-Do\n---\n# Sums\n' },
      });
      await project.run(start);
      const fault = { env: { TFLO_FAULT: 'after-journal:gate-passed' } };
      assert.equal(
        (await project.run(start[0] === 'flow' ? 'answer approve' : 'resume', fault)).signal,
        'SIGKILL',
      );
      const before = roles(project).length;
      assert.match((await project.expect(0, ['tell', message])).stdout, /when the work goes on.*tflo resume/);
      assert.equal(roles(project).length, before);
      await project.expect(0, 'resume');
      assert.deepEqual(roles(project).slice(before), ['developer', 'reviewer']);
      assert.ok(project.calls('developer')[1].prompt.includes(message));
    });

  it('becomes a criterion that the reviewer must show, until it is taken back', async () => {
    const newCriteria = ['add() is documented'];
    const criteria = [
      { number: 1, met: true, check: 'test' },
      { number: 2, met: false, why: 'It has no comment.' },
    ];
    const project = await makeProject({
      script: [
        { role: 'developer', call: 1, answer: { newCriteria } },
        { role: 'developer', call: 2, answer: { withdrawnCriteria: [1, 2] } },
        { role: 'reviewer', call: 1, answer: { criteria } },
      ],
    });
    await project.expect(0, 'triage --yes');
    await project.expect(0, ['tell', 'Document add().']);
    await project.expect(0, 'implement');
    await project.expect(1, 'verify');
    assert.match(
      project.calls('reviewer')[0].prompt,
      /criteria now[^]*1\. 2 \+ 3 gives 5\n2\. add\(\) is documented/,
    );
    assert.match((await project.status()).gateRuns[0].findings.join(), /criteria: Criterion 2/);
    await project.expect(0, ['tell', 'Never mind the documentation.']);
    await project.expect(0, 'resume');
    assert.deepEqual(
      JSON.parse(project.stored('tickets/1/proof.json')).criteria.map(({ text }) => text),
      ['2 + 3 gives 5'],
    );
  });

  it('is refused if it is empty or too long, or if the ticket has ended', async () => {
    const project = await makeShortProject();
    assert.match((await project.expect(2, ['tell', 'Hello'])).stderr, /No ticket is active/);
    await project.expect(0, 'start');
    assert.match((await project.expect(2, ['tell', ' \n'])).stderr, /message is empty/);
    assert.match((await project.expect(2, ['tell', 'x'.repeat(10_001)])).stderr, /over 10,000 characters/);
    assert.match(
      (await project.expect(2, ['tell', 'Hello'])).stderr,
      /has ended[^]*tflo rework --note "…" 1/,
    );
    assert.ok(!events(project).includes('tell'));
  });

  it('is kept if it comes as the ticket ends, and holds the merge until a rework has read it', async () => {
    const project = await makeConductorProject({
      conductor: { merge: true },
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [writesName(1)],
    });
    await project.run('start', { env: { TFLO_FAULT: 'after-journal:opened' } });
    const request = JSON.stringify({ type: 'tell', id: 'abcdef012345', text: message });
    writeFiles(project.memory, { '.state/requests/1/late.json': request });
    await project.expect(0, 'resume');
    await project.settle();
    project.approve(2);
    assert.match((await project.settle()).pulls[0].status, /No agent has read a message/);
    await project.expect(0, 'rework');
    assert.ok(project.calls('developer').at(-1).prompt.includes(message));
    await project.settle();
    assert.equal(project.pullOf(1).merged, true);
  });

  it('reaches a ticket that another machine is running', async () => {
    const { project, first, second } = await twoClones({
      settings: { limits: { leaseMinutes: 1 } },
      script: [{ role: 'developer', holds: true }],
    });
    const running = first.spawn('start');
    await project.called('developer');
    await Promise.all(['First.', 'Second.'].map((text) => second.expect(0, ['tell', text, '1'])));
    await eventually('both messages', () =>
      /First\.[^]*Second\.|Second\.[^]*First\./.test(project.calls().at(-1).prompt),
    );
    project.release();
    assert.equal((await running).code, 0);
    assert.equal(first.journal().filter(({ event }) => event === 'tell').length, 2);
    assert.deepEqual(sharedRefs(project), ['done/1']);
  });
});
