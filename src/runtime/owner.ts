// Taking a ticket: its lock, recovery from however the last owner ended, and the one way to its journal.
import type { Entry } from '../model/entry.ts';
import type { Event } from '../model/event.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import type { Processes } from '../model/ports/processes.ts';
import type { Progress } from '../model/progress.ts';
import { isActive } from '../model/work.ts';
import { listAsActive, listAsFinished } from '../store/journal-index.ts';
import { appendEntry, mendJournal, readJournal } from '../store/journal.ts';
import { prepareMemory } from '../store/layout.ts';
import { backUpTicketFile } from '../store/local/checkout-files.ts';
import { appendToLogs, repairLogs } from '../store/readable/logs.ts';
import { refreshCurrentTicket, refreshEscalation } from '../store/readable/refresh.ts';
import { takeRequests } from '../store/requests.ts';
import { tryLock, type Lock } from '../support/lock.ts';
import { decide } from '../workflow/decide.ts';
import { stopLeftovers } from './leftovers.ts';

type Untimed<E> = E extends unknown ? Omit<E, 'at'> : never;

export interface Owner {
  /** The journal's last line, which is the ticket's state. Undefined before the first claim. */
  last(): Entry | undefined;
  /** Decides, writes the line, and only then returns. An event that does not apply is refused. */
  record(event: Untimed<Event>): Promise<Result<Entry>>;
}

export interface OwnerOptions {
  layout: Layout;
  processes: Pick<Processes, 'sweep'>;
  onProgress: (progress: Progress) => void;
  /** Wraps all that is done under the lock, and may first replace the journal. */
  within?: <T>(run: () => Promise<Result<T>>) => Promise<Result<T>>;
  /** Runs once the lock is held, and may move the ticket's folder away. */
  beforeReading?: () => Promise<Result>;
}

class LockLost extends Error {}

/** Runs `use` as the ticket's only owner. */
export async function asOwner<T>(
  id: string,
  options: OwnerOptions,
  use: (owner: Owner) => Promise<Result<T>>,
): Promise<Result<T>> {
  await prepareMemory(options.layout);
  const lock = await tryLock(options.layout.ticketLock(id));
  if ('ownerPid' in lock) {
    const fix = `Watch it with \`tflo log --follow ${id}\`, or stop it with \`tflo pause ${id}\`.`;
    return failure('busy', `Process ${lock.ownerPid} is already working on ticket ${id}.`, fix);
  }
  const held = lock;
  async function run(): Promise<Result<T>> {
    const entries = (await options.beforeReading?.()) ?? (await recover(id, options));
    if (failed(entries)) return entries;
    const owner = createOwner(id, entries.at(-1), held, options);
    const work = owner.last()?.state.work;
    // Requests that the last owner never saw are older than this command, so they come first.
    if (work) await takeRequests(options.layout, work, async (request) => void (await owner.record(request)));
    return use(owner);
  }
  try {
    return await (options.within ? options.within(run) : run());
  } catch (error) {
    if (!(error instanceof LockLost)) throw error;
    const cause = `This process has lost its lock on ticket ${id}, as happens when it is suspended for long.`;
    return failure('busy', cause, `\`tflo status ${id}\` shows where the ticket stands.`);
  } finally {
    await lock.release();
  }
}

async function recover(
  id: string,
  { layout, processes, onProgress }: OwnerOptions,
): Promise<Result<Entry[]>> {
  const notify = (text: string) => onProgress({ kind: 'notice', text });
  const journal = await readJournal(layout.journal(id));
  if (failed(journal)) return journal;
  const aside = await mendJournal(layout.journal(id), journal);
  if (aside) notify(`The journal's last line was cut short. It is set aside as ${aside}.`);

  const last = journal.entries.at(-1);
  if (!last || !isActive(last.state)) return journal.entries;
  const stopped = await stopLeftovers(last.state, processes);
  if (stopped) notify(stopped);
  await listAsActive(layout, id);
  await repairLogs(layout, journal.entries);
  await refreshEscalation(layout, last);
  await refreshCurrentTicket(layout, notify);
  return journal.entries;
}

function createOwner(
  id: string,
  recovered: Entry | undefined,
  lock: Lock,
  { layout, onProgress }: OwnerOptions,
): Owner {
  let last = recovered;
  let queue: Promise<unknown> = Promise.resolve();

  async function write(event: Untimed<Event>): Promise<Result<Entry>> {
    const decided = decide(last, { ...event, at: new Date().toISOString() });
    if (failed(decided)) return decided;
    if (!(await lock.isStillHeld())) throw new LockLost();
    if (event.type === 'claim' || event.type === 'settled') await listAsActive(layout, id);
    const entry = await appendEntry(layout.journal(id), decided);
    last = entry;
    await appendToLogs(layout, entry);
    if (entry.from !== entry.to) await refreshEscalation(layout, entry);
    if (!['card-updated', 'remembered', 'spent'].includes(event.type))
      await refreshCurrentTicket(layout, (text) => onProgress({ kind: 'notice', text }), entry);
    if (layout.store) await backUpTicketFile(layout.store, entry.state);
    if (!isActive(entry.state)) await listAsFinished(layout, id);
    onProgress({ kind: 'entry', id, entry });
    return entry;
  }

  return {
    last: () => last,
    // One write at a time. After one has thrown, the file may end in half a line, so the rest throw too.
    record(event) {
      const written = queue.then(() => write(event));
      queue = written;
      return written;
    },
  };
}
