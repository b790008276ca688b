// Reads and posts reviews, their comments on lines, and replies.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { ReviewSpec, SubmittedReview } from '../../../model/ports/pulls.ts';
import { blocks, code } from '../../../support/markdown.ts';
import { compareText } from '../../../support/text.ts';
import { arrayOf } from '../api/client.ts';
import { findByCommentKey, withCommentKey } from '../api/comments.ts';
import { userShape } from '../api/people.ts';
import { listSubresource, type Repository } from '../api/repository.ts';
import { applyWrites } from '../api/writes.ts';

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
const [reviewPages, lineCommentPages] = [arrayOf(reviewShape), arrayOf(lineCommentShape)];

export type Review = z.infer<typeof reviewShape>;
export type LineComment = z.infer<typeof lineCommentShape>;

/** The id has a prefix, because GitHub numbers reviews, comments and checks separately. */
export const idOfReview = ({ id }: Review) => `review-${id}`;

/** Returns the reviews in the order of submission, including a pending one by the token's owner. */
export async function readReviews(repository: Repository, number: number): Promise<Result<Review[]>> {
  const found = await listSubresource(repository, 'pulls', number, 'reviews', reviewPages);
  if (failed(found)) return found;
  return found.sort((a, b) => compareText(a.submitted_at ?? '', b.submitted_at ?? ''));
}

/** Returns all line comments, including outsiders', oldest first. */
export function readLineComments(repository: Repository, number: number): Promise<Result<LineComment[]>> {
  const goal = `read the comments on the lines of #${number}`;
  const options = { goal, sort: 'created', direction: 'asc' };
  return listSubresource(repository, 'pulls', number, 'comments', lineCommentPages, options);
}

/** Returns each reviewer's latest approval or request for changes. */
export async function readLatestReviews(
  repository: Repository,
  number: number,
): Promise<Result<SubmittedReview[]>> {
  const all = await readReviews(repository, number);
  if (failed(all)) return all;
  const decisive = all.filter(({ state }) => ['APPROVED', 'CHANGES_REQUESTED', 'DISMISSED'].includes(state));
  const latest = new Map(decisive.map((review) => [review.user?.login.toLowerCase(), review]));
  const submitted: SubmittedReview[] = [];
  for (const review of latest.values()) {
    const { user, state, commit_id: commit } = review;
    if (!user || state === 'DISMISSED') continue;
    const isByCollaborator = await repository.people.isCollaborator(user);
    if (failed(isByCollaborator)) return isByCollaborator;
    const approves = state === 'APPROVED';
    submitted.push({
      id: idOfReview(review),
      by: user.login,
      isByCollaborator,
      approves,
      ...(review.submitted_at && { at: review.submitted_at }),
      ...(commit && { commit }),
    });
  }
  return submitted;
}

type NewLineComment = ReviewSpec['comments'][number];

const filesShape = z.array(z.object({ filename: z.string(), patch: z.string().nullish() }));
const pageSize = 100;
/** GitHub lists no more than 3,000 files. */
const maxPages = 30;

/** GitHub refuses a whole review if any comment is outside the diff, so this retries with fewer comments. */
export async function postReview(
  repository: Repository,
  number: number,
  review: ReviewSpec,
): Promise<Result> {
  const all = review.comments.filter(({ line }) => Number.isSafeInteger(line) && line > 0);
  const firstFailure = await sendReview(repository, number, review, all);
  if (firstFailure?.kind !== 'refused' || all.length === 0) return firstFailure;
  const withinDiff = await keepWithinDiff(repository, number, all);
  if (failed(withinDiff)) return withinDiff;
  const secondFailure =
    withinDiff.length < all.length ? await sendReview(repository, number, review, withinDiff) : firstFailure;
  // The diff may be from a later push than the reviewed one, so the last attempt has no line comments.
  return secondFailure?.kind === 'refused' && withinDiff.length > 0
    ? sendReview(repository, number, review, [])
    : secondFailure;
}

function sendReview(
  repository: Repository,
  number: number,
  review: ReviewSpec,
  lineComments: NewLineComment[],
) {
  const movedToBody = review.comments
    .filter((comment) => !lineComments.includes(comment))
    .map(({ file, line, text }) => `${code(`${file}:${line}`)}: ${text}`);
  const fields = {
    ...repository.ownerAndRepo,
    pull_number: number,
    commit_id: review.commit,
    event: 'COMMENT' as const,
    body: withCommentKey(blocks(review.body, ...movedToBody), review.marker),
    comments: lineComments.map(({ file, line, text }) => ({
      path: file,
      line,
      side: 'RIGHT',
      body: withCommentKey(text, review.marker),
    })),
  };
  return applyWrites(repository, number, `review #${number}`, async () => {
    const posted = await findByCommentKey(repository, await readReviews(repository, number), review.marker);
    if (failed(posted)) return posted;
    return posted ? [] : [({ rest }) => rest.pulls.createReview(fields)];
  });
}

async function keepWithinDiff(
  { client, ownerAndRepo }: Repository,
  number: number,
  comments: NewLineComment[],
) {
  const withinDiff = new Set<NewLineComment>();
  for (let page = 1; page <= maxPages; page++) {
    const files = await client.request(`read the diff of #${number}`, filesShape, ({ rest }) =>
      rest.pulls.listFiles({ ...ownerAndRepo, pull_number: number, per_page: pageSize, page }),
    );
    if (failed(files)) return files;
    for (const comment of comments) {
      const patch = files.find(({ filename }) => filename === comment.file)?.patch;
      if (patch && showsLine(patch, comment.line)) withinDiff.add(comment);
    }
    if (files.length < pageSize) break;
  }
  return comments.filter((comment) => withinDiff.has(comment));
}

function showsLine(patch: string, line: number): boolean {
  return [...patch.matchAll(/(?:^|\n)@@ -[\d,]+ \+(\d+)(?:,(\d+))? @@/g)].some(
    ([, start, count = '1']) => line >= Number(start) && line < Number(start) + Number(count),
  );
}

export function postReply(
  repository: Repository,
  number: number,
  thread: string,
  commentKey: string,
  text: string,
): Promise<Result> {
  const id = Number(thread);
  const fields = {
    ...repository.ownerAndRepo,
    pull_number: number,
    comment_id: id,
    body: withCommentKey(text, commentKey),
  };
  return applyWrites(repository, number, `reply to a comment on #${number}`, async () => {
    const all = await readLineComments(repository, number);
    if (failed(all)) return all;
    if (!all.some((comment) => comment.id === id)) return [];
    const replies = all.filter((comment) => comment.in_reply_to_id === id);
    const posted = await findByCommentKey(repository, replies, commentKey);
    if (failed(posted)) return posted;
    return posted ? [] : [({ rest }) => rest.pulls.createReplyForReviewComment(fields)];
  });
}
