// Opens a branch's pull request, or finds the one that it already has, and adds its labels and reviewers.
import * as z from 'zod';
import { failed, failure, hasTag, isTransient, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import type { PullRequest, PullRequestSpec } from '../../../model/ports/forge.ts';
import { clip, oneLine } from '../../../support/text.ts';
import type { Repository } from '../api/repository.ts';
import { sendWithRetries } from '../api/writes.ts';
import { textRules } from '../text-rules.ts';

const { maxCommentLength: maxBodyLength, maxTitleLength } = textRules;
const cutNote = "\n\n(Cut here, to fit GitHub's limit.)";
const draftPrefix = '[Draft] ';

export async function openPullRequest(
  repository: Repository,
  spec: PullRequestSpec,
): Promise<Result<{ pullRequest: PullRequest; warnings: string[] }>> {
  const pull = (await findPull(repository, spec.branch)) ?? (await create(repository, spec));
  if (failed(pull)) return pull;
  const pullRequest = { url: pull.html_url, number: pull.number, draft: pull.draft };
  if (pull.state !== 'open') {
    const fate = pull.merged_at ? 'merged' : 'closed';
    return { pullRequest, warnings: [`Pull request #${pull.number} has already been ${fate}.`] };
  }
  const warnings = await applyExtras(repository, pull, spec);
  if (spec.draft && !pull.draft && pull.title.startsWith(draftPrefix)) {
    warnings.unshift(
      `${repository.name} cannot have draft pull requests, so this is an ordinary one whose title says it is a draft.`,
    );
  }
  return { pullRequest, warnings };
}

async function create(repository: Repository, spec: PullRequestSpec): Promise<Result<BranchPull>> {
  const send = (title: string, draft: boolean) =>
    createPull(repository, {
      head: spec.branch,
      base: spec.base,
      title: oneLine(title, maxTitleLength),
      body: fitBody(spec.body),
      draft,
    });
  const pull = await send(spec.title, spec.draft);
  // GitHub cannot be asked beforehand whether a repository supports drafts.
  return hasTag(pull, 'no-drafts') ? send(draftPrefix + spec.title, false) : pull;
}

/** Cuts at the end, because a cut in the middle could remove a code fence and let quoted text mention people. */
export function fitBody(body: string): string {
  return body.length <= maxBodyLength ? body : clip(body, maxBodyLength - cutNote.length) + cutNote;
}

/**
 * Returns a warning for each request that fails. Reviewers are added one by one, as a bad name fails a whole
 * request.
 */
async function applyExtras(
  repository: Repository,
  pull: BranchPull,
  spec: PullRequestSpec,
): Promise<string[]> {
  const extras = [
    () => addLabels(repository, pull, spec.labels),
    ...spec.reviewers.map((reviewer) => () => requestReview(repository, pull, reviewer)),
  ];
  const warnings: string[] = [];
  for (const [index, apply] of extras.entries()) {
    const result = await apply();
    if (!failed(result)) continue;
    warnings.push(result.cause);
    if (isTransient(result) && index < extras.length - 1) {
      return [...warnings, `These reviewers were not asked: ${spec.reviewers.slice(index).join(', ')}.`];
    }
  }
  return warnings;
}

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

type BranchPull = z.infer<typeof pullShape>;

const pageSize = 100;
const maxPages = 10;
const maxLagRetries = 8;

/** Finds the pull request that already holds this branch's commits, whatever its base and state. */
export async function findPull(
  repository: Repository,
  branch: string,
): Promise<Result<BranchPull | undefined>> {
  const pulls = await listPulls(repository, branch);
  if (failed(pulls)) return pulls;
  const pull = pulls.find(({ state }) => state === 'open') ?? pulls[0];
  if (!pull || pull.state === 'open') return pull;

  // Branch names are reused. A closed pull request is about earlier work if the branch has commits that it
  // lacks.
  const { client, at } = repository;
  const comparison = await client.requestIfAny(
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

/** Lists the branch's pull requests, newest first. */
async function listPulls(repository: Repository, branch: string): Promise<Result<BranchPull[]>> {
  const { client, at, name, fork: source = repository } = repository;
  const query = { ...at, head: `${source.at.owner}:${branch}`, state: 'all', per_page: pageSize } as const;
  const pulls: BranchPull[] = [];
  for (let page = 1; page <= maxPages; page++) {
    const found = await client.request(`list the pull requests of ${name}`, z.array(pullShape), ({ rest }) =>
      rest.pulls.list({ ...query, page }),
    );
    if (failed(found)) return found;
    pulls.push(...found);
    if (found.length < pageSize) break;
  }
  // The filter names only an owner, and GitHub ignores a filter that it does not understand.
  return pulls.filter(({ head }) => head.ref === branch && head.repo?.id === source.id);
}

function headOf({ fork }: Repository, branch: string): string {
  return fork ? `${fork.at.owner}:${branch}` : branch;
}

async function createPull(
  repository: Repository,
  fields: { head: string; base: string; title: string; body: string; draft: boolean },
): Promise<Result<BranchPull>> {
  const { client, at, name } = repository;
  const goal = `open a pull request from ${fields.head} into ${fields.base} on ${name}`;
  const send = () =>
    client.request(goal, pullShape, ({ rest }) =>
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
async function requestReview(
  { client, at }: Repository,
  pull: BranchPull,
  reviewer: string,
): Promise<Result> {
  const [name = '', team] = reviewer.replace(/^@/, '').split('/');
  const asked = team ? pull.requested_teams.map((t) => t.slug) : pull.requested_reviewers.map((r) => r.login);
  if (asked.some((other) => isSameLabel(other, team ?? name))) return undefined;
  const who = team ? { team_reviewers: [team] } : { reviewers: [name] };
  return sendWithRetries(client, `ask ${reviewer} for a review`, ({ rest }) =>
    rest.pulls.requestReviewers({ ...at, pull_number: pull.number, ...who }),
  );
}

async function addLabels(
  { client, at }: Repository,
  pull: BranchPull,
  wanted: readonly string[],
): Promise<Result> {
  const labels = wanted.filter((label) => !pull.labels.some(({ name }) => isSameLabel(name, label)));
  if (labels.length === 0) return undefined;
  return sendWithRetries(client, `add the labels ${labels.join(', ')}`, ({ rest }) =>
    rest.issues.addLabels({ ...at, issue_number: pull.number, labels }),
  );
}
