// Which of a card's comments no agent has read yet.
import { optionIds } from '../model/escalation.ts';
import type { Comment, Ticket } from '../model/ticket.ts';
import { redact } from '../support/secrets.ts';
import { digest } from '../support/text.ts';
import { parseAnswer } from './card-answer.ts';

/** Editing a comment changes its key. The text is redacted first, because the stored copy of a card is. */
export function commentKey({ author, at, text }: Comment): string {
  return digest(JSON.stringify([author, at, redact(text).replace(/\s+/g, ' ').trim()])).slice(0, 10);
}

/** Leaves out tflo's own comments, and answers such as `tflo: draft` that say nothing more. */
export function unreadComments(
  { comments }: Pick<Ticket, 'comments'>,
  read: readonly string[] = [],
): Comment[] {
  const known = new Set(read);
  return comments.filter((comment) => {
    const answer = parseAnswer(comment.text);
    const isBareAnswer = answer?.note === '' && optionIds.some((id) => id === answer.option);
    return comment.marker === undefined && !isBareAnswer && !known.has(commentKey(comment));
  });
}
