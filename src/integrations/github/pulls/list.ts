// Lists, reads and edits pull requests, and reads whether GitHub allows one to merge.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { MergeState, Pull, Pulls } from '../../../model/ports/pulls.ts';
import { oneLine } from '../../../support/text.ts';
import { arrayOf } from '../api/client.ts';
import { missingIssue } from '../api/failures.ts';
import { userShape } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';
import { applyWrites } from '../api/writes.ts';
import { textRules } from '../text-rules.ts';
import { findPull, fitBody } from './open.ts';

const summaryShape = z.object({
  number: z.number(),
  html_url: z.string(),
  title: z.string(),
  body: z.string().nullish(),
  user: userShape,
  state: z.string(),
  draft: z.boolean().optional(),
  merged_at: z.string().nullish(),
  merge_commit_sha: z.string().nullish(),
  head: z.object({ ref: z.string(), sha: z.string(), repo: z.object({ id: z.number() }).nullish() }),
  base: z.object({ ref: z.string() }),
  labels: z.array(z.object({ name: z.string() })),
  updated_at: z.string(),
});
const pullPages = arrayOf(summaryShape);
/** `mergeable` is null until GitHub has worked it out. */
const fullPullShape = summaryShape.extend({
  node_id: z.string(),
  mergeable: z.boolean().nullish(),
  mergeable_state: z.string().nullish(),
});

export type FullPull = z.infer<typeof fullPullShape>;

export async function listOpenPulls(repository: Repository): Promise<Result<Pull[]>> {
  const { list, name } = repository;
  // Oldest first, so that a new one changes only the last page.
  const query = { state: 'open', sort: 'created', direction: 'asc' };
  const found = await list(`list the pull requests of ${name}`, pullPages, 'pulls', query);
  if (failed(found)) return found;
  // A pull request that is reopened between two requests makes another appear on both pages.
  return [...new Map(found.map((each) => [each.number, toPull(repository, each)])).values()];
}

export async function readFullPull(
  { getIfAny, name }: Repository,
  number: number,
): Promise<Result<FullPull>> {
  const found = await getIfAny(`read pull request #${number}`, fullPullShape, `pulls/${number}`);
  return found ?? missingIssue(name, number);
}

export async function getPull(repository: Repository, number: number): Promise<Result<Pull>> {
  const found = await readFullPull(repository, number);
  return failed(found) ? found : toPull(repository, found);
}

export function toPull({ id }: Pick<Repository, 'id'>, pull: z.infer<typeof summaryShape>): Pull {
  const state = pull.merged_at ? 'merged' : pull.state === 'open' ? 'open' : 'closed';
  return {
    number: pull.number,
    url: pull.html_url,
    title: pull.title,
    body: pull.body ?? '',
    state,
    isDraft: pull.draft ?? false,
    isFork: pull.head.repo?.id !== id,
    branch: pull.head.ref,
    head: pull.head.sha,
    base: pull.base.ref,
    labels: pull.labels.map(({ name }) => name),
    ...(pull.user && { author: pull.user.login }),
    updatedAt: pull.updated_at,
    // Before the merge, this field names a test merge that is on no branch.
    ...(state === 'merged' && pull.merge_commit_sha && { mergeCommit: pull.merge_commit_sha }),
  };
}

/** Returns the number of the branch's pull request, if that was merged or closed. */
export async function findEndedPull(
  repository: Repository,
  branch: string,
): Promise<Result<number | undefined>> {
  const pull = await findPull(repository, branch);
  return failed(pull) ? pull : pull && pull.state !== 'open' ? pull.number : undefined;
}

export function retarget(repository: Repository, number: number, base: string): Promise<Result> {
  return applyWrites(repository, number, `point #${number} at ${base}`, async () => {
    const pull = await readFullPull(repository, number);
    if (failed(pull)) return pull;
    if (pull.base.ref === base) return [];
    return [({ rest }) => rest.pulls.update({ ...repository.ownerAndRepo, pull_number: number, base })];
  });
}

export function editPullRequest(
  repository: Repository,
  number: number,
  change: Parameters<Pulls['edit']>[1],
): Promise<Result> {
  // GitHub may store the text slightly differently, which must not cause a second write.
  let isWritten = false;
  return applyWrites(repository, number, `update the description of #${number}`, async () => {
    if (isWritten) return [];
    const pull = await getPull(repository, number);
    if (failed(pull)) return pull;
    const wanted = change(pull);
    if (wanted.title === pull.title && wanted.body === pull.body) return [];
    const fields = { title: oneLine(wanted.title, textRules.maxTitleLength), body: fitBody(wanted.body) };
    // `isEcho` skips the secret scan. tflo's text was scanned when it was composed, and the rest is public.
    const request = { isEcho: true };
    return [
      async ({ rest }) => {
        const reply = await rest.pulls.update({
          ...repository.ownerAndRepo,
          pull_number: number,
          ...fields,
          request,
        });
        isWritten = true;
        return reply;
      },
    ];
  });
}

/** GitHub computes the merge state only after it is first asked for, so this may ask twice. */
export async function readWithMergeState(repository: Repository, number: number): Promise<Result<FullPull>> {
  const pull = await readFullPull(repository, number);
  if (failed(pull) || pull.state !== 'open' || pull.mergeable_state !== 'unknown') return pull;
  await repository.client.backOff(0);
  return readFullPull(repository, number);
}

export function toMergeState({ mergeable_state: state }: FullPull, seesAllChecks = true): MergeState {
  const blocked = (why: string): MergeState => ({ kind: 'blocked', why: `GitHub reports ${why}.` });
  // `unstable` means that some check which the branch does not require has not passed.
  if (state === 'unstable' && !seesAllChecks)
    return blocked('a check that has not passed, which the token may not read');
  if (state === 'clean' || state === 'has_hooks' || state === 'unstable') return { kind: 'allowed' };
  if (state === 'behind' || state === 'unknown') return { kind: state };
  if (state === 'dirty') return { kind: 'conflicting' };
  return blocked(
    state === 'blocked'
      ? "it as blocked by the base branch's rules, such as required approvals or checks"
      : `its merge state as "${oneLine(state ?? '', 40)}", which tflo does not take as permission to merge`,
  );
}
