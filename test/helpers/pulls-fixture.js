// Shared by the tests of GitHub's pull requests: a GitHub double with one open pull request, and tflo's
// client for it.
import { createGitHubForge } from '../../src/integrations/github/forge.ts';
import { startGitHub } from '../doubles/github.js';
import { commitFiles, ok } from './git-fixture.js';
import { git, makeRepository } from './scratch.js';

export const cart = (edits = {}) =>
  Array.from({ length: 40 }, (_, n) => `${edits[n + 1] ?? `line ${n + 1}`}\n`).join('');

/**
 * Call this in `describe`. Before each test, the returned object gets a new GitHub double, in which pull
 * request 1 changes line 20 of cart.js on the branch `topic`.
 */
export function withPullRequest() {
  let dir, bare, base, head;
  const t = {
    connect: (options) =>
      createGitHubForge({
        repo: t.github.repo,
        token: t.github.token,
        apiUrl: t.github.url,
        retryDelayMs: 1,
        permissionTtlMs: 0,
        ...options,
      }).pulls,
    /** Commits `files` on top of `from`, and force-pushes the commit to the branch. */
    push(branch, files, from = t.tip(branch)) {
      git(dir, 'checkout', '-q', '--detach', from);
      const commit = commitFiles(dir, files);
      git(dir, 'push', '-q', '--force', 'origin', `${commit}:refs/heads/${branch}`);
      return commit;
    },
    tip: (branch) => git(bare, 'rev-parse', branch),
    get: async (number = 1) => ok(await t.pulls.get(number)),
    details: async (number) => ok(await t.pulls.details(await t.get(number), 'merge-ready')),
    feedback: async (pulls = t.pulls) => ok(await pulls.feedback(await t.get())),
    sent: (pattern) => t.github.requests.filter(({ method, path }) => pattern.test(`${method} ${path}`)),
  };
  before(() => {
    ({ dir, bare } = makeRepository({ 'cart.js': cart() }));
    base = t.tip('main');
    head = t.push('topic', { 'cart.js': cart({ 20: 'the discount' }) }, base);
    Object.assign(t, { dir, bare, base, head });
  });
  beforeEach(async () => {
    git(dir, 'push', '-q', '--force', 'origin', `${base}:refs/heads/main`, `${head}:refs/heads/topic`);
    t.github = await startGitHub({ bare, collaborators: ['reviewer'] });
    t.github.addPull({ head: 'topic', base: 'main', title: 'Apply the discount' });
    t.pulls = t.connect();
  });
  afterEach(() => t.github.close());
  return t;
}
