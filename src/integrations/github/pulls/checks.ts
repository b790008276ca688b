// Reads a commit's CI results. GitHub has two kinds: check runs and commit statuses.
import * as z from 'zod';
import { failed, hasTag, isTransient, type Failure, type Result } from '../../../model/failure.ts';
import type { Check } from '../../../model/ports/pulls.ts';
import { shortId } from '../../../support/text.ts';
import type { Repository } from '../api/repository.ts';

const checkRunShape = z.object({
  id: z.number(),
  name: z.string(),
  status: z.string(),
  conclusion: z.string().nullish(),
  check_suite: z.object({ id: z.number() }).nullish(),
  app: z.object({ slug: z.string().optional() }).nullish(),
});
const statusShape = z.object({
  id: z.number(),
  context: z.string(),
  state: z.string(),
  description: z.string().nullish(),
});
const workflowRunShape = z.object({
  id: z.number(),
  name: z.string().nullish(),
  status: z.string().nullish(),
  conclusion: z.string().nullish(),
  check_suite_id: z.number().optional(),
  workflow_id: z.number(),
  event: z.string(),
});

function pagesOf<T>(key: string, item: z.ZodType<T>) {
  const page = z.object({ [key]: z.array(item) });
  return { page, itemsOf: (read: z.infer<typeof page>) => read[key] ?? [] };
}
const checkRunPages = pagesOf('check_runs', checkRunShape);
const jobPages = pagesOf('jobs', checkRunShape);
const statusPages = pagesOf('statuses', statusShape);
const workflowRunPages = pagesOf('workflow_runs', workflowRunShape);

export type CheckRun = z.infer<typeof checkRunShape>;
export type FoundCheck = Check & ({ run: CheckRun } | { commitStatus: z.infer<typeof statusShape> });

const permissionFix =
  'Give the token read permission on Actions and commit statuses, or use a classic token with the "repo" scope.';

/** With `isPartial`, the check runs of apps other than GitHub Actions are missing. */
export async function readChecks(
  repository: Repository,
  commit: string,
): Promise<Result<{ checks: FoundCheck[]; problem?: string; isPartial: boolean }>> {
  const [checkRuns, commitStatuses] = await Promise.all([
    readCheckRuns(repository, commit),
    readStatuses(repository, commit),
  ]);
  // GitHub has no permission that lets a fine-grained token read a private repository's check runs.
  const isPartial = failed(checkRuns) && hasTag(checkRuns, 'forbidden');
  const lists = [isPartial ? await readJobs(repository, commit) : checkRuns, commitStatuses];
  const failures = lists.filter((list): list is Failure => failed(list));
  const [forbidden] = failures;
  return (
    failures.find((each) => !hasTag(each, 'forbidden')) ?? {
      isPartial,
      checks: lists.flatMap((list) => (failed(list) ? [] : list)),
      ...(forbidden && { problem: `${forbidden.cause} ${permissionFix}` }),
    }
  );
}

/** A conclusion that tflo does not know counts as a failure. */
export function statusOfRun(run: Pick<CheckRun, 'status' | 'conclusion'>): Check['status'] {
  if (run.status !== 'completed') return 'pending';
  return ['success', 'neutral', 'skipped'].includes(run.conclusion ?? '') ? 'passed' : 'failed';
}

const toCheck = (run: CheckRun): FoundCheck => ({ name: run.name, status: statusOfRun(run), run });

export const isActionsJob = ({ app }: CheckRun) => app?.slug === 'github-actions';

async function readCheckRuns(repository: Repository, commit: string): Promise<Result<FoundCheck[]>> {
  const goal = `read the check runs of ${shortId(commit)}`;
  const found = await repository.list(goal, checkRunPages, `commits/${commit}/check-runs`, {
    filter: 'latest',
  });
  if (failed(found)) return found;
  const names = found.filter(isActionsJob).map(({ name }) => name);
  const hasDuplicateNames = new Set(names).size < names.length;
  const workflowsBySuite = hasDuplicateNames ? await readWorkflowsBySuite(repository, commit) : undefined;
  if (failed(workflowsBySuite)) return workflowsBySuite;
  // A rerun of a workflow replaces its jobs, but jobs of the same name in different workflows stay separate.
  const keyOf = ({ check_suite: suite, app, name }: CheckRun) =>
    JSON.stringify([app?.slug, workflowsBySuite?.get(suite?.id) ?? suite?.id, name]);
  const latest = new Map(found.sort((a, b) => a.id - b.id).map((run) => [keyOf(run), run]));
  return [...latest.values()].map(toCheck);
}

/** Reads the jobs of each workflow's latest run, for a token that cannot read Actions' check runs. */
async function readJobs(repository: Repository, commit: string): Promise<Result<FoundCheck[]>> {
  const found = await listWorkflowRuns(repository, commit);
  if (failed(found)) return found;
  const latest = new Map(
    found.sort((a, b) => a.id - b.id).map((run) => [`${run.workflow_id} ${run.event}`, run]),
  );
  const checks: FoundCheck[] = [];
  for (const { id, name, status, conclusion } of latest.values()) {
    const goal = `read the jobs of ${shortId(commit)}`;
    const jobs = await repository.list(goal, jobPages, `actions/runs/${id}/jobs`, { filter: 'latest' });
    if (failed(jobs)) return jobs;
    // A run that is waiting or could not start has no job that shows it, so the run itself becomes a check.
    const runAsJob = { id, name: name ?? 'A workflow', status: status ?? 'queued', conclusion };
    const isUnexplained =
      statusOfRun(runAsJob) !== 'passed' && jobs.every((job) => statusOfRun(job) === 'passed');
    for (const job of isUnexplained ? [...jobs, runAsJob] : jobs)
      checks.push(toCheck({ ...job, app: { slug: 'github-actions' } }));
  }
  return checks;
}

function listWorkflowRuns({ list }: Repository, sha: string) {
  return list(`read the workflow runs of ${shortId(sha)}`, workflowRunPages, 'actions/runs', {
    head_sha: sha,
  });
}

/** Maps each check suite to its workflow and trigger. The map is empty if the token may not read them. */
async function readWorkflowsBySuite(repository: Repository, commit: string) {
  const found = await listWorkflowRuns(repository, commit);
  if (failed(found) && isTransient(found)) return found;
  const known = failed(found) ? [] : found;
  return new Map(known.map((run) => [run.check_suite_id, `${run.workflow_id} ${run.event}`]));
}

/** The combined state is ignored, because it is `pending` when there are no statuses. */
async function readStatuses({ list }: Repository, commit: string): Promise<Result<FoundCheck[]>> {
  const found = await list(
    `read the statuses of ${shortId(commit)}`,
    statusPages,
    `commits/${commit}/status`,
  );
  if (failed(found)) return found;
  return found.map((commitStatus) => {
    const { context: name, state } = commitStatus;
    const status = state === 'success' ? 'passed' : state === 'pending' ? 'pending' : 'failed';
    return { name, status, commitStatus };
  });
}
