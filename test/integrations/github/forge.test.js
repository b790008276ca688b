import assert from 'node:assert/strict';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { createGitHubForge } from '../../../src/integrations/github/forge.ts';
import { createNoForge } from '../../../src/integrations/no-forge.ts';
import { startGitHub } from '../../doubles/github.js';
import { git, makeRepository } from '../../helpers/scratch.js';

const spec = {
  branch: 'fix/7-合計#1',
  base: 'main',
  title: 'tflo(7): Apply the discount',
  body: 'The proof.',
  file: path.resolve('my tickets/#7/pull-request.md'),
  draft: false,
  reviewers: [],
  labels: [],
};
const first = { url: 'https://github.com/acme/shop/pull/1', number: 1, draft: false };

describe('Forge none', () => {
  it('gives the stored body as the pull request', async () => {
    const forge = createNoForge();
    const { pullRequest, warnings } = await forge.openPullRequest({ ...spec, draft: true });
    assert.deepEqual([fileURLToPath(pullRequest.url), pullRequest.draft, warnings], [spec.file, true, []]);
    assert.match((await forge.check()).summary, /file/);
    assert.equal(forge.commitUrl('abc'), undefined);
  });
});

describe('The GitHub forge', () => {
  let dir, bare, tip, github;
  before(() => {
    ({ dir, bare } = makeRepository());
    git(dir, 'commit', '--allow-empty', '-m', 'Apply the discount');
    git(dir, 'commit', '--allow-empty', '-m', 'Go further');
    git(dir, 'push', 'origin', 'HEAD:further', 'HEAD~2:refs/heads/empty');
    tip = git(dir, 'rev-parse', 'HEAD~');
  });
  const setBranch = (commit) => git(bare, 'update-ref', `refs/heads/${spec.branch}`, commit);
  beforeEach(() => setBranch(tip));
  afterEach(async () => {
    await github?.close();
    github = undefined;
  });

  const start = async (options) => (github = await startGitHub({ bare, ...options }));
  const forge = (options) =>
    createGitHubForge({
      repo: github.repo,
      token: github.token,
      apiUrl: github.url,
      retryDelayMs: 1,
      ...options,
    });
  const open = (changes, options) => forge(options).openPullRequest({ ...spec, ...changes });
  const posts = () => github.requests.filter(({ method }) => method === 'POST');

  const checks = [
    ['a wrong token', {}, () => ({ token: 'not-the-token' }), 'login', /does not accept the token/],
    ['a missing repository', {}, () => ({ repo: 'acme/gone' }), 'settings', /acme\/gone.*does not exist/],
    ['a malformed name', {}, () => ({ repo: 'acme/shop/pulls' }), 'settings', /not the name/],
    ['an archived repository', { archived: true }, () => ({}), 'settings', /archived/],
    ['a token that cannot push', {}, () => ({ token: github.readOnlyToken }), 'login', /not push/],
  ];
  for (const [name, double, options, kind, cause] of checks) {
    it(`finds ${name}`, async () => {
      await start(double);
      const result = await forge(options()).check();
      assert.equal(result.kind, kind);
      assert.match(result.cause, cause);
      assert.ok(!JSON.stringify(result).includes(options().token ?? github.token));
    });
  }

  it("accepts a person's token and an app's, on Enterprise Server too", async () => {
    await start({ prefix: '/api/v3' });
    for (const token of [github.token, github.appToken]) {
      assert.match((await forge({ token, apiUrl: `${github.url}/` }).check()).summary, /acme\/shop/);
    }
    assert.equal(forge().commitUrl('abc'), `${new URL(github.url).origin}/acme/shop/commit/abc`);
  });

  it('opens one pull request with its extras, however often it is asked', async () => {
    await start({ collaborators: ['reviewer'], teams: ['core'] });
    const extras = { reviewers: ['@Reviewer', 'acme/core'], labels: ['agent'] };
    assert.deepEqual(await open(extras), { pullRequest: first, warnings: [] });
    const sent = posts().length;
    assert.deepEqual(await open(extras), { pullRequest: first, warnings: [] });
    const [{ title, body, head, base, sha, reviewers, teams, labels }] = github.pulls;
    assert.deepEqual(
      [title, body, head, base, sha, reviewers, teams, labels, posts().length],
      [spec.title, spec.body, spec.branch, 'main', tip, ['Reviewer'], ['core'], ['agent'], sent],
    );
  });

  it('opens one when two ask at once', async () => {
    await start();
    const results = await Promise.all([open(), open()]);
    assert.deepEqual(
      [results.map(({ pullRequest }) => pullRequest), github.pulls.length],
      [[first, first], 1],
    );
  });

  it('opens it on a fork, not on its parent', async () => {
    await start({ parent: 'upstream/shop' });
    assert.deepEqual([(await open()).pullRequest, github.parentPulls], [first, []]);
  });

  it("opens it on the parent, from the fork's branch, when the settings name the parent", async () => {
    await start({ parent: 'upstream/shop' });
    const options = { repo: 'upstream/shop', headRepo: 'acme/shop' };
    await open({}, options);
    await open({}, options);
    assert.deepEqual(
      github.parentPulls.map(({ headRepo, head }) => [headRepo, head]),
      [['acme/shop', spec.branch]],
    );
    assert.deepEqual(github.pulls, []);
  });

  it('finds it under the old name of a repository that has moved', async () => {
    await start({ formerName: 'before/store' });
    await open();
    assert.deepEqual([(await open({}, { repo: 'before/store' })).pullRequest, posts().length], [first, 1]);
  });

  it("tells its own from forks' pull requests for a branch of the same name, past the first page", async () => {
    await start();
    const addForeign = (headRepo) => github.addPull({ head: spec.branch, base: 'main', headRepo, sha: tip });
    addForeign('someone/shop');
    addForeign('acme/shop-fork');
    assert.equal((await open()).pullRequest.number, 3);
    for (let count = 0; count < 100; count++) addForeign('acme/shop-fork');
    assert.deepEqual([(await open()).pullRequest.number, posts().length], [3, 1]);
  });

  for (const fault of ['drop', 'apply-and-hang', 'stall']) {
    it(`finds the pull request whose reply was lost to a ${fault}`, async () => {
      await start();
      github.fault('POST .*/pulls$', fault);
      assert.deepEqual([(await open({}, { timeoutMs: 1000 })).pullRequest, posts().length], [first, 1]);
    });
  }

  it('reports a lost network, and finds the pull request once it is back', async () => {
    await start();
    github.fault('POST', 'drop');
    const lift = github.fault('GET .*/pulls$', 'reset', { after: 1, times: Infinity });
    assert.equal((await open()).kind, 'network');
    lift();
    assert.deepEqual([(await open()).pullRequest, posts().length], [first, 1]);
  });

  it('waits for a pull request that exists and is not listed yet', async () => {
    await start();
    await open();
    github.fault('GET .*/pulls$', 'stale-list', { times: 2 });
    assert.equal((await open()).kind, 'network');
    assert.deepEqual([(await open()).pullRequest, github.pulls.length], [first, 1]);
  });

  for (const fault of ['unseen-branch', 'unseen-commits']) {
    it(`opens it once GitHub has caught up with the push, after an ${fault}`, async () => {
      await start();
      github.fault('POST .*/pulls$', fault, { times: 4 });
      assert.deepEqual((await open()).pullRequest, first);
    });
  }

  it('takes "submitted too quickly" for a limit, and not for a refusal', async () => {
    await start();
    github.fault('POST .*/pulls$', 'too-quick');
    const { kind, retryAt } = await open();
    assert.deepEqual([kind, Date.parse(retryAt) > Date.now()], ['limit', true]);
  });

  for (const fault of ['500', 'drop']) {
    it(`applies the extras through a ${fault}`, async () => {
      await start({ collaborators: ['reviewer'] });
      github.fault('/labels', fault);
      github.fault('/requested_reviewers', fault);
      const { warnings } = await open({ reviewers: ['reviewer'], labels: ['agent'] });
      const [{ reviewers, labels }] = github.pulls;
      assert.deepEqual([warnings, reviewers, labels], [[], ['reviewer'], ['agent']]);
    });
  }

  const endings = [
    ['closed', () => github.closePull(1), /closed/],
    [
      'merged, and its branch deleted',
      () => {
        github.closePull(1, { merged: true });
        git(bare, 'update-ref', '-d', `refs/heads/${spec.branch}`);
      },
      /merged/,
    ],
    [
      'added to and merged, and its branch pushed again',
      () => {
        setBranch('further');
        github.closePull(1, { merged: true });
        setBranch(tip);
      },
      /merged/,
    ],
  ];
  for (const [name, end, warning] of endings) {
    it(`keeps a pull request that was ${name}`, async () => {
      await start();
      await open();
      end();
      const { pullRequest, warnings } = await open({ labels: ['agent'] });
      assert.deepEqual([pullRequest, posts().length], [first, 1]);
      assert.match(warnings.join(), warning);
    });
  }

  it('opens a new one for new work on a branch whose name was used before', async () => {
    await start();
    await open();
    github.closePull(1);
    setBranch('further');
    assert.equal((await open()).pullRequest.number, 2);
  });

  for (const [changes, cause] of [
    [{ branch: 'empty' }, /No commits between main and empty/],
    [{ branch: 'unpushed' }, /head is invalid/],
    [{ base: 'gone' }, /base is invalid/],
  ]) {
    it(`passes on the refusal ${cause}`, async () => {
      await start();
      const result = await open(changes);
      assert.deepEqual([result.kind, github.pulls], ['refused', []]);
      assert.match(result.cause, cause);
    });
  }

  it('cuts a long title and body to the limits', async () => {
    await start();
    await open({ title: 'Long\n'.repeat(100), body: `Start ${'🔥'.repeat(70_000)}` });
    const [{ title, body }] = github.pulls;
    assert.match(title, /^Long Long.*…$/);
    assert.ok(body.startsWith('Start 🔥') && body.isWellFormed() && body.includes('Cut here'));
  });

  it('opens a draft', async () => {
    await start();
    assert.deepEqual(await open({ draft: true }), { pullRequest: { ...first, draft: true }, warnings: [] });
  });

  it('says "draft" in the title where there are no drafts, and warns again after a restart', async () => {
    await start({ drafts: false });
    const result = await open({ draft: true });
    assert.deepEqual([result.pullRequest, github.pulls[0].title], [first, `[Draft] ${spec.title}`]);
    assert.match(result.warnings.join(), /cannot have draft/);
    assert.deepEqual(await open({ draft: true }), result);
  });

  it('warns of each extra that is refused, and applies the rest', async () => {
    await start({ collaborators: ['reviewer'] });
    github.fault('/labels', '403');
    const { warnings } = await open({ reviewers: ['stranger', github.login, 'reviewer'], labels: ['agent'] });
    assert.match(warnings.join('\n'), /^.*labels agent.*\n.*stranger.*\n.*author.*$/);
    assert.deepEqual(github.pulls[0].reviewers, ['reviewer']);
  });

  it('stops asking for reviews at a rate limit', async () => {
    await start();
    github.fault('/requested_reviewers', '429');
    const { warnings } = await open({ reviewers: ['one', 'two', 'three'] });
    assert.match(warnings.join('\n'), /^.*ask one.*rate limit.*\n.*not asked: two, three\.$/);
  });
});
