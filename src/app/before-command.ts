// What a command sees to before it goes by the journals. It may stop processes, and rewrite derived files.
import { checkCurrentTicket } from '../engine/derived-files.ts';
import { stopOrphans } from '../engine/leftovers.ts';
import { activeJournals, lastOf, type Journals } from '../engine/register.ts';
import type { World } from '../lifecycle/world.ts';
import { failed, type Result } from '../model/failure.ts';
import { notify } from './host.ts';
import type { Project } from './project.ts';
import { lazyProcesses, sweeperFor } from './wiring/processes.ts';

/** A ticket that another machine has gone on with is no longer active here. */
export async function catchUp(project: Project, world: World): Promise<void> {
  if (project.settings.shared) await (await import('./shared/catch-up.ts')).catchUp(project, world);
}

/** The active tickets, once nothing runs for an interrupted one and current-ticket.md agrees with them. */
export async function checkedJournals(project: Project): Promise<Result<Journals>> {
  const { layout, host } = project;
  const journals = await activeJournals(layout);
  for (const entries of journals.readable) {
    const stopped = await stopOrphans(
      layout,
      lastOf(entries).state,
      sweeperFor(project, lazyProcesses(project)),
    );
    if (stopped) notify(host, stopped);
  }
  if (journals.damaged.length > 0) return journals;
  return (
    (await checkCurrentTicket(layout, journals.readable.map(lastOf), (text) => notify(host, text))) ??
    journals
  );
}

/** Both, before new work is begun. */
export async function caughtUpJournals(project: Project, world: World): Promise<Result<Journals>> {
  await catchUp(project, world);
  return checkedJournals(project);
}

/** A journal that cannot be read may be of the very card that would be claimed. */
export async function journalsBeforeClaiming(project: Project, world: World): Promise<Result<Journals>> {
  const journals = await caughtUpJournals(project, world);
  return failed(journals) ? journals : (journals.damaged[0]?.failure ?? journals);
}
