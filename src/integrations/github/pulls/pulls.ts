import * as z from 'zod';
import { failed, failure, hasTag, type Result } from '../../../model/failure.ts';
import type { Repository } from '../api/repository.ts';
import { sendUntilAnswered } from '../api/writes.ts';

const login = z.object({ login: z.string() });

const pullShape = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  state: z.string(),
  draft: z.boolean().default(false),
  merged_at: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() }),
  labels: z.array(z.object({ name: z.string() })).catch([]),
  requested_reviewers: z.array(login).catch([]),
  requested_teams: z.array(z.object({ slug: z.string() })).catch([]),
});

export type Pull = z.infer<typeof pullShape>;

const pageSize = 100;
const maxPages = 10;
const maxLagRetries = 8;

/** The pull request that already holds this branch's work, whatever its base and its state now are. */
export async function findPull(repository: Repository, branch: string): Promise<Result<Pull | undefined>> {
  const pulls = await listPulls(repository, branch);
  if (failed(pulls)) return pulls;
  const pull = pulls.find(({ state }) => state === 'open') ?? pulls[0];
  if (!pull || pull.state === 'open') return pull;

  // Names are used again: a closed one is about earlier work if the branch has commits that it lacks.
  const { client, at } = repository;
  const comparison = await client.find(
    `compare ${branch} with pull request #${pull.number}`,
    z.object({ ahead_by: z.number() }),
    ({ rest }) =>
      rest.repos.compareCommitsWithBasehead({
        ...at,
        basehead: `${pull.head.sha}...${headOf(repository, branch)}`,
        per_page: 1,
      }),
  );
  if (failed(comparison)) return comparison;
  return comparison && comparison.ahead_by > 0 ? undefined : pull;
}

/** Newest first. */
async function listPulls(repository: Repository, branch: string): Promise<Result<Pull[]>> {
  const { client, at, name, fork: source = repository } = repository;
  const query = { ...at, head: `${source.at.owner}:${branch}`, state: 'all', per_page: pageSize } as const;
  const pulls: Pull[] = [];
  for (let page = 1; page <= maxPages; page++) {
    const found = await client.ask(`list the pull requests of ${name}`, z.array(pullShape), ({ rest }) =>
      rest.pulls.list({ ...query, page }),
    );
    if (failed(found)) return found;
    pulls.push(...found);
    if (found.length < pageSize) break;
  }
  // The filter names only an owner, and GitHub ignores one that it does not understand.
  return pulls.filter(({ head }) => head.ref === branch && head.repo?.id === source.id);
}

function headOf({ fork }: Repository, branch: string): string {
  return fork ? `${fork.at.owner}:${branch}` : branch;
}

export async function createPull(
  repository: Repository,
  fields: { head: string; base: string; title: string; body: string; draft: boolean },
): Promise<Result<Pull>> {
  const { client, at, name } = repository;
  const goal = `open a pull request from ${fields.head} into ${fields.base} on ${name}`;
  const send = () =>
    client.ask(goal, pullShape, ({ rest }) =>
      rest.pulls.create({ ...at, ...fields, head: headOf(repository, fields.head) }),
    );
  let created = await send();
  for (let retry = 0; retry < maxLagRetries && hasTag(created, 'unseen-push'); retry++) {
    await client.backOff(Math.min(retry, 1));
    created = await send();
  }
  if (!failed(created) || (created.kind !== 'network' && created.kind !== 'refused')) return created;
  // Only the reply may have been lost, or another process may have got there first.
  const found = await findPull(repository, fields.head);
  if (!hasTag(created, 'pull-exists')) return failed(found) ? created : (found ?? created);
  // The list of pull requests can lag behind a creation.
  return found ?? failure('network', created.cause, 'GitHub does not list it yet. Try again in a minute.');
}

/** `reviewer` is a login, or `org/team`. */
export async function requestReview(
  { client, at }: Repository,
  pull: Pull,
  reviewer: string,
): Promise<Result> {
  const [name = '', team] = reviewer.replace(/^@/, '').split('/');
  const asked = team ? pull.requested_teams.map((t) => t.slug) : pull.requested_reviewers.map((r) => r.login);
  if (includesName(asked, team ?? name)) return undefined;
  const who = team ? { team_reviewers: [team] } : { reviewers: [name] };
  return sendUntilAnswered(client, `ask ${reviewer} for a review`, ({ rest }) =>
    rest.pulls.requestReviewers({ ...at, pull_number: pull.number, ...who }),
  );
}

export async function addLabels(
  { client, at }: Repository,
  pull: Pull,
  wanted: readonly string[],
): Promise<Result> {
  const present = pull.labels.map(({ name }) => name);
  const labels = wanted.filter((label) => !includesName(present, label));
  if (labels.length === 0) return undefined;
  return sendUntilAnswered(client, `add the labels ${labels.join(', ')}`, ({ rest }) =>
    rest.issues.addLabels({ ...at, issue_number: pull.number, labels }),
  );
}

function includesName(names: readonly string[], name: string): boolean {
  return names.some((other) => other.toLowerCase() === name.toLowerCase());
}
