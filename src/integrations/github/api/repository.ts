// An opened repository, with the client that reaches it. Most functions in github/ take one.
import * as z from 'zod';
import { failed, failure, type Result } from '../../../model/failure.ts';
import { oneLine } from '../../../support/text.ts';
import { isRepoName } from './addresses.ts';
import type { Get, GetPages, GitHubClient, Pages } from './client.ts';
import { missingIssue } from './failures.ts';
import { createPeople, type People } from './people.ts';

export interface Repository {
  client: GitHubClient;
  people: People;
  /** The client's cached reads, with a path below the repository's own, such as `labels`. */
  getIfAny: Get<undefined, string>;
  list: GetPages<never, string>;
  id: number;
  /** The current `owner/name`. GitHub follows a rename or a transfer in paths, but not in filters. */
  name: string;
  ownerAndRepo: { owner: string; repo: string };
  archived: boolean;
  hasIssues: boolean;
  readOnly: boolean;
  /** Where the branches are pushed, if that is a fork and not this repository. */
  fork?: Repository;
}

const repoRoute = 'GET /repos/{owner}/{repo}';
const repositoryShape = z.object({
  id: z.number(),
  name: z.string(),
  owner: z.object({ login: z.string() }),
  archived: z.boolean().default(false),
  has_issues: z.boolean().default(true),
  permissions: z.object({ pull: z.boolean(), push: z.boolean() }).optional(),
});

export async function readRepository(client: GitHubClient, name: string): Promise<Result<Repository>> {
  if (!isRepoName(name)) {
    const cause = `"${oneLine(name)}" is not the name of a GitHub repository.`;
    return failure('settings', cause, 'Set "forge.repo" in tflo.json in the form "owner/name".');
  }
  const [owner = '', repo = ''] = name.split('/');
  const found = await client.get(`read ${name}`, repositoryShape, repoRoute, { owner, repo });
  if (failed(found)) return found;
  const ownerAndRepo = { owner: found.owner.login, repo: found.name };
  return {
    client,
    people: createPeople(client, ownerAndRepo),
    getIfAny: (goal, shape, path, query) =>
      client.getIfAny(goal, shape, `${repoRoute}/${path}`, { ...ownerAndRepo, ...query }),
    list: (goal, pages, path, query) =>
      client.list(goal, pages, `${repoRoute}/${path}`, { ...ownerAndRepo, ...query }),
    id: found.id,
    name: `${found.owner.login}/${found.name}`,
    ownerAndRepo,
    archived: found.archived,
    hasIssues: found.has_issues,
    // `permissions` describes a person. An app's token may show none at all, not even `pull`.
    readOnly: found.permissions?.pull === true && !found.permissions.push,
  };
}

/** Lists what belongs to an issue or a pull request, such as its comments. Options other than `goal` go in the query. */
export async function listSubresource<T>(
  { client, ownerAndRepo, name }: Repository,
  kind: 'issues' | 'pulls',
  number: number,
  resource: string,
  pages: Pages<T[], T>,
  { goal = `read the ${resource} of #${number}`, ...query }: Record<string, string> = {},
): Promise<Result<T[]>> {
  const route = `${repoRoute}/${kind}/${number}/${resource}` as const;
  return (
    (await client.listIfAny(goal, pages, route, { ...ownerAndRepo, ...query })) ?? missingIssue(name, number)
  );
}
