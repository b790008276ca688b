// What the conductor needs to itself, or needs the newest of, on one machine or on several.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import type { Entry } from '../model/entry.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import type { Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { readJournal } from '../store/journal.ts';
import { prepareMemory } from '../store/layout.ts';
import type { FolderWork, Held } from '../store/remote/remote-access.ts';
import { diskFailure, readIfExists } from '../support/files.ts';
import { lockOwner, tryLock, withLock } from '../support/lock.ts';

export type { Held };

export type JournalReader = (id: string) => Promise<Result<{ entries: Entry[]; isOwned: boolean }>>;

const remote = () => import('../store/remote/remote-access.ts');
const nothingToDo = () => Promise.resolve(undefined);

/** Runs `work` while no other process has `name`. If one has, that is a `busy` failure. */
export function exclusively<T>(
  project: Project,
  services: Services,
  name: string,
  work: (held: Held) => Promise<Result<T>>,
): Promise<Result<T>> {
  const { layout, settings } = project;
  async function run(): Promise<Result<T>> {
    await prepareMemory(layout);
    const lock = await tryLock(layout.lock(name));
    if ('ownerPid' in lock)
      return failure(
        'busy',
        `Process ${lock.ownerPid} is already working on ${name}.`,
        'Let it finish, then try again.',
      );
    const alone: Held = {
      signal: new AbortController().signal,
      confirm: nothingToDo,
    };
    const done = settings.shared
      ? remote().then(({ withClaim }) => withClaim(services, name, work))
      : work(alone);
    return done.finally(() => lock.release());
  }
  return run().catch(diskFailure);
}

/** Runs `work` as the only writer of `layout.conductor`. */
export function withConductorFolder<T>(
  project: Project,
  services: Services,
  { waitMs }: { waitMs: number },
  work: FolderWork<T>,
): Promise<Result<T>> {
  const { layout, settings } = project;
  async function run(): Promise<Result<T>> {
    await mkdir(layout.conductor, { recursive: true });
    await prepareMemory(layout);
    const untilMs = performance.now() + waitMs;
    const use = async () =>
      settings.shared
        ? (await remote()).withSharedFolder(project, services, untilMs, work)
        : work(nothingToDo, nothingToDo);
    return withLock(layout.lock('conductor'), use, { timeoutMs: waitMs });
  }
  return run().catch(diskFailure);
}

/** The newest copy of one file of the conductor's folder. It takes no claim, and changes no file. */
export function readConductorFile(
  project: Project,
  services: Services,
  name: string,
): Promise<Result<string | undefined>> {
  const text = project.settings.shared
    ? remote().then(({ newestConductorFile }) => newestConductorFile(project, services, name))
    : readIfExists(path.join(project.layout.conductor, name));
  return text.catch(diskFailure);
}

/** Gives any ticket's newest journal, and whether a live process or an unexpired claim has the ticket. */
export async function journalReader(project: Project, services: Services): Promise<Result<JournalReader>> {
  const { layout, settings } = project;
  const shared = settings.shared
    ? await (await remote()).sharedReader(project, services).catch(diskFailure)
    : undefined;
  if (failed(shared)) return shared;
  const readShared = shared;
  async function read(id: string): ReturnType<JournalReader> {
    // The lock is looked at first: an owner that leaves in between has written its last line by then.
    const isOwned = (await lockOwner(layout.ticketLock(id))) !== undefined;
    const found = await (readShared ? readShared(id) : readJournal(layout.journal(id)));
    return failed(found)
      ? found
      : { entries: found.entries, isOwned: isOwned || ('isOwned' in found && found.isOwned) };
  }
  return (id) => read(id).catch(diskFailure);
}
