// Gives the conductor sole access to its folder or a task such as `merge`, and reads the newest journals. Each
// function combines a lock on this machine with the store's claim across machines.
import { mkdir } from 'node:fs/promises';
import { failed, failure, type Result } from '../model/failure.ts';
import type { FolderWork, NamedClaim, JournalReader } from '../model/ports/store.ts';
import { storeFor, type Project } from '../model/project.ts';
import type { Services } from '../model/services.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { catchDiskErrors, diskFailure } from '../support/files.ts';
import { lockOwner, tryLock, withLock } from '../support/lock.ts';

/** Runs `work` while no other process holds `name`. It fails as `busy` if one does. */
export async function exclusively<T>(
  project: Project,
  services: Services,
  name: string,
  work: (claim: NamedClaim) => Promise<Result<T>>,
): Promise<Result<T>> {
  const { layout } = project;
  try {
    const store = await storeFor(project);
    await prepareMemoryDir(layout);
    const lock = await tryLock(layout.lock(name));
    if ('ownerPid' in lock)
      return failure(
        'busy',
        `Process ${lock.ownerPid} is already working on ${name}.`,
        'Let it finish, then try again.',
      );
    return await store.withClaim(services, name, work).finally(() => lock.release());
  } catch (error) {
    return diskFailure(error);
  }
}

/** Runs `work` as the only writer of `layout.conductor`. */
export async function withConductorFolder<T>(
  project: Project,
  services: Services,
  { waitMs }: { waitMs: number },
  work: FolderWork<T>,
): Promise<Result<T>> {
  const { layout } = project;
  try {
    const store = await storeFor(project);
    await mkdir(layout.conductor, { recursive: true });
    await prepareMemoryDir(layout);
    const untilMs = performance.now() + waitMs;
    const run = () => store.withConductorFolder(services, untilMs, work);
    return await withLock(layout.lock('conductor'), run, { timeoutMs: waitMs });
  } catch (error) {
    return diskFailure(error);
  }
}

/** Returns a function that reads a ticket's newest journal, and whether any process or machine owns it. */
export async function journalReader(project: Project, services: Services): Promise<Result<JournalReader>> {
  const reader = await (await storeFor(project)).journalReader(services).catch(diskFailure);
  if (failed(reader)) return reader;
  return catchDiskErrors(async (id: string) => {
    // The lock is checked first. An owner that exits in between has written its last entry by then.
    const isOwned = (await lockOwner(project.layout.ticketLock(id))) !== undefined;
    const found = await reader(id);
    return failed(found) ? found : { entries: found.entries, isOwned: isOwned || found.isOwned };
  });
}
