import { isQuestionCommentKey, needsNote } from '../model/escalation.ts';
import type { Request } from '../model/event.ts';
import { failed } from '../model/failure.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import { oneLine } from '../support/text.ts';
import { commentKey, findAnswer } from '../triage/comments.ts';

/** Reads the answer that a collaborator left in a comment on the ticket, or says why it cannot be used. */
export async function readAnswerFromTracker(
  services: Services,
  { work, escalation, pending }: State,
): Promise<Request | { problem: string } | undefined> {
  // Until this question is posted, any reply on the ticket belongs to an earlier one.
  const isQuestionPosted = !pending.some(
    ({ effect }) => effect.kind === 'comment' && isQuestionCommentKey(effect.marker),
  );
  if (!work.card || !escalation || !isQuestionPosted) return undefined;
  const tracker = await services.tracker(work.card.source);
  const ticket = failed(tracker) ? tracker : await tracker.ticket(work.card.key);
  if (failed(ticket))
    return { problem: `Ticket ${work.id} could not be read for an answer. ${ticket.cause}` };
  const reply = findAnswer(ticket.comments);
  if (!reply) return undefined;
  const optionIds = escalation.options.map(({ id }) => id);
  const messageStart = `Ticket ${work.id} has the answer "${oneLine(reply.option, 40)}"`;
  if (!optionIds.includes(reply.option))
    return { problem: `${messageStart}, which is none of ${optionIds.join(', ')}.` };
  if (reply.option === 'expose')
    return {
      problem: `${messageStart}, but a comment cannot open a credential. Run \`tflo answer expose ${work.id}\` on the machine that has it.`,
    };
  if (needsNote(escalation, reply.option) && !reply.note)
    return { problem: `${messageStart}, without the note that it needs.` };
  return {
    type: 'answer',
    option: reply.option,
    note: reply.note || undefined,
    by: oneLine(reply.by, 60) || 'someone',
    comment: commentKey(reply.comment),
  };
}
