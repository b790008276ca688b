// The conversation of an issue or a pull request.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { arrayOf } from './client.ts';
import { missingIssue } from './failures.ts';
import { splitMarker, withMarker } from './marked-text.ts';
import { userShape, type User } from './people.ts';
import type { Repository } from './repository.ts';
import { carryOut, type Plan } from './writes.ts';

const commentShape = z.object({
  id: z.number(),
  body: z.string().nullish(),
  user: userShape,
  created_at: z.string(),
  updated_at: z.string(),
});

const comments = arrayOf(commentShape);

export type IssueComment = z.infer<typeof commentShape> & Marked;

interface Marked {
  /** Without the marker, if that counts. */
  text: string;
  marker?: string;
}

/** Reads a marker off anything that has an author: a comment, a review, an issue. */
export async function readMarker(
  { people }: Repository,
  { body, user }: { body?: string | null; user?: User },
): Promise<Result<Marked>> {
  const split = splitMarker(body ?? '');
  const counts = split.marker !== undefined && (await people.mayBeTflo(user));
  if (failed(counts)) return counts;
  return counts ? split : { text: body ?? '' };
}

/** Everybody's, outsiders' too. Oldest first. */
export async function readComments(repository: Repository, number: number): Promise<Result<IssueComment[]>> {
  const found = await repository.client.listIfAny(
    `read the comments on #${number}`,
    comments,
    'GET /repos/{owner}/{repo}/issues/{issue_number}/comments',
    { ...repository.at, issue_number: number },
  );
  if (found === undefined) return missingIssue(repository.name, number);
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
  return carryOut(repository, number, `comment on #${number}`, plan);
}
