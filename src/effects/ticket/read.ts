// Reads a run's ticket from its tracker before each step, and notices when someone has changed it.
import type { EffectResult } from '../../model/event.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import { localSource, type Ticket } from '../../model/ticket.ts';
import { describeChanges, isReworded, digestFields, withoutLaterTicks } from '../../triage/drift.ts';
import { blocked, type Blocked, type EffectContext } from '../context.ts';
import { checkIsSameTicket, listBeforeRevert } from './reverted-status.ts';

export const ticketFile = 'ticket.json';

export async function readStoredTicket({ artifacts }: Pick<EffectContext, 'artifacts'>) {
  return (await artifacts.readJson(ticketFile)) as Ticket | undefined;
}

function checkForTicketChanges(fresh: Result<Ticket>, { state, services }: EffectContext) {
  const { cardSeen, work } = state;
  if (!cardSeen || !work.card) return undefined;
  // A local ticket's file and status can change with the checked-out branch. That is not a person's edit.
  if (failed(fresh) && (fresh.kind !== 'missing' || work.card.source === localSource)) return undefined;
  const now = failed(fresh)
    ? { ...cardSeen, list: 'deleted' }
    : digestFields(fresh, work.card.me, services.settings.conductor.labels);
  const card = !failed(fresh) && listBeforeRevert(fresh, state) ? { ...now, list: cardSeen.list ?? '' } : now;
  const drift = describeChanges(cardSeen, card);
  return drift && blocked(drift.reason, drift.detail, { card });
}

/** The person who answers must know if the author is not a collaborator. In doubt, tflo assumes so. */
async function flagOutsiderEdit(drift: Blocked, ticket: Ticket, { services, state }: EffectContext) {
  const { cardSeen, work } = state;
  if (!isReworded(cardSeen, drift.card)) return drift;
  const tracker = await services.tracker(work.card?.source);
  const provenance = failed(tracker) ? tracker : await tracker.provenance(ticket);
  if (!failed(provenance) && provenance.isByCollaborator) return drift;
  return blocked('outsider-edited', drift.detail, { card: drift.card });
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
  const fresh =
    card && checkIsSameTicket(await fetchTicket(await services.tracker(card.source), card.key), state);
  const drift = fresh && checkForTicketChanges(fresh, context);
  if (drift) return failed(fresh) ? drift : flagOutsiderEdit(drift, fresh, context);
  if (fresh && !failed(fresh)) {
    const ticket = withoutLaterTicks(fresh, await readStoredTicket(context));
    await artifacts.writeJson(ticketFile, ticket);
    return ticket;
  }
  if (mustBeCurrent && failed(fresh) && fresh.kind !== 'missing') return fresh;
  const stored = await readStoredTicket(context);
  if (stored && failed(fresh)) onActivity(`Using the ticket as it was last read. ${fresh.cause}`);
  if (stored) return stored;
  if (failed(fresh)) return fresh;
  return failure('damaged', `${artifacts.pathOf(ticketFile)} is gone.`, 'Restore it, or abort the ticket.');
}

export function isTicket(read: Result<Ticket | EffectResult>): read is Ticket {
  return 'listId' in read;
}
