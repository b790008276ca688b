// A local ticket is a file in the person's checkout, so switching branches can undo what tflo wrote in
// it. That takes tflo's status comment along, which a person who only changes the status leaves there.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { State } from '../../model/state.ts';
import { localSource, type BoardList, type Ticket } from '../../model/ticket.ts';
import { shortId } from '../../support/text.ts';
import { statusComment, statusMarker } from '../../workflow/ticket-comments.ts';

/** The list where the journal says that the ticket belongs, if git has taken it out of there. */
export function takenBackFrom(ticket: Ticket, { work, outcome, commit = '' }: State): BoardList | undefined {
  if (work.card?.source !== localSource || (outcome && outcome.kind !== 'pull-request')) return undefined;
  const { previous, doing, review } = work.card.lists;
  const [belongs, stamp] = outcome ? [review, shortId(commit)] : [doing, work.branch];
  const isBehind = ticket.listId !== belongs.id && [previous.id, doing.id].includes(ticket.listId);
  const isCurrent = ticket.comments.some(
    ({ marker, text }) => marker === statusMarker && text.includes(stamp),
  );
  return isBehind && !isCurrent && ticket.title === work.title ? belongs : undefined;
}

/** Returns what to tell the person, if a repair was needed. */
export async function repairIfTakenBack(tracker: Tracker, state: State): Promise<Result<string | undefined>> {
  const { card, id } = state.work;
  if (card?.source !== localSource) return undefined;
  const ticket = await tracker.ticket(card.key);
  if (failed(ticket)) return ticket;
  const list = takenBackFrom(ticket, state);
  if (!list) return undefined;
  const problem =
    (await tracker.move(card.key, list)) ??
    (await tracker.comment(card.key, statusMarker, statusComment(state)));
  return (
    problem ??
    `Ticket ${id} had lost its status, as after a branch switch. Repaired it from the journal: it is ${list.name} again.`
  );
}

/** A local ticket has only its number, which another file can take. That one has its own name and title. */
export function asOwnTicket(ticket: Result<Ticket>, { work }: State): Result<Ticket> {
  if (failed(ticket) || work.card?.source !== localSource) return ticket;
  const isOwn =
    ticket.title === work.title ||
    ticket.url === work.url ||
    ticket.comments.some(({ marker }) => marker === statusMarker);
  return isOwn
    ? ticket
    : failure(
        'missing',
        `A different ticket now has the number ${work.id}.`,
        'Give that one another number.',
      );
}
