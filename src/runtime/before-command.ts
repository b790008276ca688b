// What a command sees to before it goes by the journals. It may stop processes, and rewrite derived files.
import { lazyProcesses, sweeperFor } from '../api/wiring/processes.ts';
import { failed, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { activeJournals, lastOf, type Journals } from '../store/journal-index.ts';
import { checkCurrentTicket } from '../store/readable/refresh.ts';
import { stopOrphans } from './leftovers.ts';

/** A ticket that another machine has gone on with is no longer active here. */
export async function catchUp(project: Project, services: Services): Promise<void> {
  if (project.settings.shared) await (await import('../store/remote/catch-up.ts')).catchUp(project, services);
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
export async function caughtUpJournals(project: Project, services: Services): Promise<Result<Journals>> {
  await catchUp(project, services);
  return checkedJournals(project);
}

/** A journal that cannot be read may be of the very card that would be claimed. */
export async function journalsBeforeClaiming(
  project: Project,
  services: Services,
): Promise<Result<Journals>> {
  const journals = await caughtUpJournals(project, services);
  return failed(journals) ? journals : (journals.damaged[0]?.failure ?? journals);
}
