// Which of a card's comments no agent has read yet.
import type { Comment, Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';
import { digest } from '../support/text.ts';

/** Editing a comment changes its key. The text is redacted first, because the stored copy of a card is. */
export function commentKey({ author, at, text }: Comment): string {
  return digest(JSON.stringify([author, at, redact(text).replace(/\s+/g, ' ').trim()])).slice(0, 10);
}

/** tflo's own comments never count. */
export function unreadComments(
  { comments }: Pick<Ticket, 'comments'>,
  read: readonly string[] = [],
): Comment[] {
  const known = new Set(read);
  return comments.filter((comment) => comment.marker === undefined && !known.has(commentKey(comment)));
}
