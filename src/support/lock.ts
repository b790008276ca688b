// A lock between processes, which is a folder. A contender (a process that wants it) writes its own file there
// and lists the folder: if it is the only live contender, it has the lock. Each writes before it lists, so two
// cannot both find themselves alone. No name is used twice, so a dead process's file can be removed without
// the race that taking over a single lock file has.
import { randomBytes, randomInt } from 'node:crypto';
import { once } from 'node:events';
import { mkdir, rm, writeFile, open, stat, utimes } from 'node:fs/promises';
import { connect, createServer } from 'node:net';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { cancelled, failure, type Result } from '../model/failure.ts';
import { exists, listFolder, retryIfBusy, errorCode, ifExists } from './files.ts';
import { isAlive, ownIdentity, comparePidSpace, type ProcessIdentity } from './process-identity.ts';

export interface Lock {
  release(): Promise<void>;
  /** False if a process under another kernel took the lock while this one was suspended. */
  isStillHeld(): Promise<boolean>;
}

interface LiveContender {
  name: string;
  pid: number;
  isHeld: boolean;
}

const contenderFile = /^((\d+)-(\w+)-[0-9a-z]+(?:_(\w+))?)\.(?:wanted|held)$/;
const maxTies = 300;

const remove = (file: string) => retryIfBusy(() => rm(file, { force: true }));

/** Takes the lock unless a live process has it. A dead process's lock is taken at once. */
export async function tryLock(folder: string): Promise<Lock | { ownerPid: number }> {
  await mkdir(folder, { recursive: true });
  let own: Contender | undefined;
  try {
    for (let ties = 0; ; ties++) {
      const ownName = own?.name ?? '';
      const rivals = (await liveContenders(folder, true)).filter(({ name }) => name !== ownName);
      const rival = rivals.find((contender) => contender.isHeld) ?? rivals[0];
      if (!rival && own) return await own.acquire();
      if (!rival) {
        own = await addContender(folder);
        continue;
      }
      const givesUp = rival.isHeld || ties >= maxTies;
      // In a tie the lowest name stays and the others withdraw, so that one always succeeds.
      if (givesUp || rivals.some(({ name }) => name < ownName)) {
        await own?.withdraw();
        own = undefined;
      }
      if (givesUp) return { ownerPid: rival.pid };
      await sleep(randomInt(2, 10));
    }
  } catch (error) {
    await own?.withdraw();
    throw error;
  }
}

type Contender = Awaited<ReturnType<typeof addContender>>;

async function addContender(folder: string) {
  const { pid, started, space = '' } = await ownIdentity();
  const name = `${pid}-${started}-${randomBytes(4).toString('hex')}_${space}`;
  const basePath = path.join(folder, name);
  const stopListening = await listenAt(`${basePath}.socket`);
  await writeFile(`${basePath}.wanted`, '').catch(async (error: unknown) => {
    await stopListening();
    throw error;
  });
  const stopHeartbeat = startHeartbeat(`${basePath}.wanted`);
  async function withdraw(): Promise<void> {
    stopHeartbeat();
    await remove(`${basePath}.held`);
    await remove(`${basePath}.wanted`);
    await stopListening();
  }
  async function acquire(): Promise<Lock> {
    // This adds a second file, since a rival that lists the folder during a rename could miss both names.
    await writeFile(`${basePath}.held`, '');
    return { release: withdraw, isStillHeld: () => exists(`${basePath}.held`) };
  }
  return { name, withdraw, acquire };
}

/** Returns the id of the process that holds the lock, if any. It changes nothing. */
export async function lockOwner(folder: string): Promise<number | undefined> {
  return (await liveContenders(folder, false)).find((contender) => contender.isHeld)?.pid;
}

/** Waits for the lock, runs `work`, and releases the lock. */
export async function withLock<T>(
  folder: string,
  work: () => Promise<T>,
  { timeoutMs = 600_000, signal }: { timeoutMs?: number; signal?: AbortSignal } = {},
): Promise<Result<T>> {
  const pollMs = 20;
  // The wait is counted in polls and not by the clock, so that a laptop's sleep does not use it up.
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

async function liveContenders(folder: string, removesDead: boolean): Promise<LiveContender[]> {
  const files = await listFolder(folder);
  const live: LiveContender[] = [];
  const seen = new Set<string>();
  for (const file of files) {
    const [, name, pid, started = '', space] = contenderFile.exec(file) ?? [];
    if (name === undefined || seen.has(name)) continue;
    seen.add(name);
    const basePath = path.join(folder, name);
    if (await isOwnerAlive({ pid: Number(pid), started, space }, basePath, removesDead))
      live.push({ name, pid: Number(pid), isHeld: files.includes(`${name}.held`) });
    else if (removesDead)
      for (const ending of ['held', 'socket', 'wanted']) await remove(`${basePath}.${ending}`);
  }
  return live;
}

async function isOwnerAlive(owner: ProcessIdentity, basePath: string, mustBeSure: boolean): Promise<boolean> {
  const location = await comparePidSpace(owner.space);
  if (location === 'here') return isAlive(owner);
  const listens = location === 'other-namespace' ? await isListening(`${basePath}.socket`) : undefined;
  return listens ?? hasHeartbeat(`${basePath}.wanted`, mustBeSure);
}

// A process id means nothing in another PID namespace, such as a container's, or under another kernel, such
// as that of Docker Desktop or WSL. So a lock's owner also listens on a socket, and regularly touches a file.

const heartbeatMs = 2000;
const staleAfterMs = 30_000;

/** A socket's path may have only 107 bytes, so it is reached through a descriptor of its folder. */
async function shortPathOf(file: string) {
  const folder = await open(path.dirname(file));
  return { path: `/proc/self/fd/${folder.fd}/${path.basename(file)}`, close: () => folder.close() };
}

/**
 * Listens on a socket, which the kernel closes when this process dies and keeps open while it is stopped.
 * Only on Linux, and only if the file system has sockets. Returns a function that removes it.
 */
async function listenAt(socket: string): Promise<() => Promise<void>> {
  if (process.platform !== 'linux') return () => Promise.resolve();
  const short = await shortPathOf(socket);
  const server = createServer((connection) => connection.destroy()).unref();
  server.on('error', () => undefined).listen(short.path);
  await once(server, 'listening').catch(() => undefined);
  return () => {
    server.close();
    return short.close();
  };
}

/** Whether a process under this kernel listens on the socket. Undefined if that cannot be told. */
async function isListening(socket: string): Promise<boolean | undefined> {
  const short = await shortPathOf(socket);
  const connection = connect(short.path);
  try {
    await once(connection, 'connect');
    return true;
  } catch (error) {
    // EAGAIN means that the queue is full, because the listener is stopped.
    return { ECONNREFUSED: false, EAGAIN: true }[errorCode(error) ?? ''];
  } finally {
    connection.destroy();
    await short.close();
  }
}

/** Touches the file regularly. Returns a function that stops it. */
function startHeartbeat(file: string): () => void {
  const beat = () => void utimes(file, new Date(), new Date()).catch(() => undefined);
  const timer = setInterval(beat, heartbeatMs).unref();
  return () => clearInterval(timer);
}

/**
 * Whether the file was touched recently. With `mustBeSure`, an old file is watched for two more beats, because
 * the clocks may differ or the laptop may have just woken.
 */
async function hasHeartbeat(file: string, mustBeSure: boolean): Promise<boolean> {
  const touchedAt = async () => (await ifExists(stat(file)))?.mtimeMs;
  const before = await touchedAt();
  if (before === undefined) return false;
  if (Math.abs(Date.now() - before) < staleAfterMs) return true;
  if (!mustBeSure) return false;
  await sleep(2.5 * heartbeatMs);
  return ((await touchedAt()) ?? before) !== before;
}
