// Collects the reviews, comments and failed checks for a rework. An agent reads them, so no outsider's text is kept.
import { failed, type Result } from '../../../model/failure.ts';
import { passedReviewKeyPrefix, type Feedback, type Pull } from '../../../model/ports/pulls.ts';
import { blocks } from '../../../support/markdown.ts';
import { isOnlyPraise } from '../../../support/praise.ts';
import { redact } from '../../../support/secrets.ts';
import { clipMiddle, compareText, plain } from '../../../support/text.ts';
import { keepTrusted, readTrustedComments, type IssueComment, type Trusted } from '../api/comments.ts';
import { readEvents } from '../api/labels.ts';
import type { Repository } from '../api/repository.ts';
import { readCheckFeedback } from './check-feedback.ts';
import { idOfReview, readLineComments, readReviews, type LineComment, type Review } from './reviews.ts';

type DatedFeedback = Feedback & { at: string };

const maxThreadLength = 6000;
const maxHunkLines = 12;
const maxHunkLength = 2000;

const redactAndClip = (text: string, maxLength: number) =>
  clipMiddle(redact(plain(text)).trimEnd(), maxLength);
const withSafeText = <T>(post: Trusted<T>) => ({ ...post, text: redact(plain(post.text)).trimEnd() });
const isTfloPassingReview = ({ commentKey }: { commentKey?: string }) =>
  commentKey?.startsWith(passedReviewKeyPrefix) === true;

export async function readFeedback(repository: Repository, pull: Pull): Promise<Result<Feedback[]>> {
  // Comments are read before reviews, so that every comment of a pending review is recognised as pending.
  const allLineComments = await readLineComments(repository, pull.number);
  if (failed(allLineComments)) return allLineComments;
  const allReviews = await readReviews(repository, pull.number);
  if (failed(allReviews)) return allReviews;
  const pendingReviewIds = new Set<unknown>(
    allReviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id),
  );
  const submittedAt = new Map<unknown, Review['submitted_at']>(
    allReviews.map((each) => [each.id, each.submitted_at]),
  );
  // Nobody can read a line comment until its review is submitted.
  const submitted = allLineComments
    .filter((comment) => !pendingReviewIds.has(comment.pull_request_review_id))
    .map((each) => ({
      ...each,
      created_at: submittedAt.get(each.pull_request_review_id) ?? each.created_at,
    }));
  const reviews = await keepTrusted(repository, await withDismissedApprovals(repository, pull, allReviews));
  if (failed(reviews)) return reviews;
  const lineComments = await keepTrusted(repository, submitted);
  if (failed(lineComments)) return lineComments;
  const comments = await readTrustedComments(repository, pull.number);
  if (failed(comments)) return comments;
  const checks = await readCheckFeedback(repository, pull.head);
  if (failed(checks)) return checks;
  const dated = [
    ...reviews.map(withSafeText).flatMap(fromReview),
    ...lineComments.map(withSafeText).flatMap(fromLineComment),
    ...comments.map(withSafeText).flatMap(fromComment),
  ];
  return [...dated.sort((a, b) => compareText(a.at, b.at)), ...checks];
}

/** GitHub can dismiss an approval because of a push. That does not withdraw what the reviewer asked for in it. */
async function withDismissedApprovals(
  repository: Repository,
  pull: Pull,
  reviews: Review[],
): Promise<Result<Review[]>> {
  if (!reviews.some(({ state, body }) => state === 'DISMISSED' && body)) return reviews;
  const events = await readEvents(repository, pull.number);
  if (failed(events)) return events;
  const approvalIds = events.flatMap(({ dismissed_review: review }) =>
    review?.state.toLowerCase() === 'approved' ? review.review_id : [],
  );
  return reviews.map((review) =>
    approvalIds.includes(review.id) ? { ...review, state: 'APPROVED' } : review,
  );
}

function fromComment({ id, by, text, commentKey, created_at: at }: Trusted<IssueComment>): DatedFeedback[] {
  return commentKey || isOnlyPraise(text) ? [] : [{ id: `comment-${id}`, kind: 'comment', by, text, at }];
}

/** A request for changes is included even without text, so that it can be recorded as handled. */
function fromReview(review: Trusted<Review>): DatedFeedback[] {
  const { state, by, text, submitted_at: at } = review;
  const hasRemark =
    ['COMMENTED', 'APPROVED'].includes(state) && !isOnlyPraise(text) && !isTfloPassingReview(review);
  if (state !== 'CHANGES_REQUESTED' && !hasRemark) return [];
  return [{ id: idOfReview(review), kind: 'review', by, text, at: at ?? '' }];
}

const threadOf = (comment: LineComment) => String(comment.in_reply_to_id ?? comment.id);

/** tflo's comment is feedback if it starts a thread, as part of a review. Its replies are not. */
function fromLineComment(
  comment: Trusted<LineComment>,
  index: number,
  all: Trusted<LineComment>[],
): DatedFeedback[] {
  const { id, by, text, commentKey, path: file, created_at: at } = comment;
  if (isOnlyPraise(text) || isTfloPassingReview(comment) || (commentKey && comment.in_reply_to_id)) return [];
  const thread = threadOf(comment);
  const earlierInThread = all.slice(0, index).filter((other) => threadOf(other) === thread);
  const texts = earlierInThread.map(
    (other) => `${other.commentKey ? 'tflo' : other.by} wrote: ${other.text}`,
  );
  const hunk = (comment.diff_hunk ?? '').split('\n').slice(-maxHunkLines).join('\n');
  const context = blocks(
    redactAndClip(hunk, maxHunkLength),
    redactAndClip(blocks(...texts), maxThreadLength),
  );
  // After a push changes the line, the comment keeps only its original line number.
  const line = comment.line ?? comment.original_line;
  const feedback: DatedFeedback = { id: `line-${id}`, kind: 'line', by, text, at, file, context, thread };
  return [line ? { ...feedback, line } : feedback];
}
