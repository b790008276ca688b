// Finds the comments on a ticket that no agent has read, and the one that answers tflo's question. A comment
// that has a `marker` is tflo's own.
import { isQuestionCommentKey } from '../model/escalation.ts';
import type { State } from '../model/state.ts';
import type { Comment, Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';
import { digest } from '../support/text.ts';

/** Editing a comment changes its key. The text is redacted, to match the stored copy of the ticket. */
export function commentKey({ author, at, text }: Comment): string {
  return digest(JSON.stringify([author, at, redact(text).replace(/\s+/g, ' ').trim()])).slice(0, 10);
}

export function unreadComments(ticket: Pick<Ticket, 'comments'>, read: readonly string[] = []): Comment[] {
  const known = new Set(read);
  return ticket.comments.filter((comment) => comment.marker === undefined && !known.has(commentKey(comment)));
}

type Messages = Pick<State, 'messages' | 'commentsRead'>;

/** A message from `tflo tell` travels like a comment on the ticket. */
export function withMessages<T extends Pick<Ticket, 'comments'>>(ticket: T, { messages = [] }: Messages): T {
  const asComments = messages.map(({ at, text }) => ({ author: "The ticket's owner", at, text }));
  return { ...ticket, comments: [...ticket.comments, ...asComments] };
}

export function unreadMessages(state: Messages): Comment[] {
  return unreadComments(withMessages({ comments: [] }, state), state.commentsRead);
}

const answerPattern = /^[\s`*_]*tflo\s*:[\s`*_]*([a-z]+(?:[- ]over)?)(?![\w-])[\s`*_,.:;–—-]*([^]*?)[\s`]*$/i;

/** Finds the last comment such as `tflo: retry use the v2 endpoint` that follows tflo's last question. */
export function findAnswer(
  comments: readonly Comment[],
): { option: string; note: string; by: string; comment: Comment } | undefined {
  const asked = comments.findLastIndex(({ marker }) => isQuestionCommentKey(marker));
  const replies = asked === -1 ? [] : comments.slice(asked + 1).filter(({ marker }) => marker === undefined);
  const reply = replies.findLast(({ text }) => answerPattern.test(text.slice(0, 10_000)));
  const [, option = '', note = ''] = answerPattern.exec(reply?.text.slice(0, 10_000) ?? '') ?? [];
  return reply && { option: option.toLowerCase().replace(' ', '-'), note, by: reply.author, comment: reply };
}
