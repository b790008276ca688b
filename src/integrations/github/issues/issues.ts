// Fetches issues. GitHub's endpoints for issues also return pull requests, which are filtered out here.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { arrayOf } from '../api/client.ts';
import { missingIssue } from '../api/failures.ts';
import { userShape } from '../api/people.ts';
import { readRepository, type Repository } from '../api/repository.ts';

const pullRequestField = z.object({}).nullish();

export const issueShape = z.object({
  id: z.number(),
  number: z.int().positive(),
  repository_url: z.string(),
  html_url: z.string(),
  title: z.string(),
  body: z.string().nullish(),
  state: z.string(),
  user: userShape,
  labels: z.array(z.object({ name: z.string() })),
  assignees: z.array(z.object({ login: z.string() })).nullish(),
  created_at: z.iso.datetime({ offset: true }),
  updated_at: z.iso.datetime({ offset: true }),
  pull_request: pullRequestField,
  /** Older Enterprise Servers have neither summary. */
  sub_issues_summary: z.object({ total: z.number(), completed: z.number() }).nullish(),
  issue_dependencies_summary: z.object({ blocked_by: z.number() }).nullish(),
});

const malformedShape = z.object({
  number: z.number(),
  title: z.string().catch(''),
  pull_request: pullRequestField,
});

export type Issue = z.infer<typeof issueShape>;

const maxPages = 100;
const issuePages = arrayOf(z.union([issueShape, malformedShape]), maxPages);

/** `malformed` holds the issues that do not match the schema. */
export async function listIssues(
  { list, name }: Repository,
  filter: { state: 'open' } | { state: 'all'; since: string } = { state: 'open' },
): Promise<Result<{ issues: Issue[]; malformed: z.infer<typeof malformedShape>[] }>> {
  // Oldest first, so that a new issue changes only the last page.
  const query = { ...filter, sort: 'created', direction: 'asc' };
  const found = await list(`list the issues of ${name}`, issuePages, 'issues', query);
  if (failed(found)) return found;
  // An issue that is reopened between two requests makes another appear on both pages.
  const all = [...new Map(found.map((each) => [each.number, each])).values()].filter(
    (each) => !each.pull_request,
  );
  return { issues: all.filter((each) => 'id' in each), malformed: all.filter((each) => !('id' in each)) };
}

export async function readIssue(repository: Repository, key: string | number): Promise<Result<Issue>> {
  const { client, getIfAny, name } = repository;
  const missing = missingIssue(name, key);
  if (!/^[1-9]\d{0,9}$/.test(String(key))) return missing;
  const issue = await getIfAny(`read issue #${key}`, issueShape, `issues/${key}`);
  if (failed(issue)) return issue;
  if (!issue || issue.pull_request) return missing;
  if (isInRepo(name, issue)) return issue;
  // GitHub redirects both for a repository that was renamed and for an issue that was transferred.
  const currentRepository = await readRepository(client, name);
  if (failed(currentRepository)) return currentRepository;
  return isInRepo(currentRepository.name, issue) ? issue : missing;
}

export function repoOf({ repository_url: url }: Pick<Issue, 'repository_url'>): string {
  return url.split('/').slice(-2).join('/');
}

export function isInRepo(repo: string, issue: Pick<Issue, 'repository_url'>): boolean {
  return repoOf(issue).toLowerCase() === repo.toLowerCase();
}

export function labelsOf({ labels }: Issue): string[] {
  return labels.map(({ name }) => name);
}
