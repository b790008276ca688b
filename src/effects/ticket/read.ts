// Reads a run's ticket from its tracker before each step, and notices when someone has changed it.
import type { EffectResult } from '../../model/event.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { localSource, type Ticket } from '../../model/ticket.ts';
import { withoutLaterTicks } from '../../triage/criteria.ts';
import { describeChanges, isReworded, digestFields } from '../../triage/drift.ts';
import { blocked, type Blocked, type EffectContext } from '../context.ts';
import { checkIsSameTicket, listBeforeRevert } from './reverted-status.ts';

export const ticketFile = 'ticket.json';

export async function readStoredTicket({ artifacts }: Pick<EffectContext, 'artifacts'>) {
  return (await artifacts.readJson(ticketFile)) as Ticket | undefined;
}

function checkForTicketChanges(fetched: Result<Ticket>, { state, services }: EffectContext) {
  const { cardSeen, work } = state;
  if (!cardSeen || !work.card) return undefined;
  // A local ticket's file and status can change with the checked-out branch. That is not a person's edit.
  if (failed(fetched) && (fetched.kind !== 'missing' || work.card.source === localSource)) return undefined;
  const currentDigests = failed(fetched)
    ? { ...cardSeen, list: 'deleted' }
    : digestFields(fetched, work.card.me, services.settings.conductor.labels);
  const digests =
    !failed(fetched) && listBeforeRevert(fetched, state)
      ? { ...currentDigests, list: cardSeen.list ?? '' }
      : currentDigests;
  const change = describeChanges(cardSeen, digests);
  return change && blocked(change.reason, change.detail, { card: digests });
}

/** The person who answers must know if the author is not a collaborator. In doubt, tflo assumes so. */
async function flagOutsiderEdit(change: Blocked, ticket: Ticket, { services, state }: EffectContext) {
  const { cardSeen, work } = state;
  if (!isReworded(cardSeen, change.card)) return change;
  const tracker = await services.tracker(work.card?.source);
  const provenance = failed(tracker) ? tracker : await tracker.provenance(ticket);
  if (!failed(provenance) && provenance.isByCollaborator) return change;
  return blocked('outsider-edited', change.detail, { card: change.card });
}

/**
 * Returns the current ticket, so that new comments reach the next step, or an escalation if someone has
 * changed it. If the tracker cannot be reached, it returns the stored copy, or a failure with
 * `mustBeCurrent`. A missing local ticket never fails, because its file may just be on another branch.
 */
export async function readTicket(
  context: EffectContext,
  { mustBeCurrent = false } = {},
): Promise<Result<Ticket | EffectResult>> {
  const { services, state, artifacts, onActivity } = context;
  const { card } = state.work;
  const fetchTicket = (tracker: Result<Tracker>, key: string) =>
    failed(tracker) ? tracker : tracker.ticket(key);
  const fetched =
    card && checkIsSameTicket(await fetchTicket(await services.tracker(card.source), card.key), state);
  const change = fetched && checkForTicketChanges(fetched, context);
  if (change) return failed(fetched) ? change : flagOutsiderEdit(change, fetched, context);
  if (fetched && !failed(fetched)) {
    const ticket = withoutLaterTicks(fetched, await readStoredTicket(context));
    await artifacts.writeJson(ticketFile, ticket);
    return ticket;
  }
  if (mustBeCurrent && failed(fetched) && fetched.kind !== 'missing') return fetched;
  const stored = await readStoredTicket(context);
  if (stored && failed(fetched)) onActivity(`Using the ticket as it was last read. ${fetched.cause}`);
  if (stored) return stored;
  if (failed(fetched)) return fetched;
  return failure('damaged', `${artifacts.pathOf(ticketFile)} is gone.`, 'Restore it, or abort the ticket.');
}

export function isTicket(read: Result<Ticket | EffectResult>): read is Ticket {
  return 'listId' in read;
}
