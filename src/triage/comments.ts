// Which of a card's comments no agent has read yet.
import { isQuestionMarker } from '../model/escalation.ts';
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

const answer = /^[\s`*_]*tflo\s*:[\s`*_]*([a-z]+(?:[- ]over)?)(?![\w-])[\s`*_,.:;–—-]*([^]*?)[\s`]*$/i;

/** The last comment like `tflo: retry use the v2 endpoint` since tflo's last question. */
export function answerIn(
  comments: readonly Comment[],
): { option: string; note: string; by: string; comment: Comment } | undefined {
  const asked = comments.findLastIndex(({ marker }) => isQuestionMarker(marker));
  const replies = asked === -1 ? [] : comments.slice(asked + 1).filter(({ marker }) => marker === undefined);
  const reply = replies.findLast(({ text }) => answer.test(text.slice(0, 10_000)));
  const [, option = '', note = ''] = answer.exec(reply?.text.slice(0, 10_000) ?? '') ?? [];
  return reply && { option: option.toLowerCase().replace(' ', '-'), note, by: reply.author, comment: reply };
}
