// Collects what a rework must respond to. It goes to an agent, so it must hold no outsider's text.
import { failed, type Result } from '../../../model/failure.ts';
import { passedMarker, type Feedback, type Pull } from '../../../model/ports/pulls.ts';
import { blocks } from '../../../support/markdown.ts';
import { redact } from '../../../support/secrets.ts';
import { clipMiddle, compareText, plain } from '../../../support/text.ts';
import { keepTrusted, readTrustedComments, type IssueComment, type Trusted } from '../api/comments.ts';
import type { Repository } from '../api/repository.ts';
import { readCheckFeedback } from './check-feedback.ts';
import { idOfReview, readLineComments, readReviews, type LineComment, type Review } from './reviews.ts';

type Dated = [at: string, feedback: Feedback];

const maxTextLength = 12_000;
const maxThreadLength = 6000;
const maxHunkLines = 12;
const maxHunkLength = 2000;

const tidy = (text: string, maxLength: number) => clipMiddle(redact(plain(text)).trimEnd(), maxLength);
const withTidyText = <T>(post: Trusted<T>) => ({ ...post, text: tidy(post.text, maxTextLength) });
const isPassedReview = ({ marker }: { marker?: string }) => marker?.startsWith(passedMarker) === true;

export async function readFeedback(repository: Repository, pull: Pull): Promise<Result<Feedback[]>> {
  // Comments are read before reviews, so that every comment of a pending review is recognised as pending.
  const allOnLines = await readLineComments(repository, pull.number);
  if (failed(allOnLines)) return allOnLines;
  const allReviews = await readReviews(repository, pull.number);
  if (failed(allReviews)) return allReviews;
  const pending = new Set<unknown>(allReviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const submitted = allOnLines.filter((comment) => !pending.has(comment.pull_request_review_id));
  const reviews = await keepTrusted(repository, allReviews);
  if (failed(reviews)) return reviews;
  const onLines = await keepTrusted(repository, submitted);
  if (failed(onLines)) return onLines;
  const comments = await readTrustedComments(repository, pull.number);
  if (failed(comments)) return comments;
  const checks = await readCheckFeedback(repository, pull.head);
  if (failed(checks)) return checks;
  const dated = [
    ...reviews.map(withTidyText).flatMap(fromReview),
    ...onLines.map(withTidyText).flatMap(fromLineComment),
    ...comments.map(withTidyText).flatMap(fromComment),
  ];
  return [...dated.sort(([a], [b]) => compareText(a, b)).map(([, each]) => each), ...checks];
}

function fromComment({ id, by, text, marker, created_at: at }: Trusted<IssueComment>): Dated[] {
  return marker || !text ? [] : [[at, { id: `comment-${id}`, kind: 'comment', by, text }]];
}

/** A request for changes is included even without text, so that it can be recorded as handled. */
function fromReview(review: Trusted<Review>): Dated[] {
  const { state, by, text, submitted_at: at } = review;
  if (state !== 'CHANGES_REQUESTED' && (state !== 'COMMENTED' || !text || isPassedReview(review))) return [];
  const texts = text || 'Changes were requested, with no summary.';
  return [[at ?? '', { id: idOfReview(review), kind: 'review', by, text: texts }]];
}

const threadOf = (comment: LineComment) => String(comment.in_reply_to_id ?? comment.id);

/** tflo's comment is feedback if it starts a thread, as part of a review. Its replies are not. */
function fromLineComment(comment: Trusted<LineComment>, index: number, all: Trusted<LineComment>[]): Dated[] {
  const { id, by, text, marker, path: file } = comment;
  if (!text || isPassedReview(comment) || (marker && comment.in_reply_to_id)) return [];
  const thread = threadOf(comment);
  const before = all.slice(0, index).filter((other) => threadOf(other) === thread);
  const texts = before.map((other) => `${other.marker ? 'tflo' : other.by} wrote: ${other.text}`);
  const hunk = (comment.diff_hunk ?? '').split('\n').slice(-maxHunkLines).join('\n');
  const context = blocks(tidy(hunk, maxHunkLength), tidy(blocks(...texts), maxThreadLength));
  // After a push changes the line, the comment keeps only its original line number.
  const line = comment.line ?? comment.original_line;
  const feedback: Feedback = { id: `line-${id}`, kind: 'line', by, text, file, context, thread };
  return [[comment.created_at, line ? { ...feedback, line } : feedback]];
}
