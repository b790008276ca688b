// Updates the tickets that are active in this clone although another machine has continued them.
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import { isActive } from '../../model/work.ts';
import { diskFailure } from '../../support/files.ts';
import { lockOwner, tryLock } from '../../support/lock.ts';
import { activeJournals, lastOf } from '../journal-index.ts';
import { readJournal } from '../journal.ts';
import { cloneId } from './claims.ts';
import { readLastSync } from './clone-cache.ts';
import { importTicket, removeTicket } from './import-ticket.ts';
import { mayHaveBeenPruned } from './prune.ts';
import { readRemote, type RemoteContext, type RemoteState } from './remote-state.ts';
import { isSharedTicket } from './shared-files.ts';
import { hasEntry, headOf, readTicketBundle } from './ticket-bundle.ts';

/** It does nothing while offline. The next step that needs the remote reports that. */
export async function catchUp(context: RemoteContext): Promise<undefined> {
  const { project, services } = context;
  const { layout, host } = project;
  const unowned: { id: string; syncedCommit: string | undefined }[] = [];
  for (const entries of (await activeJournals(layout)).readable) {
    const { id } = lastOf(entries).state.work;
    if (isSharedTicket(id) && (await lockOwner(layout.ticketLock(id))) === undefined)
      unowned.push({ id, syncedCommit: (await readLastSync(layout, id))?.commit });
  }
  const remote = unowned.length > 0 ? await readRemote(services, { saveClaims: true }) : undefined;
  if (!remote || failed(remote)) return;
  for (const { id, syncedCommit } of unowned.filter(
    ({ id, syncedCommit }) => headOf(remote.heads, id) !== syncedCommit,
  )) {
    const lock = await tryLock(layout.ticketLock(id));
    if ('ownerPid' in lock) continue;
    const problem = await importOrRemove(context, remote, id, syncedCommit)
      .catch(diskFailure)
      .finally(() => lock.release());
    if (problem) notify(host, `Ticket ${id} could not be brought up to date. ${problem.cause}`);
  }
}

/** Imports a ticket that has ended. An active one is removed from this clone until a command asks for it. */
async function importOrRemove(
  context: RemoteContext,
  { refs, heads }: RemoteState,
  id: string,
  syncedCommit: string | undefined,
): Promise<Result> {
  const { layout } = context.project;
  const lastSync = await readLastSync(layout, id);
  // Another local process has synced the ticket since the remote was read, so that reading is out of date.
  if (lastSync?.commit !== syncedCommit) return undefined;
  const [journal, bundle] = await Promise.all([
    readJournal(layout.journal(id)),
    readTicketBundle(refs, heads, id),
  ]);
  if (failed(journal)) return journal;
  const localLast = journal.entries.at(-1);
  if (localLast && (await mayHaveBeenPruned(layout, heads, id)))
    return removeTicket(context, localLast.state, undefined);
  if (!bundle || failed(bundle)) return bundle;
  const { last, clone } = bundle.about;
  if (!localLast || hasEntry(journal.entries, last) || clone === (await cloneId(layout))) return undefined;
  return isActive(last.state)
    ? removeTicket(context, localLast.state, lastSync?.work)
    : importTicket(context, refs, journal.entries, bundle);
}
