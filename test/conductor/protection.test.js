import assert from 'node:assert/strict';
import { startWebhook } from '../doubles/webhook.js';
import { makeConductorProject } from '../helpers/conductor-project.js';
import { closeProjects } from '../helpers/project.js';

describe('the merge queue and the rules of a branch', function () {
  this.timeout(240_000);
  afterEach(closeProjects);

  it("waits for approvals despite an administrator's token, updates one branch, and waits for its new checks", async () => {
    const project = await makeConductorProject({ conductor: { merge: true } });
    const { github } = project;
    github.setRole(github.login, 'admin');
    github.configure({ protection: { approvals: 2, upToDate: true } });
    const [first, second] = ['a', 'b'].map((name) =>
      project.openByHand(name, { [name]: '' }, { author: 'triager' }),
    );
    for (const number of [first, second]) {
      github.setCheck(number);
      github.label(number, 'merge-ready');
    }
    const merged = () => github.pulls.filter((pull) => pull.merged).map(({ number }) => number);
    assert.match((await project.sync()).pulls[0].status, /blocked by the base branch's rules/);
    assert.deepEqual([merged(), project.labelsOf(first)], [[], ['merge-ready']]);

    for (const by of ['maintainer', github.login]) github.review(first, { state: 'APPROVED', by });
    project.push('main', { theirs: '' });
    const heads = () => [first, second].map((number) => github.pull(number).sha);
    const before = heads();
    const { pulls } = await project.settle();
    assert.deepEqual(
      heads().map((head, index) => head !== before[index]),
      [true, false],
    );
    assert.deepEqual([merged(), pulls[0].status], [[], 'It waits for its checks.']);

    github.setCheck(first);
    await project.sync();
    assert.deepEqual(merged(), [first]);
  });

  it('holds a pull request whose security report would end with the job that wrote it', async () => {
    const project = await makeConductorProject();
    const webhook = await startWebhook();
    await webhook.close();
    const options = { env: { TFLO_WEBHOOK_SECURITY: webhook.url } };
    const number = project.openByHand('a', { a: 'a\n' });
    project.github.label(number, 'security-agent');
    await project.sync('--plan', options);
    await project.run(`sync --run pull-${number}`, options);
    assert.deepEqual(project.labelsOf(number), ['needs-human']);
    assert.match(project.said(number), /could not be delivered/);
  });

  it('does not take its own merge-ready for an approval after losing its ledger', async () => {
    const project = await makeConductorProject({ conductor: { merge: true } });
    const { github } = project;
    const number = project.openByHand('a', { a: '' }, { author: 'triager' });
    project.approve(number);
    github.label(number, 'merge-ready', github.login);
    github.dismiss(number);
    assert.match((await project.sync()).pulls[0].status, /waits for a collaborator to approve/);
    assert.equal(github.pull(number).merged, false);
  });
});
