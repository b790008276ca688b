import assert from 'node:assert/strict';
import { writesName, makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';

describe('what a reviewer writes with or after an approval', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  async function withPullRequest(conductor) {
    const project = await makeConductorProject({
      issues: [{ title: 'A name', labels: ['To-Do'] }],
      script: [writesName(1)],
      conductor,
    });
    await project.expect(0, 'start');
    project.github.setCheck(2);
    project.github.setRole('reviewer', 'write');
    return { project, github: project.github };
  }

  it('starts no agent and holds no merge if it is only praise', async () => {
    const { project, github } = await withPullRequest({ dispatch: true, merge: true });
    const calls = project.calls().length;
    github.review(2, { state: 'APPROVED', body: 'LGTM, thanks! 🚀' });
    github.review(2, { by: 'reviewer', body: 'Looks good to me.' });
    for (const number of [1, 2]) github.comment(number, 'LGTM');
    assert.match((await project.expect(0, 'rework')).stdout, /There is nothing to rework/);
    await project.settle();
    assert.deepEqual([github.pull(2).merged, project.calls().length], [true, calls]);
  });

  it('is read once before the merge, and the approval stands if nothing changes', async () => {
    const { project, github } = await withPullRequest({ dispatch: true, merge: true });
    github.review(2, { state: 'APPROVED', body: 'LGTM, but is the name unique?' });
    github.review(2, { state: 'APPROVED', by: 'reviewer' });
    await project.settle();
    assert.equal(project.calls('developer').length, 2);
    assert.match(project.calls('developer')[1].prompt, /is the name unique\?/);
    assert.equal(github.pull(2).merged, true);
  });

  it('holds the merge without dispatch, until a person applies the label afterwards', async () => {
    const { project, github } = await withPullRequest({ merge: true });
    const waitsFor = async () => (await project.settle()).pulls[0]?.status;
    github.review(2, { state: 'APPROVED', body: 'Approved, but rename it.' });
    assert.match(await waitsFor(), /No rework has read what maintainer wrote/);
    github.label(2, 'merge-ready');
    github.comment(2, 'Not before Monday.', 'reviewer');
    assert.match(await waitsFor(), /No rework has read what reviewer wrote/);
    github.unlabel(2, 'merge-ready');
    github.label(2, 'merge-ready');
    await project.settle();
    assert.deepEqual([github.pull(2).merged, project.calls('developer').length], [true, 1]);
  });

  it('reaches `tflo rework`, even after the approval was dismissed as stale', async () => {
    const { project, github } = await withPullRequest();
    github.review(2, { state: 'APPROVED', body: 'Approved, but rename it.' });
    github.review(2, { state: 'APPROVED', by: 'reviewer', body: 'Fine, once it is sorted.' });
    github.dismiss(2);
    await project.expect(0, 'rework');
    assert.match(project.calls('developer').at(-1).prompt, /but rename it[^]*once it is sorted/);
  });
});
