// A local ticket is a file in the user's checkout, so switching branches can revert what tflo wrote in it.
// Unlike a deliberate change of status, a revert also removes tflo's status comment.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { State } from '../../model/state.ts';
import { localSource, type BoardList, type Ticket } from '../../model/ticket.ts';
import { blocks } from '../../support/markdown.ts';
import { shortId } from '../../support/text.ts';
import { criteriaRecord } from '../../triage/criteria.ts';
import { statusComment, statusCommentKey } from '../../workflow/ticket-comments.ts';

/** If git has reverted the ticket's status, returns the list in which the journal says that it belongs. */
export function listBeforeRevert(
  ticket: Ticket,
  { work, outcome, commit = '' }: State,
): BoardList | undefined {
  if (work.card?.source !== localSource || (outcome && outcome.kind !== 'pull-request')) return undefined;
  const { previous, doing, review } = work.card.lists;
  const [expectedList, expectedText] = outcome ? [review, shortId(commit)] : [doing, work.branch];
  const isBehind = ticket.listId !== expectedList.id && [previous.id, doing.id].includes(ticket.listId);
  const hasCurrentComment = ticket.comments.some(
    ({ marker, text }) => marker === statusCommentKey && text.includes(expectedText),
  );
  return isBehind && !hasCurrentComment && ticket.title === work.title ? expectedList : undefined;
}

/** Restores a reverted status. Returns a message for the user if it had to. */
export async function repairRevertedStatus(
  tracker: Tracker,
  state: State,
): Promise<Result<string | undefined>> {
  const { card, id } = state.work;
  if (card?.source !== localSource) return undefined;
  const ticket = await tracker.ticket(card.key);
  if (failed(ticket)) return ticket;
  const expectedList = listBeforeRevert(ticket, state);
  if (!expectedList) return undefined;
  // The revert took the ticks back too, so the ticket shows its criteria again.
  const text = blocks(statusComment(state), criteriaRecord(ticket));
  const problem =
    (await tracker.move(card.key, expectedList)) ?? (await tracker.comment(card.key, statusCommentKey, text));
  return (
    problem ??
    `Ticket ${id} had lost its status, as after a branch switch. Repaired it from the journal: it is ${expectedList.name} again.`
  );
}

/** Fails if another file has taken a local ticket's number, which shows in a different file name and title. */
export function checkIsSameTicket(ticket: Result<Ticket>, { work }: State): Result<Ticket> {
  if (failed(ticket) || work.card?.source !== localSource) return ticket;
  const isSame =
    ticket.title === work.title ||
    ticket.url === work.url ||
    ticket.comments.some(({ marker }) => marker === statusCommentKey);
  if (isSame) return ticket;
  const cause = `A different ticket now has the number ${work.id}.`;
  return failure('missing', cause, 'Give that one another number.');
}
