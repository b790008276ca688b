import assert from 'node:assert/strict';
import { assertNeverPushed, cloneOf, expireClaim, sharedRefs } from '../../helpers/clones.js';
import { writesName, makeConductorProject } from '../../helpers/conductor-project.js';
import { closeProjects } from '../../helpers/project.js';

/** Each pass is on a machine that has never seen the project, as on a hosted runner. */
async function settleAfresh(project) {
  for (let count = 0; count < 15; count++) {
    const { json } = await cloneOf(project, '--depth=1').expect(0, 'sync --json');
    if (json.decisions.length === 0) return;
  }
  assert.fail('The passes never came to rest.');
}

describe('the conductor, on a new machine for every pass', function () {
  this.timeout(600_000);
  afterEach(closeProjects);

  it('takes an issue through a rework to its merge, and runs nothing twice', async () => {
    const project = await makeConductorProject({
      settings: { shared: true },
      conductor: { dispatch: true, merge: true },
      issues: [{ title: 'A name', labels: ['agent'] }],
      script: [writesName(1, 'one', { call: 2 }), writesName(1)],
    });
    const { github, pullOf } = project;
    github.ci(() => ({ conclusion: 'success' }));
    await settleAfresh(project);
    github.review(pullOf(1).number, { state: 'CHANGES_REQUESTED', body: 'Spell it out.' });
    await settleAfresh(project);
    project.approve(pullOf(1).number);
    await settleAfresh(project);
    assert.deepEqual(
      [project.onBase('names/1.txt'), github.pulls.length, github.issue(1).state],
      ['one', 1, 'closed'],
    );
    assert.equal(project.calls('developer').length, 2);
    assert.deepEqual(
      sharedRefs(project).filter((ref) => !ref.startsWith('done/')),
      ['conductor'],
    );
  });

  it('gives up a security review whose findings stayed on a machine that died', async () => {
    const project = await makeConductorProject({
      settings: { shared: true },
      conductor: { dispatch: true },
      issues: [{ title: 'Look at this', labels: ['security-agent'] }],
      script: [{ answer: { summary: 'A weakness.' } }],
    });
    const died = await cloneOf(project).run('sync', { env: { TFLO_FAULT: 'before-effect:post' } });
    assert.equal(died.signal, 'SIGKILL', died.all);
    for (const ref of sharedRefs(project).filter((each) => each.startsWith('claims/')))
      expireClaim(project, ref.slice('claims/'.length));
    await settleAfresh(project);
    assert.match(project.said(1), /The security review could not be done/);
    assertNeverPushed(project, 'A weakness.');
  });
});
