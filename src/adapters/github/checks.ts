// Check runs and commit statuses, which GitHub keeps apart.
import * as z from 'zod';
import { failed, hasTag, isTransient, type Failure, type Result } from '../../model/failure.ts';
import type { Check } from '../../model/ports/pulls.ts';
import { shortId } from '../../support/text.ts';
import type { Repository } from './repository.ts';

const runShape = z.object({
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
  check_suite_id: z.number().optional(),
  workflow_id: z.number(),
  event: z.string(),
});

function pagesOf<T>(key: string, item: z.ZodType<T>) {
  const page = z.object({ [key]: z.array(item) });
  return { page, itemsOf: (read: z.infer<typeof page>) => read[key] ?? [] };
}
const runs = pagesOf('check_runs', runShape);
const statuses = pagesOf('statuses', statusShape);
const workflowRuns = pagesOf('workflow_runs', workflowRunShape);

export type CheckRun = z.infer<typeof runShape>;
export type FoundCheck = Check & ({ run: CheckRun } | { commitStatus: z.infer<typeof statusShape> });

const readFix =
  'Give the token read permission on checks and commit statuses. Where a fine-grained token cannot have that, ' +
  'use a classic token with the "repo" scope, or an app\'s.';

export async function readChecks(
  repository: Repository,
  commit: string,
): Promise<Result<{ checks: FoundCheck[]; problem?: string }>> {
  const lists = await Promise.all([readRuns(repository, commit), readStatuses(repository, commit)]);
  const failures = lists.filter((list): list is Failure => failed(list));
  const [forbidden] = failures;
  return (
    failures.find((each) => !hasTag(each, 'forbidden')) ?? {
      checks: lists.flatMap((list) => (failed(list) ? [] : list)),
      ...(forbidden && { problem: `${forbidden.cause} ${readFix}` }),
    }
  );
}

/** A conclusion that tflo does not know is no pass. */
export function statusOfRun({
  status,
  conclusion,
}: Pick<CheckRun, 'status' | 'conclusion'>): Check['status'] {
  if (status !== 'completed') return 'pending';
  return ['success', 'neutral', 'skipped'].includes(conclusion ?? '') ? 'passed' : 'failed';
}

export const isActionsJob = ({ app }: CheckRun) => app?.slug === 'github-actions';

async function readRuns(repository: Repository, commit: string): Promise<Result<FoundCheck[]>> {
  const found = await repository.client.list(
    `read the check runs of ${shortId(commit)}`,
    runs,
    'GET /repos/{owner}/{repo}/commits/{ref}/check-runs',
    { ...repository.at, ref: commit, filter: 'latest' },
  );
  if (failed(found)) return found;
  const jobs = found.filter(isActionsJob);
  const hasNamesakes = new Set(jobs.map(({ name }) => name)).size < jobs.length;
  const workflows = hasNamesakes ? await readWorkflows(repository, commit) : undefined;
  if (failed(workflows)) return workflows;
  // A workflow that runs again replaces its jobs, but a job never hides another workflow's of the same name.
  const keyOf = ({ check_suite: suite, app, name }: CheckRun) =>
    JSON.stringify([app?.slug, workflows?.get(suite?.id) ?? suite?.id, name]);
  const latest = new Map(found.sort((a, b) => a.id - b.id).map((run) => [keyOf(run), run]));
  return [...latest.values()].map((run) => ({ name: run.name, status: statusOfRun(run), run }));
}

/** For each check suite, its workflow and what started that. Empty if the token may not ask. */
async function readWorkflows({ client, at }: Repository, commit: string) {
  const found = await client.list(
    `read the workflow runs of ${shortId(commit)}`,
    workflowRuns,
    'GET /repos/{owner}/{repo}/actions/runs',
    { ...at, head_sha: commit },
  );
  if (failed(found) && isTransient(found)) return found;
  const known = failed(found) ? [] : found;
  return new Map(known.map((run) => [run.check_suite_id, `${run.workflow_id} ${run.event}`]));
}

/** The combined state is of no use: it is `pending` when there are no statuses. */
async function readStatuses({ client, at }: Repository, commit: string): Promise<Result<FoundCheck[]>> {
  const found = await client.list(
    `read the statuses of ${shortId(commit)}`,
    statuses,
    'GET /repos/{owner}/{repo}/commits/{ref}/status',
    { ...at, ref: commit },
  );
  if (failed(found)) return found;
  return found.map((commitStatus) => {
    const { context: name, state } = commitStatus;
    const status = state === 'success' ? 'passed' : state === 'pending' ? 'pending' : 'failed';
    return { name, status, commitStatus };
  });
}
