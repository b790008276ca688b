import assert from 'node:assert/strict';
import { copyFileSync } from 'node:fs';
import path from 'node:path';
import { cacheFor } from '../../../src/integrations/github/api/cache.ts';
import { statusOfRun } from '../../../src/integrations/github/pulls/checks.ts';
import { toPull } from '../../../src/integrations/github/pulls/list.ts';
import { pullSummaryShape } from '../../doubles/github/shapes.js';
import { assertFails, ok } from '../../helpers/git-fixture.js';
import { withPullRequest } from '../../helpers/pulls-fixture.js';
import { git, scratchFolder } from '../../helpers/scratch.js';

describe('Reading pull requests on GitHub', () => {
  const t = withPullRequest();
  const checks = async () => (await t.details()).checks.map(({ name, status }) => `${name} ${status}`);

  it('lists the open ones oldest first, over several pages, and knows a fork’s', async () => {
    const add = (fields) => t.github.addPull({ head: 'topic', base: 'main', sha: t.head, ...fields });
    add({ headRepo: 'outsider/shop', draft: true, labels: ['bug'] });
    for (let count = 0; count < 100; count++) add();
    t.github.closePull(3);
    const [own, fork, ...rest] = ok(await t.pulls.list());
    const { updatedAt, html_url: url } = t.github.pull(1);
    assert.deepEqual(own, {
      ...{
        number: 1,
        url,
        title: 'Apply the discount',
        body: '',
        state: 'open',
        isDraft: false,
        isFork: false,
      },
      ...{
        branch: 'topic',
        head: t.head,
        base: 'main',
        labels: [],
        author: t.github.login,
        updatedAt,
      },
    });
    assert.deepEqual([fork.isFork, fork.isDraft, fork.labels], [true, true, ['bug']]);
    assert.deepEqual([rest.length, rest[0].number, (await t.get(3)).state], [99, 4, 'closed']);
    assertFails(await t.pulls.get(500), 'missing', /no #500/);
    // The description has no form for a fork that was deleted.
    const sent = pullSummaryShape(t.github.pull(1));
    assert.equal(toPull(sent.base.repo, { ...sent, head: { ...sent.head, repo: null } }).isFork, true);
  });

  it('costs no quota for 50 idle pull requests, in a new process', async () => {
    for (let number = 1; number <= 50; number++) {
      if (number > 1) t.github.addPull({ head: 'topic', base: 'main' });
      t.github.label(number, 'merge-ready');
      t.github.review(number, { state: 'APPROVED', by: number % 2 ? 'reviewer' : 'outsider' });
    }
    for (const workflow of ['ci', 'nightly']) t.github.setCheck(1, { workflow });
    t.github.setStatus(1);
    const [first, second] = ['first', 'second'].map((name) => path.join(scratchFolder(), name));
    const pass = async (cacheFile) => {
      const pulls = t.connect({ cacheFile, permissionTtlMs: undefined });
      const look = async (pull) => [pull, ok(await pulls.details(pull, 'merge-ready'))];
      return Promise.all(ok(await pulls.list()).map(look));
    };
    const seen = await pass(first);
    // Clients of one process share a file's cache in memory, so only a copy shows what is in the file.
    cacheFor(first).save();
    copyFileSync(first, second);
    t.github.requests.length = 0;
    assert.deepEqual([await pass(second), seen.length], [seen, 50]);
    assert.deepEqual(
      t.github.requests.filter(({ counted }) => counted),
      [],
    );
  });

  it('takes each reviewer’s latest approval or request for changes', async () => {
    const { review, dismiss } = t.github;
    const words = async () =>
      (await t.details()).reviews.map((each) => [each.by, each.approves, each.isByCollaborator]);
    review(1, { state: 'CHANGES_REQUESTED', body: 'No.' });
    review(1, { body: 'A thought.' });
    review(1, { state: 'APPROVED', by: 'outsider' });
    review(1, { state: 'PENDING', by: t.github.login });
    assert.deepEqual(await words(), [
      ['maintainer', false, true],
      ['outsider', true, false],
    ]);
    review(1, { state: 'APPROVED' });
    t.push('topic', { more: '' });
    const [{ approves, commit }] = (await t.details()).reviews;
    assert.deepEqual([approves, commit], [true, t.head]);
    dismiss(1);
    assert.deepEqual(await words(), [['outsider', true, false]]);
    assert.throws(() => review(1, { state: 'APPROVED', by: t.github.login }), /your own pull request/);
  });

  it('has no checks where there are none, and else the latest of each, of this head', async () => {
    const { setCheck, setStatus } = t.github;
    assert.deepEqual(await checks(), []);
    setCheck(1, { conclusion: 'failure' });
    setCheck(1, { status: 'queued' });
    for (const state of ['failure', 'success', 'pending', 'error']) setStatus(1, { context: state, state });
    assert.deepEqual(await checks(), [
      'test pending',
      'failure failed',
      'success passed',
      'pending pending',
      'error failed',
    ]);
    t.push('topic', { more: '' });
    for (let job = 0; job < 101; job++)
      setCheck(1, { name: `job ${job}`, conclusion: job ? 'skipped' : 'timed_out' });
    const found = await checks();
    assert.deepEqual([found.length, found[0], found[100]], [101, 'job 0 failed', 'job 100 passed']);
  });

  it('passes only the conclusions that are known to be good', () => {
    const statusesOf = (words) =>
      new Set(words.split(' ').map((conclusion) => statusOfRun({ status: 'completed', conclusion })));
    assert.deepEqual(statusesOf('success neutral skipped'), new Set(['passed']));
    assert.deepEqual(
      statusesOf('failure cancelled timed_out action_required stale startup_failure new'),
      new Set(['failed']),
    );
  });

  it('lets a workflow’s new run replace its jobs, and not another workflow’s', async () => {
    t.github.setCheck(1, { workflow: 'server', conclusion: 'failure' });
    t.github.setCheck(1, { workflow: 'client', conclusion: 'cancelled' });
    t.github.setCheck(1, { workflow: 'client', run: 2 });
    assert.deepEqual(await checks(), ['test failed', 'test passed']);
    t.github.fault('actions/runs', 403);
    assert.deepEqual(await checks(), ['test failed', 'test failed', 'test passed']);
  });

  it('says so when the token may not read checks, and fails for any other trouble', async () => {
    t.github.setStatus(1);
    t.github.fault('check-runs|actions/runs', 403, { times: 2 });
    const { checks: read, checksProblem } = await t.details();
    assert.deepEqual(read, [{ name: 'ci', status: 'passed' }]);
    assert.match(checksProblem, /could not read the workflow runs.*Give the token/);
    t.github.label(1, 'merge-ready');
    const pull = await t.get();
    for (const route of ['events', 'permission', 'activity', 'reviews', 'check-runs', 'status']) {
      for (const [fault, kind] of [
        [500, 'network'],
        ['rate-limit', 'limit'],
      ]) {
        const lift = t.github.fault(`${route}$`, fault, { times: Infinity });
        assert.equal((await t.pulls.details(pull, 'merge-ready')).kind, kind, route);
        lift();
      }
    }
  });

  it('ties the approving label to the head that it was put on, where there is no doubt', async () => {
    const { label, unlabel, inOneSecond } = t.github;
    const labelled = async (number) => (await t.details(number)).applied.map(({ commit }) => commit);
    const first = t.push('topic', { one: '' });
    label(1, 'bug');
    assert.deepEqual([await labelled(), t.sent(/activity/)], [[undefined], []]);
    label(1, 'Merge-Ready');
    t.push('topic', { two: '' });
    assert.deepEqual(await labelled(), [undefined, first]);
    t.github.fault('activity', 403);
    assert.deepEqual(await labelled(), [undefined, undefined]);
    t.github.addPull({
      head: 'topic',
      base: 'main',
      sha: t.head,
      headRepo: 'outsider/shop',
      labels: ['merge-ready'],
    });
    assert.deepEqual(await labelled(2), [undefined]);
    unlabel(1, 'merge-ready');
    await inOneSecond(() => (label(1, 'merge-ready'), t.push('topic', { three: '' })));
    assert.deepEqual(await labelled(), [undefined, undefined]);
    t.github.configure({ isOld: true });
    assert.deepEqual(await labelled(), [undefined, undefined]);
  });

  it('sees a pull request close when its branch or its base is deleted', async () => {
    t.push('child', { child: '' }, t.head);
    t.github.addPull({ head: 'child', base: 'topic' });
    git(t.dir, 'push', '-q', 'origin', ':topic');
    assert.deepEqual([await t.pulls.list(), (await t.get()).head], [[], t.head]);
  });
});
