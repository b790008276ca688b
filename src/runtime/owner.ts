// The owner is the one process that may write a ticket's journal. This file recovers the journal after the
// previous owner, and writes new entries.
import { unjournalledSpending } from '../effects/budget/unjournalled-spending.ts';
import type { Entry } from '../model/entry.ts';
import type { Event } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import type { TicketClaim } from '../model/ports/store.ts';
import type { Project } from '../model/project.ts';
import { isActive } from '../model/run.ts';
import { artifactsIn } from '../store/artifacts.ts';
import { listAsActive, listAsFinished } from '../store/journal-index.ts';
import { appendEntry, readJournal, repairJournal } from '../store/journal.ts';
import { backUpTicketFile } from '../store/local/checkout-files.ts';
import { refreshCurrentTicket } from '../store/readable/current-ticket.ts';
import { refreshEscalation } from '../store/readable/escalation-file.ts';
import { appendToLogs, repairLogs } from '../store/readable/logs.ts';
import { takeRequests } from '../store/requests.ts';
import { diskFailure } from '../support/files.ts';
import type { Lock } from '../support/lock.ts';
import { decide } from '../workflow/decide.ts';
import { stopLeftovers } from './before-command.ts';

type WithoutTime<E> = E extends unknown ? Omit<E, 'at'> : never;

/** A ticket that this process has taken with `holdTicket`. */
export interface HeldTicket {
  project: Project;
  id: string;
  lock: Lock;
  claim: TicketClaim;
}

export interface Owner {
  /** The last entry as the previous owner left it, with any waiting request applied. */
  recovered: Entry | undefined;
  /** The journal's last entry, which holds the ticket's state. It is undefined before the first claim. */
  last(): Entry | undefined;
  /** Applies the event to the state, and returns once the new entry is on disk. It fails if the event does not apply. */
  record(event: WithoutTime<Event>): Promise<Result<Entry>>;
}

export class LockLost extends Error {}

/** Repairs whatever a crash of the previous owner left behind, and opens the journal for writing. */
export async function recoverJournal(held: HeldTicket): Promise<Result<Owner>> {
  const { project, id } = held;
  const { layout, host } = project;
  const journal = await readJournal(layout.journal(id));
  if (failed(journal)) return journal;
  const savedAs = await repairJournal(layout.journal(id), journal);
  if (savedAs) notify(host, `The journal's last line was cut short. It is set aside as ${savedAs}.`);

  const last = journal.entries.at(-1);
  if (last && isActive(last.state)) {
    await stopLeftovers(project, held.claim.services.processes, last.state);
    await listAsActive(layout, id);
    await repairLogs(layout, journal.entries);
    await refreshEscalation(layout, last);
    await refreshCurrentTicket(project);
  }

  const writer = createWriter(held, last);
  // Requests that the previous owner never saw are older than this command, so they come first.
  if (last)
    void (await takeRequests(
      layout,
      last.state.work,
      async (request) => void (await writer.record(request)),
    ));
  const recovered = writer.last();
  const spending = recovered
    ? await unjournalledSpending(recovered.state, artifactsIn(layout.ticket(id)))
    : [];
  for (const event of spending) void (await writer.record(event));
  return { ...writer, recovered };
}

function createWriter({ project, id, lock }: HeldTicket, last: Entry | undefined): Omit<Owner, 'recovered'> {
  const { layout, host } = project;
  let queue: Promise<unknown> = Promise.resolve();

  async function write(event: WithoutTime<Event>): Promise<Result<Entry>> {
    const nextEntry = decide(last, { ...event, at: new Date().toISOString() });
    if (failed(nextEntry)) return nextEntry;
    if (!(await lock.isStillHeld())) throw new LockLost();
    const question = last?.state.escalation;
    if (event.type === 'answer' && question?.denied) {
      const { applyDenialAnswer } = await import('./denial-answers.ts');
      const problem = await applyDenialAnswer(project, question, event.option).catch(diskFailure);
      if (problem) return problem;
    }
    if (event.type === 'claim' || event.type === 'settled') await listAsActive(layout, id);
    const entry = await appendEntry(layout.journal(id), nextEntry);
    last = entry;
    await appendToLogs(layout, entry);
    if (entry.from !== entry.to) await refreshEscalation(layout, entry);
    if (!['card-updated', 'remembered', 'spent'].includes(event.type))
      await refreshCurrentTicket(project, entry);
    if (layout.dataFolder) await backUpTicketFile(layout.dataFolder, entry.state);
    if (!isActive(entry.state)) await listAsFinished(layout, id);
    host.onProgress({ kind: 'entry', id, entry });
    return entry;
  }

  return {
    last: () => last,
    // Writes are queued. After one throws, the file may end in half a line, so all later writes throw too.
    record(event) {
      const written = queue.then(() => write(event));
      queue = written;
      return written;
    },
  };
}
