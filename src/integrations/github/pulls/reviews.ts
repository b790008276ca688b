// Reading reviews, and their comments on lines.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { SubmittedReview } from '../../../model/ports/pulls.ts';
import { compareText } from '../../../support/text.ts';
import { arrayOf } from '../api/client.ts';
import { missingIssue } from '../api/failures.ts';
import { userShape } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';

const reviewShape = z.object({
  id: z.number(),
  user: userShape,
  body: z.string().nullish(),
  state: z.string(),
  commit_id: z.string().nullish(),
  submitted_at: z.string().nullish(),
});
const lineCommentShape = z.object({
  id: z.number(),
  user: userShape,
  body: z.string().nullish(),
  pull_request_review_id: z.number().nullish(),
  in_reply_to_id: z.number().nullish(),
  path: z.string(),
  line: z.number().nullish(),
  original_line: z.number().nullish(),
  diff_hunk: z.string().nullish(),
  created_at: z.string(),
});
const [reviews, lineComments] = [arrayOf(reviewShape), arrayOf(lineCommentShape)];

export type Review = z.infer<typeof reviewShape>;
export type LineComment = z.infer<typeof lineCommentShape>;

/** GitHub numbers reviews, comments and checks each by themselves. */
export const idOfReview = ({ id }: Review) => `review-${id}`;

/** In the order in which they were submitted. The token's own pending one is among them. */
export async function readReviews(
  { client, at, name }: Repository,
  number: number,
): Promise<Result<Review[]>> {
  const found = await client.listIfAny(
    `read the reviews of #${number}`,
    reviews,
    'GET /repos/{owner}/{repo}/pulls/{pull_number}/reviews',
    { ...at, pull_number: number },
  );
  if (found === undefined) return missingIssue(name, number);
  return failed(found)
    ? found
    : found.sort((a, b) => compareText(a.submitted_at ?? '', b.submitted_at ?? ''));
}

/** Everybody's, outsiders' too. Oldest first. */
export async function readLineComments(
  { client, at, name }: Repository,
  number: number,
): Promise<Result<LineComment[]>> {
  const found = await client.listIfAny(
    `read the comments on the lines of #${number}`,
    lineComments,
    'GET /repos/{owner}/{repo}/pulls/{pull_number}/comments',
    { ...at, pull_number: number, sort: 'created', direction: 'asc' },
  );
  return found ?? missingIssue(name, number);
}

export async function readVerdicts(
  repository: Repository,
  number: number,
): Promise<Result<SubmittedReview[]>> {
  const all = await readReviews(repository, number);
  if (failed(all)) return all;
  const decisive = all.filter(({ state }) => ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'].includes(state));
  const latest = new Map(decisive.map((review) => [review.user?.login.toLowerCase(), review]));
  const verdicts: SubmittedReview[] = [];
  for (const review of latest.values()) {
    const { user, state, commit_id: commit } = review;
    if (!user || state === 'DISMISSED') continue;
    const isByWriter = await repository.people.isWriter(user);
    if (failed(isByWriter)) return isByWriter;
    const approves = state === 'APPROVED';
    verdicts.push({
      id: idOfReview(review),
      by: user.login,
      isByWriter,
      approves,
      ...(review.submitted_at && { at: review.submitted_at }),
      ...(commit && { commit }),
    });
  }
  return verdicts;
}
