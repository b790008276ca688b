// Squash merges for the GitHub double. They are made in the bare repository, and then update the pull
// requests, issues and branches as GitHub does.
import { git } from '../../helpers/scratch.js';

const closingWords = /\b(?:close[sd]?|fix(?:e[sd])?|resolve[sd]?):? +#(\d+)/gi;

export function createMerging(repository) {
  const { bare, pull: pullOf, pulls, tipOf, record } = repository;
  const trees = new Map();

  /** Returns undefined if the pull request conflicts with its base, or its commit is not in the repository. */
  function mergedTree(pull) {
    const ends = [tipOf(pull.base), pull.sha];
    if (!trees.has(ends.join())) {
      try {
        trees.set(ends.join(), git(bare, 'merge-tree', '--write-tree', ...ends));
      } catch (error) {
        if (error.status !== 1 && error.status !== 128) throw error;
        trees.set(ends.join(), undefined);
      }
    }
    return trees.get(ends.join());
  }

  /** Returns the reason why a pull request cannot be merged under any rules, if there is one. */
  function obstacleTo(pull) {
    if (pull.state === 'open' && pull.draft) return 'Pull Request is still a draft';
    return pull.state === 'open' && !pull.isUncomputed && mergedTree(pull)
      ? undefined
      : 'Pull Request is not mergeable';
  }

  /** A test can force the state by setting `pull.mergeState`. */
  function mergeStateOf(pull) {
    const { approvals = 0, checks = [], upToDate } = repository.protection ?? {};
    if (pull.mergeState) return pull.mergeState;
    if (!mergedTree(pull)) return 'dirty';
    if (upToDate && repository.commitsBetween(pull.sha, tipOf(pull.base)).length > 0) return 'behind';
    const approvers = new Set(pull.reviews.filter(({ state }) => state === 'APPROVED').map(({ by }) => by));
    const runs = repository.checkRuns.filter(({ sha }) => sha === pull.sha);
    const passes = new Map(
      runs.map(({ name, conclusion }) => [name, /success|neutral|skipped/.test(conclusion)]),
    );
    if (approvers.size < approvals || checks.some((name) => !passes.get(name))) return 'blocked';
    return [...passes.values()].every(Boolean) ? 'clean' : 'unstable';
  }

  function updateBranch(pull) {
    const parents = ['-p', pull.sha, '-p', tipOf(pull.base)];
    const commit = git(
      bare,
      'commit-tree',
      ...parents,
      '-m',
      `Merge branch '${pull.base}'`,
      mergedTree(pull),
    );
    git(bare, 'update-ref', `refs/heads/${pull.head}`, commit, pull.sha);
  }

  function squash(pull, by, { title = `${pull.title} (#${pull.number})`, message = '' } = {}) {
    const base = tipOf(pull.base);
    const text = `${title}\n\n${message}`.trim();
    pull.mergeCommit = git(bare, 'commit-tree', '-p', base, '-m', text, mergedTree(pull));
    git(bare, 'update-ref', `refs/heads/${pull.base}`, pull.mergeCommit, base);
    repository.closePull(pull.number, { merged: true, by });
    if (pull.base === repository.defaultBranch()) {
      for (const [, number] of `${pull.body}\n${text}`.matchAll(closingWords)) {
        if (repository.issue(number)) repository.closeIssue(Number(number), by);
      }
    }
    if (repository.deletesMerged && pull.followsBranch) {
      const children = pulls.filter(({ state, base }) => state === 'open' && base === pull.head);
      for (const child of children) retarget(child, pull.base, by);
      git(bare, 'update-ref', '-d', `refs/heads/${pull.head}`);
    }
    return pull.mergeCommit;
  }

  function retarget(pull, base, by) {
    Object.assign(pull, { base, baseSha: tipOf(base) });
    record(pull, 'base_ref_changed', by);
  }

  /** Merges as an administrator would, bypassing every rule. Returns the base's new commit. */
  function mergeByHand(number, by = 'maintainer') {
    const obstacle = obstacleTo(pullOf(number));
    if (obstacle) throw new Error(`GitHub would refuse that merge: ${obstacle}`);
    return squash(pullOf(number), by);
  }

  function enqueue(pull, by) {
    pull.isQueued = true;
    record(pull, 'added_to_merge_queue', by);
  }

  function dequeue(number, by = 'github-merge-queue[bot]') {
    const pull = pullOf(number);
    if (!pull.isQueued) return;
    pull.isQueued = false;
    record(pull, 'removed_from_merge_queue', by);
  }

  /** Merges what is in the merge queue, and drops from it what cannot be merged. */
  function runQueue() {
    repository.noticePushes();
    for (const pull of pulls.filter(({ isQueued }) => isQueued)) {
      dequeue(pull.number);
      if (!obstacleTo(pull)) squash(pull, 'github-merge-queue[bot]');
    }
  }

  /**
   * `deletesMerged` deletes a merged branch and retargets its children. `mergeQueue` requires the queue
   * on the default branch, by a `ruleset`, which can be read, or by `protection`, which cannot.
   * `mergeRefusal` is what some other rule says to every merge. `protection` is `{ approvals, checks, upToDate }`,
   * and as on GitHub by default, it does not bind an administrator.
   */
  const configure = (settings) => void Object.assign(repository, settings);

  const changeBase = (number, base, by = 'maintainer') => retarget(pullOf(number), base, by);

  const asPeople = { changeBase, mergeByHand, dequeue, runQueue, configure };
  return { asPeople, mergedTree, mergeStateOf, updateBranch, obstacleTo, squash, retarget, enqueue, dequeue };
}
