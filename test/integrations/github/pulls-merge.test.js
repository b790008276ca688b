import assert from 'node:assert/strict';
import { assertFails } from '../../helpers/git-fixture.js';
import { cart, withPullRequest } from '../../helpers/pulls-fixture.js';
import { git } from '../../helpers/scratch.js';

describe('Merging a pull request on GitHub', () => {
  const t = withPullRequest();
  const merge = async (number) => t.pulls.merge(await t.get(number));
  const [merged, queued, moved] = ['merged', 'queued', 'moved'].map((kind) => ({ kind }));

  it('squashes onto the base as it is now, once', async () => {
    const issue = t.github.addIssue();
    t.github.editIssue(1, { body: `Closes #${issue.number}` });
    const tip = t.push('main', { 'cart.js': cart({ 2: 'theirs' }) });
    const pull = await t.get();
    assert.deepEqual([await t.pulls.merge(pull), await t.pulls.merge(pull)], [merged, merged]);
    assert.equal(git(t.bare, 'log', '-1', '--format=%P %s', 'main'), `${tip} Apply the discount (#1)`);
    assert.equal(git(t.bare, 'show', 'main:cart.js'), cart({ 2: 'theirs', 20: 'the discount' }).trimEnd());
    const { state, mergeCommit } = await t.get();
    assert.deepEqual([state, mergeCommit, issue.state], ['merged', t.tip('main'), 'closed']);
  });

  it('merges no other head, and into no other base', async () => {
    const pull = await t.get();
    t.github.onRequest('^PUT', () => t.push('topic', { more: '' }));
    assert.deepEqual([await t.pulls.merge(pull), t.sent(/^PUT/)[0].reply.status], [moved, 409]);
    assert.deepEqual(await t.pulls.merge({ ...(await t.get()), base: 'release' }), moved);
    assert.equal(t.tip('main'), t.base);
  });

  it('tells a refusal from a temporary failure', async () => {
    t.github.configure({ mergeRefusal: 'At least 1 approving review is required.' });
    assert.deepEqual(await merge(), { kind: 'refused', reason: 'At least 1 approving review is required.' });
    t.github.configure({ mergeRefusal: 'Base branch was modified. Review and try the merge again.' });
    assertFails(await merge(), 'network', /Base branch was modified/);
    t.github.configure({ mergeRefusal: undefined });
    t.push('main', { 'cart.js': cart({ 20: 'theirs' }) });
    t.github.pull(1).isUncomputed = true;
    assertFails(await merge(), 'network', /not worked out/);
    t.github.pull(1).isUncomputed = false;
    assert.deepEqual(await merge(), { kind: 'refused', reason: 'It conflicts with main.' });
    t.github.closePull(1);
    assert.equal((await merge()).kind, 'refused');
  });

  it('knows that it merged when the reply is lost, and that it did not when GitHub is down', async () => {
    for (const [fault, kind] of [
      [500, 'network'],
      ['rate-limit', 'limit'],
      [403, 'login'],
    ]) {
      const lift = t.github.fault('^PUT', fault, { times: Infinity });
      assert.equal((await merge()).kind, kind);
      lift();
    }
    t.github.fault('/rules/', 403);
    t.github.fault('^PUT', 'drop');
    assert.deepEqual([await merge(), t.tip('main^')], [merged, t.base]);
  });

  it('has children retargeted where merged branches are deleted, and closes issues only from the default branch', async () => {
    t.github.configure({ deletesMerged: true });
    const issue = t.github.addIssue();
    for (const head of ['child', 'sibling']) {
      t.push(head, { [head]: '' }, t.head);
      t.github.addPull({ head, base: 'topic', body: `Closes #${issue.number}` });
    }
    assert.deepEqual([await merge(4), issue.state], [merged, 'open']);
    t.github.mergeByHand(1);
    const { state, base } = await t.get(3);
    assert.deepEqual([state, base, git(t.bare, 'branch', '--list', 'topic')], ['open', 'main', '']);
  });

  for (const [way, settings, request] of [
    ['that a ruleset requires', { mergeQueue: 'ruleset' }, 'PUT .*merge-async'],
    ['that only a refusal tells of', { mergeQueue: 'protection' }, 'PUT .*merge-async'],
    ['of an Enterprise Server', { mergeQueue: 'ruleset', isOld: true }, 'POST .*graphql'],
  ]) {
    it(`hands over to a merge queue ${way}`, async () => {
      const isQueued = async () => (await t.details()).isQueued;
      t.github.configure({ ...settings, mergeRefusal: 'A required check is missing.' });
      assert.deepEqual(await merge(), { kind: 'refused', reason: 'A required check is missing.' });
      t.github.configure({ mergeRefusal: undefined });
      t.github.onRequest(request, () => t.push('topic', { more: '' }));
      assert.deepEqual([await merge(), await isQueued()], [moved, false]);
      t.github.fault(request, 'drop');
      assert.deepEqual([await merge(), await merge(), await isQueued()], [queued, queued, true]);
      t.github.dequeue(1);
      assert.deepEqual([await isQueued(), await merge(), t.tip('main')], [false, queued, t.base]);
      t.github.runQueue();
      assert.deepEqual([await merge(), await isQueued()], [merged, false]);
      assert.equal(t.sent(/^PUT .*merge$/).length > 0, settings.mergeQueue === 'protection');
    });
  }

  const removals = [
    ['when asked', () => undefined],
    ['though the reply is lost', () => t.github.fault('graphql', 'drop')],
    ['though it has just left', () => t.github.onRequest('graphql', () => t.github.dequeue(1))],
  ];
  for (const [when, arrange] of removals) {
    it(`takes it out of the merge queue ${when}`, async () => {
      t.github.configure({ mergeQueue: 'ruleset' });
      assert.deepEqual(await merge(), queued);
      arrange();
      assert.deepEqual([await t.pulls.dequeue(1), t.github.pulls[0].isQueued], [undefined, false]);
    });
  }

  it('says so when it stays in the merge queue', async () => {
    t.github.configure({ mergeQueue: 'ruleset' });
    await merge();
    for (const [fault, kind] of [
      ['graphql-error', 'refused'],
      ['graphql-limit', 'limit'],
      ['500', 'network'],
    ]) {
      t.github.fault('graphql', fault);
      assert.equal((await t.pulls.dequeue(1)).kind, kind);
    }
  });
});
