// Whole tickets, for what tflo does outside the sandbox: services, its own reads and writes, and its guards.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { commitFiles, writeScript } from '../helpers/git-fixture.js';
import { closeProjects, makeProject, makeShortProject, ticketFile } from '../helpers/project.js';
import { eventually, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const reasonOf = async (project, args) =>
  (await project.expect(3, `${args} --json`)).json.ticket.escalation.reason;

describe('`tflo prove`', () => {
  afterEach(closeProjects);

  it("keeps a branch's build and tests from writing outside, unless the sandbox is off", async () => {
    const outside = scratchFolder('outside');
    const project = await makeProject({
      sandbox: true,
      settings: {
        build: `touch ${outside}/build; true`,
        checks: { test: `touch ${outside}/test; node test.js` },
      },
    });
    git(project.dir, 'switch', '-q', '-c', 'change');
    commitFiles(project.dir, fix);
    await project.expect(0, 'prove --no-review');
    assert.deepEqual(readdirSync(outside), []);
    await project.expect(0, 'prove --no-review', { env: { TFLO_SANDBOX: 'off' } });
    assert.deepEqual(readdirSync(outside).sort(), ['build', 'test']);
  });
});

describe('services with the sandbox on', () => {
  afterEach(closeProjects);

  /** The branch `change` is stacked on `parent`, which replaces the services' script. `up` waits while `hold` exists. */
  async function withServices() {
    const [log, hold] = ['log', 'hold'].map((name) => path.join(scratchFolder('services'), name));
    const script = (
      version,
    ) => `echo "$1 ${version} $PWD $(cat installed state)" | tr '\\n' ' ' >> ${log}; echo >> ${log}
      echo started > state; echo $TFLO_SLOT > "$TFLO_WORKTREE/slot"
      while [ $1 = up ] && [ -e ${hold} ]; do sleep 0.1; done`;
    const project = await makeProject({
      sandbox: true,
      files: { 'service.sh': script('base') },
      settings: {
        setup: 'echo installed > installed',
        services: { up: 'sh service.sh up', down: 'sh service.sh down' },
        checks: { test: 'test $(cat slot) = $TFLO_SLOT && node test.js' },
      },
    });
    git(project.dir, 'switch', '-q', '-c', 'parent');
    commitFiles(project.dir, { 'service.sh': script('ticket') });
    git(project.dir, 'switch', '-q', '-c', 'change');
    commitFiles(project.dir, fix);
    const runs = () =>
      existsSync(log)
        ? readFileSync(log, 'utf8')
            .trim()
            .split('\n')
            .map((line) => line.trim())
        : [];
    return { project, hold, runs };
  }

  it("run from the base branch's files, and after a crash `down` gets the folder as `up` left it", async () => {
    const { project, hold, runs } = await withServices();
    const prove = 'prove change --base parent --no-review';
    writeFileSync(hold, '');
    const killed = project.spawn(prove);
    await eventually(
      'the services',
      () => runs()[0] && existsSync(path.join(runs()[0].split(' ')[2], 'state')),
    );
    killed.child.kill('SIGKILL');
    await killed;
    rmSync(hold);
    await project.expect(0, prove);
    const folder = runs()[0].split(' ')[2];
    const pair = [`up base ${folder} installed`, `down base ${folder} installed started`];
    assert.ok(runs().length >= 4);
    assert.deepEqual(
      runs(),
      runs().map((_, index) => pair[index % 2]),
    );
    assert.deepEqual(project.branches(), ['change', 'main', 'parent']);
  });
});

describe('links out of the worktree', () => {
  afterEach(closeProjects);

  it('are not read as a report', async () => {
    const outside = scratchFolder('outside');
    writeFiles(outside, { 'report.xml': '<testsuite><testcase name="private-name"/></testsuite>' });
    const run = `node test.js && ln -s ${outside}/report.xml report.xml`;
    const project = await makeProject({
      sandbox: true,
      settings: { checks: { test: { run, report: 'report.xml' } } },
    });
    git(project.dir, 'switch', '-q', '-c', 'change');
    commitFiles(project.dir, fix);
    const { all } = await project.expect(1, 'prove --no-review --json');
    assert.match(all, /left a symbolic link at report.xml that leads out of the worktree/);
    assert.doesNotMatch(all, /private-name/);
  });

  it('do not take a document out', async () => {
    const outside = scratchFolder('outside');
    const project = await makeProject({
      sandbox: true,
      files: { 'tickets/1-sums.md': ticketFile({ front: 'status: To-Do\nlabels: [discovery]' }) },
      settings: { setup: `ln -s ${outside} docs` },
    });
    assert.match(
      (await project.run('start')).all,
      /docs\/discovery leads out of the worktree through a symbolic link/,
    );
    assert.deepEqual(readdirSync(outside), []);
  });

  it('do not bring a skill in', async () => {
    const outside = scratchFolder('outside');
    writeFiles(outside, { 'sum-checker/SKILL.md': '[private-text](private-target)' });
    const script = [{ role: 'skill-author', write: {}, run: `ln -s ${outside} skills` }];
    const project = await makeProject({ sandbox: true, script, settings: { skills: { dir: 'skills' } } });
    const { agent } = JSON.parse(project.read('tflo.json'));
    project.setSettings({ agent: { ...agent, web: true } });
    await project.expect(3, ['skill', 'Check sums']);
    const { all } = await project.run('answer approve');
    assert.match(all, /skills leads out of the worktree through a symbolic link/);
    assert.doesNotMatch(all + JSON.stringify(project.calls()), /private-target/);
  });
});

describe("the watch on git's hooks with the sandbox on", () => {
  afterEach(closeProjects);

  it("does not ask about the user's own new hook", async () => {
    const project = await makeShortProject({ sandbox: true, script: [{ role: 'developer', holds: true }] });
    const started = project.expect(0, 'start');
    await project.called('developer');
    writeScript(path.join(project.dir, '.git/hooks/post-merge'), ':');
    project.release();
    await started;
  });

  it("stays on if an opening makes git's folder writable", async () => {
    const project = await makeShortProject({ sandbox: { write: ['.git'] } });
    project.setScript([{ role: 'developer', holds: true }]);
    await project.expect(0, 'trust --accept');
    const reason = reasonOf(project, 'start');
    await project.called('developer');
    writeScript(path.join(project.dir, '.git/hooks/post-merge'), ':');
    project.release();
    assert.equal(await reason, 'trust-changed');
  });

  it('still asks about a change that a run without the sandbox left', async () => {
    const project = await makeShortProject({
      sandbox: true,
      script: [{ role: 'developer', run: 'git config alias.x y' }],
    });
    await project.expect(3, 'start', { env: { TFLO_SANDBOX: 'off' } });
    await project.expect(0, 'answer abort');
    project.setScript([]);
    assert.match((await project.run('start')).all, /config alias\.x/);
    assert.equal(project.calls('developer').length, 1);
  });

  it("leaves a person's edit during a read-only step to the next step's question", async () => {
    const project = await makeProject({ sandbox: true, script: [{ role: 'architect', holds: true }] });
    const reason = reasonOf(project, 'start');
    writeFiles((await project.called('architect')).cwd, { 'note.txt': 'mine' });
    project.release();
    assert.equal(await reason, 'unexplained');
  });
});
