import assert from 'node:assert/strict';
import { writesName, makeConductorProject } from '../../helpers/conductor-project.js';
import { closeProjects } from '../../helpers/project.js';

describe("an issue form's boxes", function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it('are no criteria, while those that tflo ticked still are in a rework and a second claim', async () => {
    const body = "- [x] Reproduced on main\n- [ ] The name is listed\n- [ ] I'm willing to submit a PR";
    const project = await makeConductorProject({
      issues: [{ title: 'A name', labels: ['To-Do'], body }],
      script: [writesName(1)],
      settings: { playbooks: undefined },
    });
    const criteria = () =>
      /Acceptance criteria:\n((?:\d.*\n)*)/.exec(project.calls('developer').at(-1).prompt)?.[1];
    await project.expect(0, 'start');
    assert.equal(criteria(), '1. The name is listed\n');
    assert.equal(project.github.issue(1).body, body.replace('[ ] The', '[x] The'));

    project.github.review(2, { state: 'CHANGES_REQUESTED', body: 'Shorter.' });
    project.setScript([writesName(1, 'short')]);
    for (const command of ['rework', 'start --pick 1']) {
      const calls = project.calls('developer').length;
      await project.expect(0, command);
      assert.deepEqual(
        [project.calls('developer').length, criteria()],
        [calls + 1, '1. The name is listed\n'],
      );
    }
  });
});
