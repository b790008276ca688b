// The state of one repository in the GitHub double. Its branches and commits are those of a real bare
// repository.
import { git } from '../../helpers/scratch.js';
import { createBranches, noCommit } from './branches.js';
import { createChecks } from './checks.js';
import { createMerging } from './merging.js';
import { createReviews } from './reviews.js';
import { createThreads } from './threads.js';

export function createRepository({ name, bare, login, clock, ...settings }) {
  const pulls = [];
  const threads = createThreads({ name, clock });
  const { activity, noticePushes, tipOf } = createBranches({ bare, clock, nextId: threads.nextId, onMove });

  function commitOf(revision) {
    try {
      return git(bare, 'rev-parse', '--verify', '--quiet', '--end-of-options', `${revision}^{commit}`);
    } catch (error) {
      if (error.status === 1) return undefined;
      throw error;
    }
  }

  /**
   * Adds a pull request. With a `sha`, it needs no branch, like an old pull request. With `headRepo` too, it
   * comes from a fork.
   */
  function addPull({ sha, ...fields }) {
    const thread = threads.blank();
    const { number } = thread;
    const pull = {
      ...thread,
      isPull: true,
      html_url: `https://github.com/${name}/pull/${number}`,
      title: `Pull request ${number}`,
      draft: false,
      merged: false,
      author: login,
      headRepo: name,
      followsBranch: !sha,
      lastSha: sha ?? tipOf(fields.head),
      baseSha: sha ?? tipOf(fields.base),
      reviewers: [],
      teams: [],
      reviews: [],
      lineComments: [],
      ...fields,
      /** Follows the branch while the pull request is open. */
      get sha() {
        noticePushes();
        return pull.lastSha;
      },
    };
    pulls.push(pull);
    return threads.add(pull);
  }

  function onMove({ branch, after }) {
    for (const pull of pulls.filter(({ state }) => state === 'open')) {
      const isHead = pull.followsBranch && pull.head === branch;
      if (after === noCommit && (isHead || pull.base === branch)) closePull(pull.number);
      else if (isHead) {
        pull.lastSha = after;
        threads.touch(pull);
        merging.dequeue(pull.number);
      }
    }
  }

  function closePull(number, { merged = false, by = 'maintainer' } = {}) {
    const pull = threads.issue(number);
    git(bare, 'update-ref', `refs/pull/${number}/head`, pull.sha);
    Object.assign(pull, { state: 'closed', merged, isQueued: false });
    threads.record(pull, merged ? 'merged' : 'closed', by, { commit: pull.mergeCommit });
  }

  /** Returns a pull request, after checking for new pushes. */
  function pull(number) {
    noticePushes();
    return pulls.find((each) => each.number === number);
  }

  const repository = {
    ...settings,
    ...threads,
    bare,
    clock,
    name,
    owner: name.split('/')[0],
    pulls,
    pull,
    addPull,
    closePull,
    commitOf,
    tipOf,
    activity,
    noticePushes,
    defaultBranch: () => git(bare, 'symbolic-ref', '--short', 'HEAD'),
    mergeBase: (a, b) => git(bare, 'merge-base', a, b),
    commitsBetween: (base, head) =>
      git(bare, 'rev-list', '--reverse', `${base}..${head}`).split('\n').filter(Boolean),
  };
  const [reviews, checks, merging] = [createReviews, createChecks, createMerging].map((make) =>
    make(repository),
  );
  const asPeople = {
    ...threads.asPeople,
    pull,
    ...reviews.asPeople,
    ...checks.asPeople,
    ...merging.asPeople,
  };
  return Object.assign(repository, reviews, checks, merging, { asPeople });
}
