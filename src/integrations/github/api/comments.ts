// Reads and writes the comments of an issue or a pull request. Every text that tflo posts ends in a marker, a
// hidden HTML comment by which tflo finds that text again.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { withoutCredentials } from '../../../support/credentials/scan.ts';
import { withoutClosingKeywords, withoutPings, zeroWidthSpace } from '../../../support/markdown.ts';
import { clip, plain } from '../../../support/text.ts';
import { textRules } from '../text-rules.ts';
import { arrayOf } from './client.ts';
import { userShape, type User } from './people.ts';
import { listUnder, type Repository } from './repository.ts';
import { applyPlan } from './writes.ts';

// Only the last line counts, and tflo always writes that one, so quoted text cannot forge it.
const markerLine = /(?:^|\r?\n\r?\n)<!-- tflo:([a-z0-9-]+) -->$/;

/**
 * Makes Markdown notify nobody, close no issue and hold no credential, without changing how it looks. The
 * request is scanned for credentials too, but callers first cut this text and compare it with what GitHub has.
 */
export function sanitize(markdown: string): string {
  return withoutPings(withoutClosingKeywords(withoutCredentials(plain(markdown))), textRules.mention);
}

/** `marker` is lowercase letters, digits and hyphens. */
export function withMarker(markdown: string, marker: string): string {
  const ending = `\n\n<!-- tflo:${marker} -->`;
  return (
    clip(sanitize(markdown), textRules.maxCommentLength - ending.length).trimEnd() + ending
  ).trimStart();
}

/** Anybody can write a marker, so trust it only if `People.mayBeTflo` accepts the author. */
export function splitMarker(stored: string): Marked {
  const match = markerLine.exec(stored.trimEnd());
  if (!match) return { text: stored };
  return { text: stored.slice(0, match.index).replaceAll(zeroWidthSpace, ''), marker: match[1] };
}

const commentShape = z.object({
  id: z.number(),
  body: z.string().nullish(),
  user: userShape,
  created_at: z.string(),
  updated_at: z.string(),
});

const comments = arrayOf(commentShape);

export type IssueComment = z.infer<typeof commentShape>;

/** A comment, a review or an issue. */
interface Post {
  body?: string | null;
  user?: User;
}

interface Marked {
  /** The text, without its marker if the marker is trusted. */
  text: string;
  marker?: string;
}

/** A post by a collaborator or by tflo. Only tflo's has a marker. */
export type Trusted<T> = T & Marked & { by: string };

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
  posts: Result<T[]>,
  marker: string,
): Promise<Result<T | undefined>> {
  if (failed(posts)) return posts;
  for (const post of posts.filter(({ body }) => splitMarker(body ?? '').marker === marker)) {
    const marked = await readMarker(repository, post);
    if (failed(marked)) return marked;
    if (marked.marker === marker) return post;
  }
  return undefined;
}

/** Keeps only tflo's and collaborators' posts. Any other must reach no agent and answer no escalation. */
export async function keepTrusted<T extends Post>(
  repository: Repository,
  posts: Result<T[]>,
): Promise<Result<Trusted<T>[]>> {
  if (failed(posts)) return posts;
  const trusted: Trusted<T>[] = [];
  for (const post of posts) {
    const marked = await readMarker(repository, post);
    if (failed(marked)) return marked;
    const isTrusted = marked.marker !== undefined || (await repository.people.isCollaborator(post.user));
    if (failed(isTrusted)) return isTrusted;
    if (isTrusted && post.user) trusted.push({ ...post, ...marked, by: post.user.login });
  }
  return trusted;
}

/** Returns all comments, including outsiders', oldest first. */
export function listComments(repository: Repository, number: number): Promise<Result<IssueComment[]>> {
  return listUnder(repository, 'issues', number, 'comments', comments);
}

/** Returns tflo's and collaborators' comments, oldest first. */
export async function readTrustedComments(repository: Repository, number: number) {
  return keepTrusted(repository, await listComments(repository, number));
}

/** Rewrites the comment that has this marker, or adds it. */
export function putComment(
  repository: Repository,
  number: number,
  marker: string,
  markdown: string,
): Promise<Result> {
  const fields = { ...repository.at, body: withMarker(markdown, marker) };
  return applyPlan(repository, number, `comment on #${number}`, async () => {
    const all = await listComments(repository, number);
    const own = await findMarked(repository, all, marker);
    if (failed(own)) return own;
    if (!own) return [({ rest }) => rest.issues.createComment({ ...fields, issue_number: number })];
    if (own.body === fields.body) return [];
    return [({ rest }) => rest.issues.updateComment({ ...fields, comment_id: own.id })];
  });
}
