import assert from 'node:assert/strict';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';

describe('a pull request whose head is not the commit that was proven', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  async function withPullRequest(options) {
    const project = await makeConductorProject({
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [writesName(1)],
      ...options,
    });
    await project.expect(0, 'start');
    const pull = () => project.github.pull(2);
    /** For each notice, the commit that it calls unproven and the one that it calls proven. */
    const notices = () =>
      [...pull().body.matchAll(/Commit `(\w+)` is not proven.*for commit `(\w+)`/g)].map(([, ...ids]) => ids);
    return { project, github: project.github, pull, notices, proven: pull().sha };
  }
  const short = (...commits) => commits.map((commit) => commit.slice(0, 10));

  it("says so after a person's push, once, until a rework proves the head", async () => {
    const { project, github, pull, notices, proven } = await withPullRequest();
    assert.ok(pull().body.includes(`**Proof** of [\`${short(proven)}\`]`));
    assert.match(pull().body, /They do not cover any later commit/);
    github.editIssue(2, { body: `${pull().body}\n\nDeploy on Monday.` });
    github.label(2, 'needs-human');
    const first = project.push('1-a-name', { 'by-hand.txt': 'mine\n' });
    await project.sync('--dry-run');
    assert.deepEqual(notices(), []);
    await project.sync();
    assert.deepEqual(notices(), [short(first, proven)]);

    github.requests.length = 0;
    assert.deepEqual([(await project.sync()).decisions, project.writes()], [[], []]);
    github.requests.length = 0;
    await project.sync();
    assert.deepEqual(
      github.requests.filter(({ counted }) => counted),
      [],
    );

    const second = project.push('1-a-name', { 'by-hand.txt': 'more\n' });
    assert.match((await project.expect(0, 'rework')).stdout, /There is nothing to rework/);
    assert.deepEqual(notices(), [short(second, proven)]);

    github.comment(2, 'Another name, please.');
    project.setScript([writesName(1, 'another', { holds: true })]);
    const reworking = project.run('rework');
    await project.called('developer', 2);
    const third = project.push('1-a-name', { 'by-hand.txt': 'meanwhile\n' });
    project.release();
    await reworking;
    assert.deepEqual(notices(), [short(third, proven)]);

    project.setScript([writesName(1, 'another')]);
    await project.expect(0, 'rework');
    assert.deepEqual(notices(), []);
    assert.ok(pull().body.includes(`**Proof** of [\`${short(pull().sha)}\`]`));
    assert.match(pull().body, /Deploy on Monday\./);
  });

  it('says so once the conductor has updated the branch, and when it merges', async () => {
    const { project, github, pull, notices, proven } = await withPullRequest({ conductor: { merge: true } });
    github.configure({ protection: { upToDate: true } });
    github.setCheck(2);
    github.label(2, 'merge-ready');
    project.push('main', { theirs: '' });
    await project.sync();
    assert.notEqual(pull().sha, proven);
    assert.deepEqual([pull().merged, notices()], [false, [short(pull().sha, proven)]]);

    github.setCheck(2);
    await project.sync('--plan');
    github.editIssue(2, { body: pull().body.replace(/.*is not proven.*/, '') });
    await project.expect(0, 'sync --run pull-2');
    assert.deepEqual([pull().merged, notices()], [true, [short(pull().sha, proven)]]);
  });
});
