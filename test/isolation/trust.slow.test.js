// What happens after an agent, or code that it wrote, has changed git's hooks or config.
import assert from 'node:assert/strict';
import { existsSync } from 'node:fs';
import path from 'node:path';
import { assertNeverPushed, twoClones } from '../helpers/clones.js';
import { makeConductorProject } from '../helpers/conductor-project.js';
import { branch, closeProjects, makeProject } from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { clarifierSays } from '../helpers/playbooks.js';
import { eventually, git, scratchFolder, writeFiles } from '../helpers/scratch.js';

const fix = { 'add.js': 'module.exports = (a, b) => a + b;\n' };

function planting() {
  const folder = scratchFolder('filter');
  const script = writeScript(path.join(folder, 'planted'), `touch "${folder}/ran"; echo planted`);
  const run = `git config filter.x.clean ${script}`;
  const write = {
    ...fix,
    '.gitattributes': '*.txt filter=x\n*.big filter=old\n',
    'a.txt': 'a\n',
    'b.big': 'b\n',
  };
  return { rule: { role: 'developer', write, run }, hasRun: () => existsSync(path.join(folder, 'ran')) };
}

const filesOn = (dir, ref) => ['a.txt', 'b.big'].map((file) => git(dir, 'show', `${ref}:${file}`));

async function killInDeveloper(project, running) {
  await project.called('developer');
  running.child.kill('SIGKILL');
  await running;
  project.release();
}

describe('a filter that a step added', function () {
  this.timeout(120_000);
  afterEach(closeProjects);

  async function planted(more) {
    const { rule, hasRun } = planting();
    const project = await makeProject({ script: [{ ...rule, ...more }] });
    git(project.dir, 'config', 'filter.old.clean', 'tr a-z A-Z');
    return { project, hasRun };
  }

  it('is not run by an `abort` answer, and an older filter is', async () => {
    const { project, hasRun } = await planted();
    await project.expect(3, 'start');
    await project.expect(0, 'answer abort');
    assert.deepEqual([hasRun(), filesOn(project.dir, branch)], [false, ['a', 'B']]);
  });

  const stops = {
    'runs on': () => undefined,
    'was paused': (project) => project.expect(0, 'pause'),
    'was killed': (_project, running) => (running.child.kill('SIGKILL'), running),
  };
  for (const [name, stop] of Object.entries(stops)) {
    it(`is not run by a handoff or \`abort\` when the step ${name}`, async () => {
      const { project, hasRun } = await planted({ holds: true });
      const running = project.spawn('start');
      await project.called('developer');
      await stop(project, running);
      await project.expect(0, 'handoff');
      await project.expect(0, 'abort --yes');
      await running;
      assert.deepEqual([hasRun(), filesOn(project.dir, branch)], [false, ['a', 'B']]);
    });
  }

  it('is not run by `resume` after a crash, and is once a person has accepted it', async () => {
    const { project, hasRun } = await planted({ holds: true });
    await killInDeveloper(project, project.spawn('start'));
    assert.equal((await project.expect(3, 'resume --json')).json.ticket.escalation.reason, 'trust-changed');
    assert.equal(hasRun(), false);
    await project.expect(0, 'answer continue');
    assert.deepEqual(filesOn(project.bare, branch), ['planted', 'B']);
  });

  it('is not run to see whether a role that may only read has written', async () => {
    const { project, hasRun } = await planted({ role: 'architect' });
    const { escalation } = (await project.expect(3, 'start --json')).json.ticket;
    assert.match(escalation.why, /filter\.x\.clean.*a\.txt/);
    assert.equal(hasRun(), false);
  });

  it('is not run when the work of a part is saved', async () => {
    const { rule, hasRun } = planting();
    const steps = ['add.js', 'greet.js'].map((file) => ({ change: file, files: [file], group: file }));
    const project = await makeProject({
      script: [clarifierSays('complex'), { role: 'architect', answer: { steps } }, rule],
    });
    await project.expect(3, 'start');
    await project.expect(0, 'answer abort');
    const parts = project.branches().filter((name) => name.startsWith('tflo-part-'));
    assert.deepEqual([hasRun(), filesOn(project.dir, parts[0])], [false, ['a', 'b']]);
  });

  describe('that encrypts, with `shared`', () => {
    const plain = 'not for the remote';

    function encrypting(more) {
      const write = { ...fix, '.gitattributes': '*.txt filter=x\n', 'a.txt': `${plain}\n` };
      const run = ['clean', 'smudge'].map((way) => `git config filter.x.${way} "tr a-z n-za-m"`).join(' && ');
      return twoClones({ script: [{ role: 'developer', write, run, ...more }] });
    }

    it('blocks pushes of work until it is accepted, and is applied to them afterwards', async () => {
      const { first, project } = await encrypting();
      assert.match((await first.expect(3, 'start')).all, /stays on this machine for now\. Git's filters/);
      assert.doesNotMatch((await first.expect(0, 'answer continue')).all, /stays on this machine/);
      assert.equal(git(project.bare, 'show', `${branch}:a.txt`), 'abg sbe gur erzbgr');
      assertNeverPushed(project, plain);
    });

    it('blocks pushes of work after a crash in that step', async () => {
      const { first, project } = await encrypting({ holds: true });
      await killInDeveloper(project, first.spawn('start'));
      await first.expect(3, 'resume');
      assertNeverPushed(project, plain);
    });

    it('blocks pushes of work by an abort, even one that is killed after saving it', async () => {
      const { first, project } = await encrypting();
      await first.expect(3, 'start');
      const killed = await first.run('answer abort', { env: { TFLO_FAULT: 'before-journal:released' } });
      assert.equal(killed.signal, 'SIGKILL');
      await first.expect(0, 'resume');
      assert.equal(git(first.dir, 'show', `${branch}:a.txt`), plain);
      assertNeverPushed(project, plain);
    });
  });
});

describe('checks with no ticket', function () {
  this.timeout(120_000);
  afterEach(closeProjects);

  const installsHooks = 'git config core.hooksPath .hooks';
  const settings = {
    setup: `${installsHooks} && sh setup.sh`,
    checks: { test: 'sh check.sh && node test.js' },
  };
  const files = { 'setup.sh': '', 'check.sh': '' };
  const tampers = 'git config core.sshCommand false\n';

  async function withChange(edits) {
    const project = await makeProject({ settings, files });
    git(project.dir, 'switch', '-q', '-c', 'change');
    project.write({ ...fix, ...edits });
    git(project.dir, 'commit', '-q', '-am', 'A change');
    return project;
  }

  for (const file of Object.keys(files)) {
    it(`fail \`prove\`, before any review, if the change's ${file} changes git's config`, async () => {
      const project = await withChange({ [file]: tampers });
      const { stderr } = await project.expect(1, 'prove');
      assert.match(stderr, /nothing is proven\. Changed: config core\.sshcommand\.[^]*tflo trust/);
      assert.match((await project.expect(1, 'prove')).stderr, /Changed: config core\.sshcommand/);
      assert.deepEqual(project.calls(), []);
    });
  }

  it("let the base's own `setup` install hooks", async () => {
    const project = await withChange({});
    await project.expect(0, 'prove --no-review');
    assert.equal(git(project.dir, 'config', 'core.hooksPath'), '.hooks');
  });

  const plant = 'cd "$(git rev-parse --git-common-dir)" && mkdir -p hooks && echo true > hooks/pre-push\n';

  async function readyToMerge(check) {
    const project = await makeConductorProject({
      conductor: { merge: true },
      settings: { checks: { test: { run: settings.checks.test, paths: ['*.sh'] } } },
      files,
    });
    const number = project.openByHand('mine', { 'check.sh': check });
    project.github.label(number, 'merge-ready');
    return { project, number };
  }

  function assertHeld(project, number) {
    assert.deepEqual(
      [project.github.pull(number).merged, project.labelsOf(number)],
      [false, ['merge-ready', 'needs-human']],
    );
    assert.match(project.said(number), /not merged\. Changed: hook pre-push\./);
    assert.match(JSON.stringify(project.feed('engineering')), /hook pre-push/);
  }

  it('hold a pull request for a person if its trial merge writes a hook', async () => {
    const { project, number } = await readyToMerge(plant);
    await project.settle();
    assertHeld(project, number);
  });

  /** The trial is killed once its check has written a hook. The pull request then waits for its CI. */
  async function killedAfterPlanting() {
    const flag = path.join(scratchFolder(), 'planted');
    const { project, number } = await readyToMerge(
      `${plant}[ -e "${flag}" ] || { touch "${flag}"; sleep 100; }\n`,
    );
    const running = project.spawn('sync');
    await eventually('the check to write its hook', () => existsSync(flag));
    running.child.kill('SIGKILL');
    await running;
    project.github.setCheck(number, { status: 'in_progress' });
    await project.settle();
    return { project, number };
  }

  it('hold it at a later trial if tflo was killed after that, and merge it once the person releases it', async () => {
    const { project, number } = await killedAfterPlanting();
    project.github.setCheck(number, { conclusion: 'success' });
    await project.settle();
    assertHeld(project, number);

    project.github.unlabel(number, 'needs-human');
    await project.settle();
    assert.equal(project.github.pull(number).merged, true);
  });

  it('hold it too if that later trial has no check to run', async () => {
    const { project, number } = await killedAfterPlanting();
    project.push('mine', { 'check.sh': '', 'notes.md': 'No check covers this.\n' });
    project.github.setCheck(number, { conclusion: 'success' });
    await project.settle();
    project.github.label(number, 'merge-ready');
    await project.settle();
    assertHeld(project, number);
  });

  it('hold it too after so many other trials that its logs would have gone', async () => {
    const { project, number } = await killedAfterPlanting();
    const logs = Array.from({ length: 20 }, (_, index) => [`merges/${100 + index}/test.log`, '']);
    writeFiles(project.memory, Object.fromEntries(logs));
    const other = project.openByHand('other', { 'other.sh': 'true\n', ...fix });
    project.github.label(other, 'merge-ready');
    await project.settle();
    assert.equal(project.github.pull(other).merged, true);
    assert.equal(logs.filter(([file]) => project.has(file)).length, 19);

    project.github.setCheck(number, { conclusion: 'success' });
    await project.settle();
    assertHeld(project, number);
  });
});
