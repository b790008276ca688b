import assert from 'node:assert/strict';
import { withPullRequest } from '../../helpers/pulls-fixture.js';

describe("A protected branch, and an administrator's token", () => {
  const t = withPullRequest();
  const merge = async () => (await t.pulls.merge(await t.get())).kind;
  beforeEach(() => t.github.setRole(t.github.login, 'admin'));

  for (const [rule, protection, meet] of [
    ['two approvals', { approvals: 2 }, () => t.github.review(1, { state: 'APPROVED', by: 'reviewer' })],
    ['a check that never ran', { checks: ['e2e'] }, () => t.github.setCheck(1, { name: 'e2e' })],
  ]) {
    it(`waits for ${rule}`, async () => {
      t.github.configure({ protection });
      t.github.review(1, { state: 'APPROVED' });
      assert.deepEqual([await merge(), t.sent(/^PUT/)], ['blocked', []]);
      meet();
      assert.equal(await merge(), 'merged');
    });
  }

  it('merges in no state that tflo does not know', async () => {
    t.github.pull(1).mergeState = 'frozen';
    assert.match((await t.pulls.merge(await t.get())).why, /"frozen"/);
    assert.deepEqual(t.sent(/^PUT/), []);
  });

  it('updates no other head than the one that was tried', async () => {
    t.github.configure({ protection: { upToDate: true } });
    const tip = t.push('main', { other: '' });
    t.github.onRequest('update-branch', () => t.push('topic', { more: '' }));
    assert.deepEqual(
      [await merge(), await merge(), t.tip('topic^2'), t.tip('main')],
      ['moved', 'updated', tip, tip],
    );
  });
});

describe('A fine-grained token, which may not read check runs', () => {
  const t = withPullRequest();
  beforeEach(() => t.github.fault('check-runs', 403, { times: Infinity }));

  it("reads the jobs of each workflow's latest run, and their logs", async () => {
    t.github.setCheck(1, { conclusion: 'failure' });
    t.github.setCheck(1, { run: 2 });
    t.github.setCheck(1, { workflow: 'lint', name: 'lint', conclusion: 'failure', log: 'Unused: total' });
    const { checks, checksProblem } = await t.details();
    assert.deepEqual(
      [checks.map(({ name, status }) => `${name} ${status}`), checksProblem],
      [['test passed', 'lint failed'], undefined],
    );
    assert.match((await t.feedback())[0].text, /Unused: total/);
  });

  it("is kept from merging by another app's check, which it cannot see", async () => {
    t.github.label(1, 'merge-ready');
    t.github.setCheck(1, { app: 'circleci', conclusion: 'failure' });
    assert.equal((await t.details()).mergeState.kind, 'blocked');
    t.github.setCheck(1, { app: 'circleci' });
    assert.equal((await t.details()).mergeState.kind, 'allowed');
  });
});
