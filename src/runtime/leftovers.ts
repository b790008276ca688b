import type { Layout } from '../model/layout.ts';
import type { Processes } from '../model/ports/processes.ts';
import type { State } from '../model/state.ts';
import { lockOwner, tryLock } from '../support/lock.ts';
import { plural } from '../support/text.ts';

/** For the owner. Returns what to tell the person, if anything was running. */
export async function stopLeftovers(
  { work }: State,
  processes: Pick<Processes, 'sweep'>,
): Promise<string | undefined> {
  const { stopped } = await processes.sweep(work.marker);
  return stopped > 0
    ? `Stopped ${plural(stopped, 'process', 'processes')} left over from ticket ${work.id}.`
    : undefined;
}

/** For any process: an agent whose owner was killed must not go on spending until someone resumes it. */
export async function stopOrphans(
  layout: Layout,
  state: State,
  processes: Pick<Processes, 'sweep'>,
): Promise<string | undefined> {
  const folder = layout.ticketLock(state.work.id);
  const isAtRest = state.hold?.kind === 'person' || state.hold?.kind === 'stopped';
  if (isAtRest || (await lockOwner(folder)) !== undefined) return undefined;
  const lock = await tryLock(folder);
  return 'release' in lock ? stopLeftovers(state, processes).finally(() => lock.release()) : undefined;
}
