// A set-up that is broken on the base costs a question, and no code or attempt.
import assert from 'node:assert/strict';
import { chmodSync, existsSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { branch, closeProjects, isRunning, makeProject, sample, sumTests } from '../helpers/project.js';
import { eventually, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const roles = (project) => project.calls().map(({ role }) => role);
const question = async (project, command = 'start') =>
  (await project.expect(3, `${command} --json`)).json.ticket.escalation;
const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };
const brokenScript = {
  files: { 'run-tests.sh': 'node tests.js\n' },
  settings: { checks: { test: 'sh run-tests.sh' } },
};
const repair = { 'run-tests.sh': 'node test.js\n' };

describe('checks that do not work on the base', () => {
  afterEach(closeProjects);

  it('are asked about after the first step, and a commit on the base can fix them', async () => {
    const project = await makeProject(brokenScript);
    const { reason, why } = await question(project);
    assert.deepEqual([reason, roles(project)], ['base-broken', ['clarifier']]);
    assert.match(why, /cannot find ".*tests\.js"/);
    assert.deepEqual(
      [(await question(project, 'answer retry')).reason, roles(project).length],
      ['base-broken', 1],
    );

    project.write(repair);
    git(project.dir, 'commit', '-qm', 'Repair the test script', 'run-tests.sh');
    git(project.dir, 'push', '-q');
    await project.expect(0, 'answer retry');
    assert.equal(git(project.bare, 'diff', '--name-only', 'main', branch), 'add.js');
    const { rules } = JSON.parse(project.stored('tickets/1/proof.json'));
    assert.equal(rules.find(({ rule }) => rule === 'tests-kept').runs[0].isCached, true);
  });

  it('can be repaired by the ticket itself', async () => {
    const project = await makeProject({ ...brokenScript, script: [{ role: 'developer', write: repair }] });
    await question(project);
    await project.expect(0, 'answer continue');
    assert.equal(project.calls('developer').length, 1);
  });

  it("include tests that load the user's checkout", async () => {
    const project = await makeProject({ files: { 'test.js': sample['test.js'].replace('./add.js', 'add') } });
    const { ticket } = (await project.expect(3, 'start --json', { env: { NODE_PATH: project.dir } })).json;
    assert.deepEqual([ticket.escalation.reason, roles(project)], ['base-broken', ['clarifier']]);
    assert.match(ticket.escalation.why, /do not load the worktree's code/);
  });

  it('are still found after a pause and a kill, and leave no process', async () => {
    const folder = scratchFolder();
    const test = `echo $$ >> ${folder}/pids; while [ ! -e ${folder}/go ]; do sleep 0.1; done; exit 7`;
    const project = await makeProject({ settings: { checks: { test } } });
    const file = path.join(folder, 'pids');
    const pids = () => (existsSync(file) ? readFileSync(file, 'utf8').trim().split('\n').map(Number) : []);
    for (const [index, [command, signal]] of [
      ['start', 'SIGINT'],
      ['resume', 'SIGKILL'],
    ].entries()) {
      const running = project.spawn(command);
      await eventually('the check on the base', () => pids()[index]);
      running.child.kill(signal);
      await running;
      assert.equal(isRunning(pids()[0]), false);
    }
    const resumed = question(project, 'resume');
    await eventually('the check on the base', () => pids()[2]);
    assert.deepEqual(pids().slice(0, 2).filter(isRunning), []);
    writeFiles(folder, { go: '' });
    assert.deepEqual([(await resumed).reason, project.calls('developer')], ['base-broken', []]);
  });

  it("do not include a hook that refuses the change, and has a rule for branches' names", async () => {
    const write = { 'add.js': `${fix['add.js']}// TODO\n` };
    const project = await makeProject({ script: [{ role: 'developer', attempt: 1, write }] });
    const hook = 'git branch --show-current | grep -q "^[0-9]" && ! grep TODO add.js';
    project.write({ '.git/hooks/pre-commit': `#!/bin/sh\n${hook}\n` });
    chmodSync(path.join(project.dir, '.git/hooks/pre-commit'), 0o755);
    await project.expect(0, 'start');
    assert.equal(project.calls('developer').length, 2);
  });

  it('include a pre-commit hook that refuses every commit', async () => {
    const project = await makeProject();
    const hook = path.join(project.dir, '.git/hooks/pre-commit');
    project.write({ '.git/hooks/pre-commit': '#!/bin/sh\necho The licence server is down >&2\nexit 1\n' });
    chmodSync(hook, 0o755);
    const { reason, why, ran } = await question(project);
    assert.deepEqual([reason, project.calls('developer').length], ['undecided', 1]);
    assert.match(`${why} ${ran.output}`, /refuses a harmless commit on the base too.*licence server/);
    assert.deepEqual(project.branches(), [branch, 'main']);
  });
});

describe("tests that load the user's checkout", () => {
  afterEach(closeProjects);

  it('prove nothing after another branch has fixed them', async () => {
    const project = await makeProject({ files: { 'test.js': sample['test.js'].replace('./add.js', 'add') } });
    const branches = {
      mended: { ...fix, 'test.js': sample['test.js'] },
      broken: { 'add.js': 'module.exports = () => 0;\n' },
    };
    for (const [name, files] of Object.entries(branches)) {
      git(project.dir, 'switch', '-qc', name);
      project.write(files);
      git(project.dir, 'commit', '-qam', name);
      git(project.dir, 'switch', '-q', 'main');
    }
    const options = { env: { NODE_PATH: project.dir } };
    await project.expect(0, 'prove mended --no-review', options);
    assert.match((await project.expect(1, 'prove broken --no-review', options)).all, /do not load/);
  });
});

describe('an exception for the wrong file', () => {
  afterEach(closeProjects);

  it('is pointed out by verify and by prove', async () => {
    const project = await makeProject({
      files: { 'test.js': sumTests([2, 0, 2], [5, 3, 2]) },
      settings: { agent: { kind: 'manual' } },
    });
    await project.run('start');
    writeFiles((await project.status()).worktree, { ...fix, 'test.js': sumTests([2, 0, 2], [5, 3, 8]) });
    for (const command of [['verify'], ['prove', branch, '--no-review']]) {
      const { all } = await project.run([...command, '--except', 'base-tests:tests.js=It pinned the bug']);
      assert.match(all, /"base-tests:tests\.js" was not used.*would match: test\.js\./);
    }
  });
});
