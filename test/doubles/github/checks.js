// The GitHub double's check runs and commit statuses.

export function createChecks({ pull: pullOf, pulls, nextId, clock }) {
  const checkRuns = [];
  const statuses = [];
  const suites = new Map();
  let judge;
  const shaOf = (target) => (typeof target === 'number' ? pullOf(target).sha : target);

  /**
   * Adds a run to a commit, or to a pull request's head. It is a job of GitHub Actions unless `app` names
   * another. Without a `log`, its log has expired. A later `run` of a `workflow` is another suite, and
   * GitHub lists the latest check run of each name in each suite.
   */
  function setCheck(
    target,
    { name = 'test', app = 'github-actions', workflow = 'ci', run = 1, ...fields } = {},
  ) {
    const sha = shaOf(target);
    const key = [sha, app, workflow, run].join();
    if (!suites.has(key)) suites.set(key, { id: nextId(), sha, app, workflow });
    const status = fields.status ?? 'completed';
    const conclusion = status === 'completed' ? (fields.conclusion ?? 'success') : null;
    const made = { annotations: [], ...fields, id: nextId(), sha, name, app, status, conclusion };
    checkRuns.push(Object.assign(made, { suite: suites.get(key), at: clock.tick() }));
    return made;
  }

  /** `state` is success, pending, failure or error. */
  function setStatus(target, { context = 'ci', state = 'success', description = null } = {}) {
    statuses.push({ id: nextId(), sha: shaOf(target), context, state, description, at: clock.tick() });
  }

  /**
   * `decide(sha, pull)` is called when a client reads the checks of a head that has none. It returns the
   * fields for `setCheck`. If it returns nothing, it is called again at the next read.
   */
  function ci(decide) {
    judge = decide;
  }

  function runsOf(sha) {
    const pull = pulls.findLast((each) => each.lastSha === sha);
    const isNew = pull && !checkRuns.some((each) => each.sha === sha);
    const fields = isNew && judge?.(sha, pull);
    if (fields) setCheck(sha, fields);
    return checkRuns.filter((each) => each.sha === sha);
  }

  return { asPeople: { setCheck, setStatus, ci }, checkRuns, statuses, suites, runsOf };
}
