// Stops the processes that a killed tflo left running for a ticket.
import { notify } from '../model/host.ts';
import type { Processes } from '../model/ports/processes.ts';
import { adaptersFor, storeFor, type Project } from '../model/project.ts';
import type { State } from '../model/state.ts';
import { lockOwner, tryLock } from '../support/lock.ts';
import { plural } from '../support/text.ts';

/** The caller must hold the ticket's lock. */
export async function stopLeftovers(project: Project, processes: Processes, { work }: State): Promise<void> {
  const { stopped } = await processes.sweep((await storeFor(project)).processTag(work.marker));
  if (stopped > 0)
    notify(
      project.host,
      `Stopped ${plural(stopped, 'process', 'processes')} left over from ticket ${work.id}.`,
    );
}

/** Every command calls this, so that an agent whose owner was killed does not keep spending until a resume. */
export async function stopLeftoversIfUnowned(project: Project, state: State): Promise<void> {
  const folder = project.layout.ticketLock(state.work.id);
  const hasStoppedCleanly = state.hold?.kind === 'person' || state.hold?.kind === 'stopped';
  if (hasStoppedCleanly || (await lockOwner(folder)) !== undefined) return;
  const lock = await tryLock(folder);
  if ('release' in lock)
    await stopLeftovers(project, adaptersFor(project).processes, state).finally(() => lock.release());
}
