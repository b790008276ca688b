// What a rework has to answer. This goes to an agent, so no outsider's word may be in it.
import { failed, type Result } from '../../../model/failure.ts';
import { passedMarker, type Feedback, type Pull } from '../../../model/ports/pulls.ts';
import { blocks } from '../../../support/markdown.ts';
import { redact } from '../../../support/secrets.ts';
import { clipMiddle, compareText, plain } from '../../../support/text.ts';
import { readComments, readMarker } from '../api/comments.ts';
import type { User } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';
import { checkFeedback } from './check-feedback.ts';
import { idOfReview, readLineComments, readReviews, type LineComment, type Review } from './reviews.ts';

/** By a writer or by tflo. */
type Trusted<T> = T & { by: string; text: string; isTflos: boolean; isPassed: boolean };
type Dated = [at: string, feedback: Feedback];

const maxTextLength = 12_000;
const maxThreadLength = 6000;
const maxHunkLines = 12;
const maxHunkLength = 2000;

const tidy = (text: string, maxLength: number) => clipMiddle(redact(plain(text)).trimEnd(), maxLength);

export async function readFeedback(repository: Repository, pull: Pull): Promise<Result<Feedback[]>> {
  // Comments are read before their reviews, so that every one of a pending review is known as such.
  const allOnLines = await readLineComments(repository, pull.number);
  if (failed(allOnLines)) return allOnLines;
  const allReviews = await readReviews(repository, pull.number);
  if (failed(allReviews)) return allReviews;
  const pending = new Set<unknown>(allReviews.filter(({ state }) => state === 'PENDING').map(({ id }) => id));
  const submitted = allOnLines.filter((comment) => !pending.has(comment.pull_request_review_id));
  const reviews = await trustedOf(repository, allReviews);
  if (failed(reviews)) return reviews;
  const onLines = await trustedOf(repository, submitted);
  if (failed(onLines)) return onLines;
  const comments = await trustedOf(repository, await readComments(repository, pull.number));
  if (failed(comments)) return comments;
  const checks = await checkFeedback(repository, pull.head);
  if (failed(checks)) return checks;
  const said = [
    ...reviews.flatMap(ofReview),
    ...onLines.flatMap(ofLineComment),
    ...comments.flatMap(({ id, by, text, isTflos, created_at: at }): Dated[] =>
      isTflos || !text ? [] : [[at, { id: `comment-${id}`, kind: 'comment', by, text }]],
    ),
  ];
  return [...said.sort(([a], [b]) => compareText(a, b)).map(([, each]) => each), ...checks];
}

async function trustedOf<T extends { body?: string | null; user?: User }>(
  repository: Repository,
  all: Result<T[]>,
): Promise<Result<Trusted<T>[]>> {
  if (failed(all)) return all;
  const trusted: Trusted<T>[] = [];
  for (const each of all) {
    const marked = await readMarker(repository, each);
    if (failed(marked)) return marked;
    const isTflos = marked.marker !== undefined;
    const counts = isTflos || (await repository.people.isWriter(each.user));
    if (failed(counts)) return counts;
    const isPassed = marked.marker?.startsWith(passedMarker) === true;
    if (counts && each.user)
      trusted.push({
        ...each,
        by: each.user.login,
        text: tidy(marked.text, maxTextLength),
        isTflos,
        isPassed,
      });
  }
  return trusted;
}

/** A request for changes is there even without words, so that it can be known as answered. */
function ofReview(review: Trusted<Review>): Dated[] {
  const { state, by, text, submitted_at: at } = review;
  if (state !== 'CHANGES_REQUESTED' && (state !== 'COMMENTED' || !text || review.isPassed)) return [];
  const words = text || 'Changes were requested, with no summary.';
  return [[at ?? '', { id: idOfReview(review), kind: 'review', by, text: words }]];
}

const threadOf = (comment: LineComment) => String(comment.in_reply_to_id ?? comment.id);

/** Where tflo begins a thread, it is reviewing. Anywhere else, it is replying. */
function ofLineComment(comment: Trusted<LineComment>, index: number, all: Trusted<LineComment>[]): Dated[] {
  const { id, by, text, isTflos, path: file } = comment;
  if (!text || comment.isPassed || (isTflos && comment.in_reply_to_id)) return [];
  const thread = threadOf(comment);
  const before = all.slice(0, index).filter((other) => threadOf(other) === thread);
  const words = before.map((other) => `${other.isTflos ? 'tflo' : other.by} wrote: ${other.text}`);
  const hunk = (comment.diff_hunk ?? '').split('\n').slice(-maxHunkLines).join('\n');
  const context = blocks(tidy(hunk, maxHunkLength), tidy(blocks(...words), maxThreadLength));
  // A push that changes the line leaves it with only the number that it had.
  const line = comment.line ?? comment.original_line;
  const feedback: Feedback = { id: `line-${id}`, kind: 'line', by, text, file, context, thread };
  return [[comment.created_at, line ? { ...feedback, line } : feedback]];
}
