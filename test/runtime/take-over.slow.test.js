import assert from 'node:assert/strict';
import { twoClones } from '../helpers/clones.js';
import { branch, closeProjects, isRunning, makeProject, makeShortProject } from '../helpers/project.js';
import { git, writeFiles } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const halfDone = { role: 'developer', call: 1, write: { 'half.txt': 'Begun.\n' }, holds: true };
const roles = (project) => project.calls().map(({ role }) => role);
const pushed = (project, file) => git(project.bare, 'show', `${branch}:${file}`);

describe('taking a ticket over', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  async function takeOverDuring(project, role, [runner, taker] = [project, project]) {
    const running = runner.spawn('start');
    const { pids } = await project.called(role);
    const { ticket } = (await taker.expect(0, 'take-over --json 1')).json;
    assert.equal((await running).code, 0);
    assert.deepEqual([ticket.condition, ticket.isTakenOver, pids.filter(isRunning)], ['by-hand', true, []]);
    assert.equal(git(ticket.worktree, 'status', '--porcelain'), '');
    return ticket;
  }

  it("commits the agent's work, and proves the person's", async () => {
    const project = await makeShortProject({ script: [halfDone] });
    const { worktree, next } = await takeOverDuring(project, 'developer');
    assert.equal(git(worktree, 'show', 'HEAD:half.txt'), 'Begun.');
    assert.match(next, /`tflo verify 1`.*`tflo resume 1`/);
    writeFiles(worktree, fix);
    await project.expect(0, 'take-over');
    assert.equal(git(worktree, 'status', '--porcelain'), ' M add.js');
    await project.expect(0, 'verify');
    await project.expect(0, 'resume');
    assert.deepEqual([roles(project), pushed(project, 'half.txt')], [['developer', 'reviewer'], 'Begun.']);
    assert.match(project.stored('tickets/1/pull-request.md'), /by hand/);
  });

  it("hands it back with the person's edits, committed or not", async () => {
    const project = await makeShortProject({ script: [halfDone] });
    const { worktree } = await takeOverDuring(project, 'developer');
    writeFiles(worktree, { 'half.txt': 'Mine.\n' });
    git(worktree, 'commit', '-qam', 'My part');
    writeFiles(worktree, { 'loose.txt': 'Also mine.\n' });
    await project.expect(0, 'resume');
    assert.match(
      project.calls('developer')[1].prompt,
      /Edits made by hand[^]*half\.txt\nloose\.txt[^]*was interrupted/,
    );
    assert.deepEqual([pushed(project, 'half.txt'), pushed(project, 'loose.txt')], ['Mine.', 'Also mine.']);
  });

  it("proves the person's work if they had begun to edit during the review", async () => {
    const project = await makeShortProject({ script: [{ role: 'reviewer', call: 1, holds: true }] });
    const running = project.spawn('start');
    const { cwd } = await project.called('reviewer');
    writeFiles(cwd, { 'early.txt': 'Mine.\n' });
    await project.expect(0, 'take-over');
    await running;
    writeFiles(cwd, { 'late.txt': 'Also mine.\n' });
    await project.expect(0, 'verify');
    await project.expect(0, 'resume');
    assert.deepEqual([pushed(project, 'early.txt'), pushed(project, 'late.txt')], ['Mine.', 'Also mine.']);
  });

  it('repeats no finished step if it is taken over during the planning', async () => {
    const project = await makeProject({ script: [{ role: 'architect', call: 1, holds: true }] });
    await takeOverDuring(project, 'architect');
    await project.expect(0, 'resume');
    assert.deepEqual(roles(project), ['clarifier', 'architect', 'architect', 'developer', 'reviewer']);
  });

  it('publishes nothing if it is taken over during the review', async () => {
    const project = await makeShortProject({ script: [{ role: 'reviewer', call: 1, holds: true }] });
    await takeOverDuring(project, 'reviewer');
    assert.deepEqual(project.branches(project.bare), ['main']);
    await project.expect(0, 'verify');
    assert.deepEqual(roles(project), ['developer', 'reviewer', 'reviewer']);
  });

  it('works on a ticket that has no worktree yet, and on one with an open question', async () => {
    const project = await makeProject({ settings: { approvePlan: true } });
    await project.run('start', { env: { TFLO_FAULT: 'after-journal:claim' } });
    assert.equal((await project.expect(0, 'take-over --json')).json.ticket.condition, 'by-hand');
    assert.deepEqual(roles(project), []);
    await project.expect(3, 'resume');
    const { ticket } = (await project.expect(0, 'take-over --json')).json;
    assert.deepEqual([ticket.condition, ticket.escalation], ['by-hand', undefined]);
    // Taking over approves nothing.
    await project.expect(3, 'resume');
  });

  it('gets the worktree from another machine', async () => {
    const { project, first, second } = await twoClones({
      settings: { limits: { leaseMinutes: 1 } },
      script: [halfDone],
    });
    const { worktree } = await takeOverDuring(project, 'developer', [first, second]);
    assert.ok(worktree.startsWith(second.home));
    assert.match((await first.expect(0, 'diff 1')).stdout, /^\+Begun\.$/m);
    await second.expect(0, 'resume 1');
    assert.equal(pushed(project, 'half.txt'), 'Begun.');
    assert.match((await first.expect(0, 'diff 1')).stdout, /a \+ b/);
  });

  it('is refused with nothing changed if the ticket has ended, or if --agent has no terminal', async () => {
    const project = await makeShortProject();
    await project.expect(0, 'triage --yes');
    assert.match((await project.expect(2, 'take-over --agent')).stderr, /needs a terminal/);
    assert.equal((await project.status()).condition, 'stopped');
    await project.expect(0, 'resume');
    assert.match((await project.expect(2, 'take-over 1')).stderr, /cannot be taken over: it has ended/);
  });
});
