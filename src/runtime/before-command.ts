// The housekeeping that a command does before it relies on the journals. It may stop processes.
import { failed, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Processes } from '../model/ports/processes.ts';
import { adaptersFor, storeFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import type { State } from '../model/state.ts';
import { activeJournals, lastEntryOf, type Journals } from '../store/journal-index.ts';
import { checkCurrentTicket } from '../store/readable/current-ticket.ts';
import { lockOwner, tryLock } from '../support/lock.ts';
import { plural } from '../support/text.ts';

/** Updates or removes the local tickets that another machine has continued. */
export async function catchUp(project: Project, services: Services): Promise<void> {
  void (await (await storeFor(project)).catchUp(() => Promise.resolve(services)));
}

/** Reads the active journals, stops the processes of interrupted tickets, and repairs current-ticket.md. */
export async function readCheckedJournals(project: Project): Promise<Result<Journals>> {
  const journals = await activeJournals(project.layout);
  for (const entries of journals.readable) await stopLeftoversIfUnowned(project, lastEntryOf(entries).state);
  if (journals.damaged.length > 0) return journals;
  return (await checkCurrentTicket(project, journals.readable.map(lastEntryOf))) ?? journals;
}

/** Catches up with other machines, then reads the journals. Call it before starting new work. */
export async function readSyncedJournals(project: Project, services: Services): Promise<Result<Journals>> {
  await catchUp(project, services);
  return readCheckedJournals(project);
}

/** This also fails on any damaged journal, because it may belong to the ticket that would be claimed. */
export async function journalsBeforeClaiming(
  project: Project,
  services: Services,
): Promise<Result<Journals>> {
  const journals = await readSyncedJournals(project, services);
  return failed(journals) ? journals : (journals.damaged[0]?.failure ?? journals);
}

/** Stops the processes that the run's earlier owner left behind. The caller must hold the ticket's lock. */
export async function stopLeftovers(project: Project, processes: Processes, { work }: State): Promise<void> {
  const { stopped } = await processes.sweep((await storeFor(project)).processTag(work.marker));
  const count = plural(stopped, 'process', 'processes');
  if (stopped > 0) notify(project.host, `Stopped ${count} left over from ticket ${work.id}.`);
}

/** Every command calls this, so that an agent whose owner was killed does not keep spending until a resume. */
async function stopLeftoversIfUnowned(project: Project, state: State): Promise<void> {
  const lockFolder = project.layout.ticketLock(state.work.id);
  const hasStoppedCleanly = state.hold?.kind === 'person' || state.hold?.kind === 'stopped';
  if (hasStoppedCleanly || (await lockOwner(lockFolder)) !== undefined) return;
  const lock = await tryLock(lockFolder);
  if ('release' in lock)
    await stopLeftovers(project, adaptersFor(project).processes, state).finally(() => lock.release());
}
