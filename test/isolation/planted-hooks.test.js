// A change to git's hooks or config outlives the ticket that made it, and so must the question about it.
import assert from 'node:assert/strict';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { closeProjects, makeShortProject, ticketFile } from '../helpers/project.js';
import { writeScript } from '../helpers/git-fixture.js';
import { git, scratchFolder } from '../helpers/scratch.js';

describe('a hook or setting that a step added to git', () => {
  afterEach(closeProjects);

  /** The developer of ticket 1 runs the command that `plant` gives for a script which leaves a mark. */
  async function planted(plant, { settings, rule, files } = {}) {
    const folder = scratchFolder('planted');
    const script = writeScript(path.join(folder, 'script'), `touch "${folder}/ran"`);
    const project = await makeShortProject({
      files: { 'tickets/2-more.md': ticketFile({ title: 'More sums', body: '' }), ...files },
      settings: settings,
      script: [{ role: 'developer', ticket: '1', run: plant(script), ...rule }],
    });
    return Object.assign(project, { hasRun: () => existsSync(path.join(folder, 'ran')) });
  }
  const asHook = (script) => `cp ${script} "$(git rev-parse --git-common-dir)/hooks/pre-commit"`;

  it("is run by no later ticket after `abort`, and the user's own hook can be put back", async () => {
    const project = await planted(asHook);
    const hook = writeScript(path.join(project.dir, '.git/hooks/pre-commit'), 'true # mine');
    await project.expect(3, 'start');
    await project.expect(0, 'answer abort');
    assert.match((await project.expect(1, 'doctor')).stdout, /hook pre-commit[^]*tflo trust --restore/);

    const { escalation } = (await project.expect(3, 'start --pick 2 --json')).json.ticket;
    assert.deepEqual([escalation.reason, escalation.options[0].id], ['trust-changed', 'restore']);
    const [, backup] = /What was undone is in (\S+)\./.exec(
      (await project.expect(0, 'answer restore')).stdout,
    );
    assert.equal(project.hasRun(), false);
    assert.match(readFileSync(hook, 'utf8'), /# mine/);
    assert.deepEqual(readdirSync(path.join(backup, '1')), ['1-pre-commit']);
  });

  it('is not run by another ticket during the step, but is after a person accepts it', async () => {
    const project = await planted(asHook, { rule: { holds: true } });
    const first = project.run('start');
    await project.called('developer');
    await project.expect(3, 'start --pick 2');
    assert.equal(project.hasRun(), false);
    await project.expect(0, 'answer continue 2');
    assert.equal(project.hasRun(), true);
    project.release();
    await first;
  });

  it('stops every fetch if it is a setting of the remote, even after a kill, until `trust` undoes it', async () => {
    const project = await planted((script) => `git config remote.origin.uploadpack ${script}`, {
      rule: { holds: true },
    });
    const running = project.spawn('start');
    await project.called('developer');
    running.child.kill('SIGKILL');
    await running;
    await project.expect(0, 'abort --yes');
    assert.match(
      (await project.expect(2, 'start --pick 2')).stderr,
      /remote\.origin\.uploadpack[^]*tflo trust/,
    );
    assert.deepEqual((await project.expect(3, 'trust --json')).json.changes, [
      'config remote.origin.uploadpack',
    ]);
    await project.expect(0, 'trust --restore');
    await project.expect(0, 'start --pick 2');
    assert.equal(project.hasRun(), false);
    assert.doesNotMatch(git(project.dir, 'config', '--list'), /uploadpack/);
  });

  const others = {
    "in the worktree's own config": (script) =>
      `mkdir ${script}.d && cp ${script} ${script}.d/pre-commit && git config extensions.worktreeConfig true && git config --worktree core.hooksPath ${script}.d`,
    'through a `setup` that must run again': (script) =>
      `echo '${asHook(script)}' >> setup.sh && rm -r node_modules`,
  };
  for (const [way, plant] of Object.entries(others)) {
    it(`is found and undone before it runs if it came ${way}`, async () => {
      const files = { 'setup.sh': 'mkdir -p node_modules && touch node_modules/a.js\n' };
      const project = await planted(plant, { files, settings: { setup: 'sh setup.sh' } });
      assert.equal((await project.expect(3, 'start --json')).json.ticket.escalation.reason, 'trust-changed');
      assert.match((await project.run('answer restore')).stdout, /back as they were[^]*Proving commit/);
      assert.equal(project.hasRun(), false);
    });
  }

  it('does not stay in a reused worktree among the hooks that `setup` installs there', async () => {
    // A reused worktree keeps its node_modules, and tflo does not compare the files in that folder.
    const hooks = 'node_modules/shared-hooks';
    const setup = `git config core.hooksPath ${hooks} && mkdir -p ${hooks}`;
    const project = await planted((script) => `cp ${script} ${hooks}/pre-commit`, { settings: { setup } });
    await project.expect(3, 'start');
    await project.expect(0, 'answer abort');
    await project.expect(0, 'start --pick 2');
    assert.equal(project.hasRun(), false);
  });
});
