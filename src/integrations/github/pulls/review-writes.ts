// Posting a review, and replying in a thread.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { ReviewSpec } from '../../../model/ports/pulls.ts';
import { blocks, code } from '../../../support/markdown.ts';
import { readMarker } from '../api/comments.ts';
import { withMarker } from '../api/marked-text.ts';
import type { User } from '../api/people.ts';
import type { Repository } from '../api/repository.ts';
import { carryOut } from '../api/writes.ts';
import { readLineComments, readReviews } from './reviews.ts';

type Comment = ReviewSpec['comments'][number];

const filesShape = z.array(z.object({ filename: z.string(), patch: z.string().nullish() }));
const pageSize = 100;
/** GitHub lists no more than 3,000 files. */
const maxPages = 30;

/** GitHub refuses a whole review for one comment outside the diff, and does not say which. */
export async function postReview(
  repository: Repository,
  number: number,
  review: ReviewSpec,
): Promise<Result> {
  const all = review.comments.filter(({ line }) => Number.isSafeInteger(line) && line > 0);
  const first = await send(repository, number, review, all);
  if (first?.kind !== 'refused' || all.length === 0) return first;
  const shown = await withinDiff(repository, number, all);
  if (failed(shown)) return shown;
  const second = shown.length < all.length ? await send(repository, number, review, shown) : first;
  // The diff may be of a later push than was reviewed.
  return second?.kind === 'refused' && shown.length > 0 ? send(repository, number, review, []) : second;
}

function send(
  repository: Repository,
  number: number,
  review: ReviewSpec,
  onLines: Comment[],
): Promise<Result> {
  const moved = review.comments
    .filter((comment) => !onLines.includes(comment))
    .map(({ file, line, text }) => `${code(`${file}:${line}`)}: ${text}`);
  const fields = {
    ...repository.at,
    pull_number: number,
    commit_id: review.commit,
    event: 'COMMENT' as const,
    body: withMarker(blocks(review.body, ...moved), review.marker),
    comments: onLines.map(({ file, line, text }) => ({
      path: file,
      line,
      side: 'RIGHT',
      body: withMarker(text, review.marker),
    })),
  };
  return carryOut(repository, number, `review #${number}`, async () => {
    const reviews = await readReviews(repository, number);
    const isPosted = failed(reviews) ? reviews : await hasMarker(repository, reviews, review.marker);
    if (failed(isPosted)) return isPosted;
    return isPosted ? [] : [({ rest }) => rest.pulls.createReview(fields)];
  });
}

async function withinDiff(
  { client, at }: Repository,
  number: number,
  comments: Comment[],
): Promise<Result<Comment[]>> {
  const shown = new Set<Comment>();
  for (let page = 1; page <= maxPages; page++) {
    const files = await client.ask(`read the diff of #${number}`, filesShape, ({ rest }) =>
      rest.pulls.listFiles({ ...at, pull_number: number, per_page: pageSize, page }),
    );
    if (failed(files)) return files;
    for (const comment of comments) {
      const patch = files.find(({ filename }) => filename === comment.file)?.patch;
      if (patch && showsLine(patch, comment.line)) shown.add(comment);
    }
    if (files.length < pageSize) break;
  }
  return comments.filter((comment) => shown.has(comment));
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
  marker: string,
  text: string,
): Promise<Result> {
  const id = Number(thread);
  const fields = { ...repository.at, pull_number: number, comment_id: id, body: withMarker(text, marker) };
  return carryOut(repository, number, `reply to a comment on #${number}`, async () => {
    const all = await readLineComments(repository, number);
    if (failed(all)) return all;
    if (!all.some((comment) => comment.id === id)) return [];
    const replies = all.filter((comment) => comment.in_reply_to_id === id);
    const isPosted = await hasMarker(repository, replies, marker);
    if (failed(isPosted)) return isPosted;
    return isPosted ? [] : [({ rest }) => rest.pulls.createReplyForReviewComment(fields)];
  });
}

async function hasMarker(
  repository: Repository,
  posts: readonly { body?: string | null; user?: User }[],
  marker: string,
): Promise<Result<boolean>> {
  for (const post of posts) {
    const marked = await readMarker(repository, post);
    if (failed(marked)) return marked;
    if (marked.marker === marker) return true;
  }
  return false;
}
