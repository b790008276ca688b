// Reads and writes the comments of an issue or a pull request.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { arrayOf } from './client.ts';
import { splitMarker, withMarker } from './marked-text.ts';
import { userShape, type User } from './people.ts';
import { listUnder, type Repository } from './repository.ts';
import { applyPlan, type Plan } from './writes.ts';

const commentShape = z.object({
  id: z.number(),
  body: z.string().nullish(),
  user: userShape,
  created_at: z.string(),
  updated_at: z.string(),
});

const comments = arrayOf(commentShape);

export type IssueComment = z.infer<typeof commentShape> & Marked;

/** A comment, a review or an issue. */
export interface Post {
  body?: string | null;
  user?: User;
}

interface Marked {
  /** The text, without its marker if the marker is trusted. */
  text: string;
  marker?: string;
}

/** Splits the marker off a comment, a review or an issue, if its author may be tflo. */
export async function readMarker({ people }: Repository, { body, user }: Post): Promise<Result<Marked>> {
  const split = splitMarker(body ?? '');
  const isTrusted = split.marker !== undefined && (await people.mayBeTflo(user));
  if (failed(isTrusted)) return isTrusted;
  return isTrusted ? split : { text: body ?? '' };
}

/** Finds the first of `posts` that has this marker and an author who may be tflo. */
export async function findMarked<T extends Post>(
  repository: Repository,
  posts: readonly T[],
  marker: string,
): Promise<Result<T | undefined>> {
  for (const post of posts.filter(({ body }) => splitMarker(body ?? '').marker === marker)) {
    const marked = await readMarker(repository, post);
    if (failed(marked)) return marked;
    if (marked.marker === marker) return post;
  }
  return undefined;
}

/** Returns all comments, including outsiders', oldest first. */
export async function readComments(repository: Repository, number: number): Promise<Result<IssueComment[]>> {
  const found = await listUnder(repository, 'issues', number, 'comments', comments);
  if (failed(found)) return found;
  const read: IssueComment[] = [];
  for (const comment of found) {
    const marked = await readMarker(repository, comment);
    if (failed(marked)) return marked;
    read.push({ ...comment, ...marked });
  }
  return read;
}

/** Rewrites the comment that has this marker, or adds it. */
export function putComment(
  repository: Repository,
  number: number,
  marker: string,
  markdown: string,
): Promise<Result> {
  const { at } = repository;
  const body = withMarker(markdown, marker);
  const plan: Plan = async () => {
    const all = await readComments(repository, number);
    if (failed(all)) return all;
    const own = all.find((comment) => comment.marker === marker);
    if (!own) return [({ rest }) => rest.issues.createComment({ ...at, issue_number: number, body })];
    return own.body === body
      ? []
      : [({ rest }) => rest.issues.updateComment({ ...at, comment_id: own.id, body })];
  };
  return applyPlan(repository, number, `comment on #${number}`, plan);
}
