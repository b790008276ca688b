// Tells whether a recorded process is still alive, although ids are reused and differ between containers.
import { readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from './files.ts';
import { once } from './memoize.ts';
import { digest } from './text.ts';

const bootIdFile = '/proc/sys/kernel/random/boot_id';

/** A process is identified by its id together with its start time. */
export interface ProcessIdentity {
  pid: number;
  /** A digest of its start time. */
  started: string;
  /** The kernel and PID namespace that the id belongs to, from `ownPidSpace`. If absent, this process's own. */
  space?: string;
}

/** Identifies this process's kernel and PID namespace, as a digest of each, joined by `_`. */
export const ownPidSpace = once(async () => {
  const [bootId, ...namespaces] = await Promise.all(
    [readFile(bootIdFile, 'utf8'), readlink('/proc/self/ns/pid'), readlink('/proc/self/ns/time')].map(
      (read) => read.catch(() => ''),
    ),
  );
  return [`${process.platform} ${bootId ?? ''}`, namespaces.join()]
    .map((text) => digest(text).slice(0, 8))
    .join('_');
});

/** Compares a result of `ownPidSpace` with this process's own. A kernel from before a reboot counts as another one. */
export async function comparePidSpace(space?: string): Promise<'here' | 'other-namespace' | 'other-kernel'> {
  const here = await ownPidSpace();
  if (space === undefined || space === here) return 'here';
  return space.split('_')[0] === here.split('_')[0] ? 'other-namespace' : 'other-kernel';
}

const unknownStart = 'unknown';

export const ownIdentity = once(async (): Promise<ProcessIdentity> => {
  const [found, space] = await Promise.all([identify(process.pid), ownPidSpace()]);
  return { pid: process.pid, started: found?.started ?? unknownStart, space };
});

/** Returns undefined if there is no such process. One that is stopped or asleep still counts. */
export async function identify(pid: number): Promise<ProcessIdentity | undefined> {
  if (!isPidInUse(pid)) return undefined;
  try {
    const started = await readStartTime(pid);
    return started === undefined ? undefined : { pid, started: digest(started).slice(0, 10) };
  } catch {
    return { pid, started: unknownStart };
  }
}

function isPidInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/**
 * Returns a function that says whether a process is alive. In doubt it says yes, since waiting for a dead
 * process is safer than taking a live one's lock. So it may cache an answer for `cacheMs` while the id is in use.
 */
export function createAliveCheck(
  cacheMs: number,
  machine = { isTaken: isPidInUse, identify, now: () => performance.now() },
): (identity: ProcessIdentity) => Promise<boolean> {
  const cache = new Map<string, { atMs: number; found: Promise<ProcessIdentity | undefined> }>();
  return async ({ pid, started, space }) => {
    if (space !== undefined && (await comparePidSpace(space)) === 'other-namespace') return true;
    if (!machine.isTaken(pid)) return false;
    const atMs = machine.now();
    for (const [key, answer] of cache) if (atMs - answer.atMs >= cacheMs) cache.delete(key);
    // The key includes the start time, so that a new process with the same id does not get the old one's answer.
    const key = `${pid} ${started}`;
    const lookUp = () => (pid === process.pid ? ownIdentity() : machine.identify(pid));
    const answer = cache.get(key) ?? { atMs, found: lookUp() };
    cache.set(key, answer);
    const currentStart = (await answer.found)?.started;
    return (
      currentStart !== undefined &&
      (currentStart === started || currentStart === unknownStart || started === unknownStart)
    );
  };
}

/** Waiting for a lock calls `isAlive` often. Outside Linux each lookup starts a program, so answers are cached. */
const cacheMsByPlatform: Partial<Record<NodeJS.Platform, number>> = { linux: 0, win32: 30_000 };

export const isAlive = createAliveCheck(cacheMsByPlatform[process.platform] ?? 1000);

/** Names PowerShell by its full path, since Windows looks for a bare name in the current folder first. */
function windowsStartCommand(pid: number, systemRoot = 'C:\\Windows'): [string, string[]] {
  // After a reboot, a service may have a dead lock owner's id. Only `Get-CimInstance` gives a service's start time.
  const script = [
    `$time = (Get-Process -Id ${pid}).StartTime`,
    `if (!$time) { $time = (Get-CimInstance Win32_Process -Filter 'ProcessId=${pid}').CreationDate }`,
    `$time.ToUniversalTime().ToString('s')`,
  ];
  return [
    path.win32.join(systemRoot, 'System32', 'WindowsPowerShell', 'v1.0', 'powershell.exe'),
    ['-NoProfile', '-NonInteractive', '-Command', script.join('; ')],
  ];
}

/** Returns undefined for a zombie, which is a dead process that its parent has not yet reaped. */
async function readStartTime(pid: number): Promise<string | undefined> {
  if (process.platform === 'linux') {
    const [stat, bootId] = await Promise.all([
      readFile(`/proc/${pid}/stat`, 'utf8'),
      readFile(bootIdFile, 'utf8').catch(() => ''),
    ]);
    const fields = statFields(stat);
    const startTime = fields?.[19] ?? '';
    return fields && `${bootId} ${startTime}`;
  }
  const run = promisify((await import('node:child_process')).execFile);
  if (process.platform === 'win32') {
    const options = { windowsHide: true, timeout: 30_000 };
    return (await run(...windowsStartCommand(pid, process.env.SystemRoot), options)).stdout.trim();
  }
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = await run('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { env });
  const [state = '', ...time] = stdout.trim().split(/\s+/);
  return state.startsWith('Z') ? undefined : time.join(' ');
}

/** Returns the fields of Linux's /proc/PID/stat from the state on, or undefined for a zombie. */
export function statFields(stat: string): string[] | undefined {
  // The second field is the program's name in brackets, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' || fields[0] === 'X' ? undefined : fields;
}
