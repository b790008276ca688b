// `tflo status` and `tflo log`. They need neither the state machine nor any service, so they start quickly.
import { loopToResume, unfinishedLoops } from '../../loop/record.ts';
import type { Entry } from '../../model/entry.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { TicketView } from '../../model/views.ts';
import { readCheckedJournals } from '../../runtime/before-command.ts';
import { chooseTicket } from '../../runtime/choose-ticket.ts';
import { readTicketJournal, viewOf } from '../../runtime/journals.ts';
import { activeJournals, lastEntryOf, recentJournals } from '../../store/journal-index.ts';
import { readTail } from '../../store/journal-tail.ts';

export interface Status {
  tickets: TicketView[];
  /** Loops that are running, or that `tflo resume` would continue. */
  loops: { id: string; isRunning: boolean; taken: number; count: number; stopped: string | null }[];
  /** One failure for each unreadable journal. The other tickets are still listed. */
  problems: Failure[];
}

export async function loopsIn({ layout }: Project): Promise<Status['loops']> {
  const loops = await unfinishedLoops(layout);
  const resumable = loops.length > 0 ? await loopToResume(layout) : undefined;
  return loops
    .filter(({ record, isRunning }) => isRunning || record.id === resumable?.id)
    .map(({ record: { id, tickets, count, stop }, isRunning }) => ({
      ...{ id, isRunning, count },
      taken: tickets.filter(({ isExtra }) => !isExtra).length,
      stopped: stop?.message ?? null,
    }));
}

/** The active tickets, or the one with this id, active or not. */
export async function status(project: Project, id?: string): Promise<Result<Status>> {
  const journals = await readCheckedJournals(project);
  if (failed(journals)) return journals;
  const chosen = id === undefined ? undefined : await readTicketJournal(project, id);
  if (failed(chosen)) return chosen;
  const shown = chosen ? [chosen] : journals.readable;
  const tickets = await Promise.all(shown.map((entries) => viewOf(project, entries)));
  const problems = chosen ? [] : journals.damaged.map(({ failure }) => failure);
  return { tickets, loops: await loopsIn(project), problems };
}

/** Lists the active and then the recent tickets. It writes nothing, and reads only each journal's end. */
export async function overview(project: Project): Promise<Status> {
  const [active, recent] = await Promise.all([
    activeJournals(project.layout, readTail),
    recentJournals(project.layout, readTail),
  ]);
  // A ticket that ends between the two reads appears in both.
  const byId = new Map(
    [...active.readable, ...recent.readable].map((entries) => [lastEntryOf(entries).state.work.id, entries]),
  );
  const tickets = await Promise.all([...byId.values()].map((entries) => viewOf(project, entries)));
  return { tickets, loops: await loopsIn(project), problems: active.damaged.map(({ failure }) => failure) };
}

/** Returns a ticket's whole journal. Without an id, it uses the only active ticket, or else the latest. */
export async function log(project: Project, id?: string): Promise<Result<Entry[]>> {
  const chosen =
    id === undefined ? await chooseTicket(project, undefined) : await readTicketJournal(project, id);
  return chosen ?? (await recentJournals(project.layout)).readable[0] ?? [];
}
