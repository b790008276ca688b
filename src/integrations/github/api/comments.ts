// Reads and writes the comments of an issue or a pull request. Every text that tflo posts ends in a comment key,
// a hidden HTML comment by which tflo finds that text again.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { withoutCredentials } from '../../../support/credentials/scan.ts';
import { withoutClosingKeywords, breakMentions, zeroWidthSpace } from '../../../support/markdown.ts';
import { clip, plain } from '../../../support/text.ts';
import { textRules } from '../text-rules.ts';
import { arrayOf } from './client.ts';
import { userShape, type User } from './people.ts';
import { listSubresource, type Repository } from './repository.ts';
import { applyWrites } from './writes.ts';

// Only the last line counts, and tflo always writes that one, so quoted text cannot forge it.
const commentKeyLine = /(?:^|\r?\n\r?\n)<!-- tflo:([a-z0-9-]+) -->$/;

/**
 * Makes Markdown notify nobody, close no issue and hold no credential, without changing how it looks. The
 * request is scanned for credentials too, but callers first cut this text and compare it with what GitHub has.
 */
export function sanitize(markdown: string): string {
  return breakMentions(withoutClosingKeywords(withoutCredentials(plain(markdown))), textRules.mention);
}

/** `commentKey` is lowercase letters, digits and hyphens. */
export function withCommentKey(markdown: string, commentKey: string): string {
  const ending = `\n\n<!-- tflo:${commentKey} -->`;
  return (
    clip(sanitize(markdown), textRules.maxCommentLength - ending.length).trimEnd() + ending
  ).trimStart();
}

/** Anybody can write a comment key, so trust it only if `People.mayBeTflo` accepts the author. */
export function splitCommentKey(stored: string): KeyedText {
  const match = commentKeyLine.exec(stored.trimEnd());
  if (!match) return { text: stored };
  return { text: stored.slice(0, match.index).replaceAll(zeroWidthSpace, ''), commentKey: match[1] };
}

const commentShape = z.object({
  id: z.number(),
  body: z.string().nullish(),
  user: userShape,
  created_at: z.string(),
  updated_at: z.string(),
});

const commentPages = arrayOf(commentShape);

export type IssueComment = z.infer<typeof commentShape>;

/** A comment, a review or an issue. */
interface Post {
  body?: string | null;
  user?: User;
}

interface KeyedText {
  /** The text, without its comment key if the key is trusted. */
  text: string;
  commentKey?: string;
}

/** A post by a collaborator or by tflo. Only tflo's has a comment key. */
export type Trusted<T> = T & KeyedText & { by: string };

/** Splits the comment key off a comment, a review or an issue, if its author may be tflo. */
export async function readCommentKey(
  { people }: Repository,
  { body, user }: Post,
): Promise<Result<KeyedText>> {
  const split = splitCommentKey(body ?? '');
  const isTrusted = split.commentKey !== undefined && (await people.mayBeTflo(user));
  if (failed(isTrusted)) return isTrusted;
  return isTrusted ? split : { text: body ?? '' };
}

/** Finds the first of `posts` that has this comment key and an author who may be tflo. */
export async function findByCommentKey<T extends Post>(
  repository: Repository,
  posts: Result<T[]>,
  commentKey: string,
): Promise<Result<T | undefined>> {
  if (failed(posts)) return posts;
  for (const post of posts.filter(({ body }) => splitCommentKey(body ?? '').commentKey === commentKey)) {
    const keyed = await readCommentKey(repository, post);
    if (failed(keyed)) return keyed;
    if (keyed.commentKey === commentKey) return post;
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
    const keyed = await readCommentKey(repository, post);
    if (failed(keyed)) return keyed;
    const isTrusted = keyed.commentKey !== undefined || (await repository.people.isCollaborator(post.user));
    if (failed(isTrusted)) return isTrusted;
    if (isTrusted && post.user) trusted.push({ ...post, ...keyed, by: post.user.login });
  }
  return trusted;
}

/** Returns all comments, including outsiders', oldest first. */
export function listComments(repository: Repository, number: number): Promise<Result<IssueComment[]>> {
  return listSubresource(repository, 'issues', number, 'comments', commentPages);
}

/** Returns tflo's and collaborators' comments, oldest first. */
export async function readTrustedComments(repository: Repository, number: number) {
  return keepTrusted(repository, await listComments(repository, number));
}

/** Rewrites the comment that has this comment key, or adds it. */
export function putComment(
  repository: Repository,
  number: number,
  commentKey: string,
  markdown: string,
): Promise<Result> {
  const fields = { ...repository.ownerAndRepo, body: withCommentKey(markdown, commentKey) };
  return applyWrites(repository, number, `comment on #${number}`, async () => {
    const all = await listComments(repository, number);
    const existing = await findByCommentKey(repository, all, commentKey);
    if (failed(existing)) return existing;
    if (!existing) return [({ rest }) => rest.issues.createComment({ ...fields, issue_number: number })];
    if (existing.body === fields.body) return [];
    return [({ rest }) => rest.issues.updateComment({ ...fields, comment_id: existing.id })];
  });
}
