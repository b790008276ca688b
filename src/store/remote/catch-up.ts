// Tickets that are active here, though another machine has gone on with them.
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import { isShared, type Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { isActive } from '../../model/work.ts';
import { diskFailure } from '../../support/files.ts';
import { lockOwner, tryLock } from '../../support/lock.ts';
import { activeJournals, lastOf } from '../journal-index.ts';
import { readJournal } from '../journal.ts';
import { cloneId } from './claims.ts';
import { importTicket } from './import-ticket.ts';
import { lastExchange } from './last-sync.ts';
import { isForgotten } from './prune.ts';
import { look, type Look } from './remote-state.ts';
import { leave } from './set-aside.ts';
import { hasLine, headOf, readTravelled } from './ticket-bundle.ts';

/** Offline it does nothing, and whatever needs the remote next says so. */
export async function catchUp(project: Project, services: Services): Promise<void> {
  const { layout, host } = project;
  const resting: { id: string; known: string | undefined }[] = [];
  for (const entries of (await activeJournals(layout)).readable) {
    const { id } = lastOf(entries).state.work;
    if (isShared(project, id) && (await lockOwner(layout.ticketLock(id))) === undefined)
      resting.push({ id, known: (await lastExchange(layout, id))?.commit });
  }
  const seen = resting.length > 0 ? await look(services, { remembers: true }) : undefined;
  if (!seen || failed(seen)) return;
  for (const { id, known } of resting.filter(({ id, known }) => headOf(seen.heads, id) !== known)) {
    const lock = await tryLock(layout.ticketLock(id));
    if ('ownerPid' in lock) continue;
    const problem = await letGo(project, services, seen, id, known)
      .catch(diskFailure)
      .finally(() => lock.release());
    if (problem) notify(host, `Ticket ${id} could not be brought up to date. ${problem.cause}`);
  }
}

/** One that has ended is kept as it ended. Any other leaves this clone, until a command asks for it. */
async function letGo(
  project: Project,
  services: Services,
  { refs, heads }: Look,
  id: string,
  known: string | undefined,
): Promise<Result> {
  const { layout } = project;
  const exchange = await lastExchange(layout, id);
  // A process here has had the ticket since the look, which is then out of date.
  if (exchange?.commit !== known) return undefined;
  const [journal, travelled] = await Promise.all([
    readJournal(layout.journal(id)),
    readTravelled(refs, heads, id),
  ]);
  if (failed(journal)) return journal;
  const own = journal.entries.at(-1);
  if (own && (await isForgotten(layout, heads, id))) return leave(project, services, own.state, undefined);
  if (!travelled || failed(travelled)) return travelled;
  const { last, clone } = travelled.about;
  if (!own || hasLine(journal.entries, last) || clone === (await cloneId(layout))) return undefined;
  return isActive(last.state)
    ? leave(project, services, own.state, exchange?.work)
    : importTicket(project, services, refs, journal.entries, travelled);
}
