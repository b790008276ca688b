import { randomBytes, randomInt } from 'node:crypto';
import { mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cancelled, failure, type Result } from '../model/failure.ts';
import { exists, listFolder, retryIfBusy } from './files.ts';
import { hasHeartbeat, isListening, listenAt, startHeartbeat } from './life-signs.ts';
import { isAlive, ownIdentity, placeOf, type ProcessIdentity } from './process-identity.ts';

// A lock is a folder. A contender puts a file named after itself there, and then looks: if it is the
// only live one, it has the lock. Two cannot both see themselves alone, since each writes before it
// looks. And as no name is used twice, a dead process's file can be removed without a race, which is
// what a single lock file that is taken over cannot offer.

export interface Lock {
  release(): Promise<void>;
  /** False if a process under another kernel took the lock while this one was suspended. */
  isStillHeld(): Promise<boolean>;
}

interface Entry {
  name: string;
  pid: number;
  isHeld: boolean;
}

const entryName = /^((\d+)-(\w+)-[0-9a-z]+(?:_(\w+))?)\.(?:wanted|held)$/;
const maxTies = 300;

const remove = (file: string) => retryIfBusy(() => rm(file, { force: true }));

/** Takes the lock unless a live process has it. A dead process's lock is taken at once. */
export async function tryLock(folder: string): Promise<Lock | { ownerPid: number }> {
  await mkdir(folder, { recursive: true });
  let own: Contender | undefined;
  try {
    for (let ties = 0; ; ties++) {
      const ownName = own?.name ?? '';
      const rivals = (await liveEntries(folder, true)).filter(({ name }) => name !== ownName);
      const rival = rivals.find((entry) => entry.isHeld) ?? rivals[0];
      if (!rival && own) return await own.hold();
      if (!rival) {
        own = await contend(folder);
        continue;
      }
      const givesUp = rival.isHeld || ties >= maxTies;
      // In a tie the first name stays and the others step back, so that one of them always gets through.
      if (givesUp || rivals.some(({ name }) => name < ownName)) {
        await own?.leave();
        own = undefined;
      }
      if (givesUp) return { ownerPid: rival.pid };
      await sleep(randomInt(2, 10));
    }
  } catch (error) {
    await own?.leave();
    throw error;
  }
}

type Contender = Awaited<ReturnType<typeof contend>>;

async function contend(folder: string) {
  const { pid, started, space = '' } = await ownIdentity();
  const name = `${pid}-${started}-${randomBytes(4).toString('hex')}_${space}`;
  const stem = path.join(folder, name);
  const stopListening = await listenAt(`${stem}.socket`);
  await writeFile(`${stem}.wanted`, '').catch(async (error: unknown) => {
    await stopListening();
    throw error;
  });
  const stopHeartbeat = startHeartbeat(`${stem}.wanted`);
  async function leave(): Promise<void> {
    stopHeartbeat();
    await remove(`${stem}.held`);
    await remove(`${stem}.wanted`);
    await stopListening();
  }
  async function hold(): Promise<Lock> {
    // The first file stays: a rival that lists the folder during a rename could miss both names.
    await writeFile(`${stem}.held`, '');
    return { release: leave, isStillHeld: () => exists(`${stem}.held`) };
  }
  return { name, leave, hold };
}

/** The process that has the lock, if one has. Changes nothing. */
export async function lockOwner(folder: string): Promise<number | undefined> {
  return (await liveEntries(folder, false)).find((entry) => entry.isHeld)?.pid;
}

/** Waits its turn, runs `work`, and lets go. */
export async function withLock<T>(
  folder: string,
  work: () => Promise<T>,
  { timeoutMs = 600_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<Result<T>> {
  const pollMs = 20;
  // Counting polls, not reading the clock, keeps a laptop's sleep from using up the wait.
  for (let waitedMs = 0; ; waitedMs += pollMs) {
    if (signal?.aborted) return cancelled();
    const lock = await tryLock(folder);
    if ('release' in lock) return work().finally(() => lock.release());
    if (waitedMs >= timeoutMs) {
      const cause = `Process ${lock.ownerPid} has held ${folder} for too long.`;
      return failure('busy', cause, 'Let that process finish, or stop it, then try again.');
    }
    await sleep(randomInt(pollMs / 2, pollMs * 1.5));
  }
}

async function liveEntries(folder: string, removesDead: boolean): Promise<Entry[]> {
  const files = await listFolder(folder);
  const live: Entry[] = [];
  const seen = new Set<string>();
  for (const file of files) {
    const [, name, pid, started = '', space] = entryName.exec(file) ?? [];
    if (name === undefined || seen.has(name)) continue;
    seen.add(name);
    const stem = path.join(folder, name);
    if (await isOwnerAlive({ pid: Number(pid), started, space }, stem, removesDead))
      live.push({ name, pid: Number(pid), isHeld: files.includes(`${name}.held`) });
    else if (removesDead)
      for (const ending of ['held', 'socket', 'wanted']) await remove(`${stem}.${ending}`);
  }
  return live;
}

async function isOwnerAlive(owner: ProcessIdentity, stem: string, mustBeSure: boolean): Promise<boolean> {
  const place = await placeOf(owner.space);
  if (place === 'here') return isAlive(owner);
  const listens = place === 'other-namespace' ? await isListening(`${stem}.socket`) : undefined;
  return listens ?? hasHeartbeat(`${stem}.wanted`, mustBeSure);
}
