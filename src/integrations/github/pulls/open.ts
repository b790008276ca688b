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
  const pull = (await findPull(repository, spec.branch)) ?? (await createWithFallback(repository, spec));
  if (failed(pull)) return pull;
  const pullRequest = toPullRequest(pull);
  if (pull.state !== 'open') {
    const endState = pull.merged_at ? 'merged' : 'closed';
    return { pullRequest, warnings: [`Pull request #${pull.number} has already been ${endState}.`] };
  }
  const warnings = await addLabelsAndReviewers(repository, pull, spec);
  if (spec.draft && !pull.draft && pull.title.startsWith(draftPrefix)) {
    warnings.unshift(
      `${repository.name} cannot have draft pull requests, so this is an ordinary one whose title says it is a draft.`,
    );
  }
  return { pullRequest, warnings };
}

export const toPullRequest = ({ html_url: url, number, draft }: BranchPull) => ({ url, number, draft });

async function createWithFallback(
  repository: Repository,
  spec: PullRequestSpec,
): Promise<Result<BranchPull>> {
  const pull = await createPull(repository, spec);
  // GitHub cannot be asked beforehand whether a repository supports drafts.
  if (!hasTag(pull, 'no-drafts')) return pull;
  return createPull(repository, { ...spec, title: draftPrefix + spec.title, draft: false });
}

/** Cuts at the end, because a cut in the middle could remove a code fence and let quoted text mention people. */
export function fitBody(body: string): string {
  return body.length <= maxBodyLength ? body : clip(body, maxBodyLength - cutNote.length) + cutNote;
}

/** Returns a warning for each failure. Reviewers are added one by one, as a bad name fails a whole request. */
async function addLabelsAndReviewers(repository: Repository, pull: BranchPull, spec: PullRequestSpec) {
  const additions = [
    () => addLabels(repository, pull, spec.labels),
    ...spec.reviewers.map((reviewer) => () => requestReview(repository, pull, reviewer)),
  ];
  const warnings: string[] = [];
  for (const [index, apply] of additions.entries()) {
    const result = await apply();
    if (!failed(result)) continue;
    warnings.push(result.cause);
    if (isTransient(result) && index < additions.length - 1) {
      return [...warnings, `These reviewers were not asked: ${spec.reviewers.slice(index).join(', ')}.`];
    }
  }
  return warnings;
}

const pullShape = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  state: z.string(),
  draft: z.boolean().default(false),
  merged_at: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() }),
  labels: z.array(z.object({ name: z.string() })).catch([]),
  requested_reviewers: z.array(z.object({ login: z.string() })).catch([]),
  requested_teams: z.array(z.object({ slug: z.string() })).catch([]),
});

type BranchPull = z.infer<typeof pullShape>;

const pageSize = 100;
const maxPages = 10;
const maxUnseenPushRetries = 8;

/** Finds the pull request that already holds this branch's commits, whatever its base and state. */
export async function findPull(
  repository: Repository,
  branch: string,
): Promise<Result<BranchPull | undefined>> {
  const pulls = await listPulls(repository, branch);
  if (failed(pulls)) return pulls;
  const pull = pulls.find(({ state }) => state === 'open') ?? pulls[0];
  if (!pull || pull.state === 'open') return pull;

  // Branch names are reused. A closed pull request that lacks some of the branch's commits is earlier work.
  const { client, ownerAndRepo } = repository;
  const goal = `compare ${branch} with pull request #${pull.number}`;
  const basehead = `${pull.head.sha}...${qualifiedBranch(repository, branch)}`;
  const comparison = await client.requestIfAny(goal, z.object({ ahead_by: z.number() }), ({ rest }) =>
    rest.repos.compareCommitsWithBasehead({ ...ownerAndRepo, basehead, per_page: 1 }),
  );
  if (failed(comparison)) return comparison;
  return comparison && comparison.ahead_by > 0 ? undefined : pull;
}

/** Lists the branch's pull requests, newest first. */
async function listPulls(repository: Repository, branch: string): Promise<Result<BranchPull[]>> {
  const { client, ownerAndRepo, name, fork: headRepository = repository } = repository;
  const query = {
    ...ownerAndRepo,
    head: `${headRepository.ownerAndRepo.owner}:${branch}`,
    state: 'all',
    per_page: pageSize,
  } as const;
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
  return pulls.filter(({ head }) => head.ref === branch && head.repo?.id === headRepository.id);
}

function qualifiedBranch({ fork }: Repository, branch: string): string {
  return fork ? `${fork.ownerAndRepo.owner}:${branch}` : branch;
}

async function createPull(repository: Repository, spec: PullRequestSpec): Promise<Result<BranchPull>> {
  const { client, ownerAndRepo, name } = repository;
  const { branch, base, draft } = spec;
  const goal = `open a pull request from ${branch} into ${base} on ${name}`;
  const text = { title: oneLine(spec.title, maxTitleLength), body: fitBody(spec.body) };
  const fields = { ...ownerAndRepo, head: qualifiedBranch(repository, branch), base, ...text, draft };
  const send = () => client.request(goal, pullShape, ({ rest }) => rest.pulls.create(fields));
  let created = await send();
  for (let retry = 0; retry < maxUnseenPushRetries && hasTag(created, 'unseen-push'); retry++) {
    await client.backOff(Math.min(retry, 1));
    created = await send();
  }
  if (!failed(created) || (created.kind !== 'network' && created.kind !== 'refused')) return created;
  // Only the reply may have been lost, or another process may have got there first.
  const found = await findPull(repository, branch);
  if (!hasTag(created, 'pull-exists')) return failed(found) ? created : (found ?? created);
  // The list of pull requests can lag behind a creation.
  return found ?? failure('network', created.cause, 'GitHub does not list it yet. Try again in a minute.');
}

/** `reviewer` is a login, or `org/team`. */
async function requestReview({ client, ownerAndRepo }: Repository, pull: BranchPull, reviewer: string) {
  const [name = '', team] = reviewer.replace(/^@/, '').split('/');
  const asked = team ? pull.requested_teams.map((t) => t.slug) : pull.requested_reviewers.map((r) => r.login);
  if (asked.some((other) => isSameLabel(other, team ?? name))) return undefined;
  const who = team ? { team_reviewers: [team] } : { reviewers: [name] };
  return sendWithRetries(client, `ask ${reviewer} for a review`, ({ rest }) =>
    rest.pulls.requestReviewers({ ...ownerAndRepo, pull_number: pull.number, ...who }),
  );
}

async function addLabels({ client, ownerAndRepo }: Repository, pull: BranchPull, wanted: readonly string[]) {
  const labels = wanted.filter((label) => !pull.labels.some(({ name }) => isSameLabel(name, label)));
  if (labels.length === 0) return undefined;
  return sendWithRetries(client, `add the labels ${labels.join(', ')}`, ({ rest }) =>
    rest.issues.addLabels({ ...ownerAndRepo, issue_number: pull.number, labels }),
  );
}
