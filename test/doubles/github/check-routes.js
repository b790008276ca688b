// The GitHub double's routes for check runs, commit statuses, and the runs, jobs and logs of GitHub Actions.
import { error, notFound, ok, page } from './replies.js';
import { all, api, identity, longAgo, repositoryShape, urls, userShape } from './shapes.js';

const repoPath = '/repos/{owner}/{repo}';

export const checkRoutes = {
  [`GET ${repoPath}/commits/{ref}/check-runs`]: listCheckRuns,
  [`GET ${repoPath}/commits/{ref}/status`]: combinedStatus,
  [`GET ${repoPath}/check-runs/{check_run_id}`]: withRun((run) => ok(runShape(run))),
  [`GET ${repoPath}/check-runs/{check_run_id}/annotations`]: withRun((run, request) =>
    page(request, run.annotations, annotationShape),
  ),
  [`GET ${repoPath}/actions/jobs/{job_id}/logs`]: withRun(redirectToLog),
  [`GET ${repoPath}/actions/runs`]: listWorkflowRuns,
  [`GET ${repoPath}/actions/runs/{run_id}/jobs`]: listJobs,
};

function withRun(handler) {
  return (request) => {
    const { check_run_id: runId, job_id: jobId } = request.params;
    const run = request.repository.checkRuns.find(({ id }) => id === Number(runId ?? jobId));
    return run ? handler(run, request) : notFound();
  };
}

/** A page whose items are under `key`. */
function countedPage(request, key, items, shape, more) {
  const reply = page(request, items, shape);
  return { ...reply, body: { total_count: items.length, [key]: reply.body, ...more } };
}

const latestBy = (items, keyOf) => [...new Map(items.map((item) => [keyOf(item), item])).values()];

function listCheckRuns(request) {
  const runs = request.repository.runsOf(request.params.ref);
  const listed =
    request.query.filter === 'all' ? runs : latestBy(runs, (run) => `${run.suite.id} ${run.name}`);
  return countedPage(request, 'check_runs', listed.reverse(), runShape);
}

function combinedStatus(request) {
  const { repository, params } = request;
  const own = repository.statuses.filter(({ sha }) => sha === params.ref);
  const latest = latestBy(own, ({ context }) => context.toLowerCase());
  const has = (pattern) => latest.some(({ state }) => pattern.test(state));
  const state = has(/failure|error/)
    ? 'failure'
    : has(/pending/) || latest.length === 0
      ? 'pending'
      : 'success';
  const more = {
    state,
    sha: params.ref,
    repository: repositoryShape(repository.name),
    ...all(api, 'url commit_url'),
  };
  return countedPage(request, 'statuses', latest, statusShape, more);
}

function redirectToLog(run, { repository }) {
  if (run.app !== 'github-actions') return notFound();
  if (run.log === undefined) return { ...error(410, 'Gone'), isUndescribed: true };
  const headers = { location: repository.logHost.offer(run.log), 'content-type': 'text/html;charset=utf-8' };
  return { status: 302, text: '', headers };
}

function listWorkflowRuns(request) {
  const { repository, query } = request;
  const runs = repository.runsOf(query.head_sha);
  const suites = [...repository.suites.values()].filter(
    ({ sha, app }) => sha === query.head_sha && app === 'github-actions',
  );
  return countedPage(request, 'workflow_runs', suites.reverse(), ({ id, sha, workflow }) => ({
    ...identity(`run ${id}`),
    id,
    ...urls(api, 'html jobs logs check_suite artifacts cancel rerun workflow'),
    ...all(null, 'head_branch head_commit'),
    ...outcomeOf(jobsOf(runs, id)),
    ...all(longAgo, 'created_at updated_at'),
    ...all(repositoryShape(repository.name), 'repository head_repository'),
    ...all(workflow, 'path display_title'),
    url: api,
    head_sha: sha,
    run_number: 1,
    event: 'pull_request',
    workflow_id: identity(workflow).id,
    check_suite_id: id,
    pull_requests: [],
  }));
}

const jobsOf = (runs, suiteId) =>
  latestBy(
    runs.filter(({ suite }) => suite.id === suiteId),
    ({ name }) => name,
  );

function outcomeOf(jobs) {
  if (jobs.some(({ status }) => status !== 'completed')) return { status: 'in_progress', conclusion: null };
  const isGreen = jobs.every(({ conclusion }) => /success|neutral|skipped/.test(conclusion));
  return { status: 'completed', conclusion: isGreen ? 'success' : 'failure' };
}

/** A job has the id of its check run. */
function listJobs(request) {
  const runId = Number(request.params.run_id);
  const jobs = jobsOf(request.repository.checkRuns, runId);
  return countedPage(request, 'jobs', jobs, ({ id, sha, name, status, conclusion, at }) => ({
    ...{ id, name, status, conclusion },
    ...all(api, 'url html_url run_url check_run_url'),
    ...all(null, 'workflow_name head_branch runner_id runner_name runner_group_id runner_group_name'),
    ...all(at, 'created_at started_at completed_at'),
    node_id: `CR_${id}`,
    run_id: runId,
    head_sha: sha,
    labels: [],
  }));
}

function runShape({ id, sha, name, status, conclusion, at, suite, app, output, annotations }) {
  return {
    ...all(null, 'external_id html_url details_url'),
    id,
    node_id: `CR_${id}`,
    url: `${api}/check-runs/${id}`,
    head_sha: sha,
    name,
    status,
    conclusion,
    started_at: at,
    completed_at: conclusion && at,
    output: {
      ...all(null, 'title summary text'),
      ...output,
      annotations_count: annotations.length,
      annotations_url: api,
    },
    check_suite: { id: suite.id },
    pull_requests: [],
    app: {
      ...identity(app),
      ...all(app, 'slug name description'),
      ...urls(api, 'external html'),
      ...all(longAgo, 'created_at updated_at'),
      owner: userShape('github'),
      permissions: {},
      events: [],
    },
  };
}

function annotationShape({ path, line, message, level = 'failure' }) {
  const unset = all(null, 'start_column end_column title raw_details');
  return {
    ...unset,
    ...all(line, 'start_line end_line'),
    path,
    message,
    annotation_level: level,
    blob_href: api,
  };
}

function statusShape({ id, context, state, description, at }) {
  const fixed = { ...all(null, 'target_url avatar_url'), ...all(at, 'created_at updated_at'), url: api };
  return { ...fixed, id, node_id: `S_${id}`, context, state, description };
}
