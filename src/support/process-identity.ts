import { execFile } from 'node:child_process';
import { readFile, readlink } from 'node:fs/promises';
import path from 'node:path';
import { promisify } from 'node:util';
import { errorCode } from './files.ts';
import { once } from './memoize.ts';
import { digest } from './text.ts';

const bootIdFile = '/proc/sys/kernel/random/boot_id';

/** Process ids are reused, so a process is its id together with the moment that it started. */
export interface ProcessIdentity {
  pid: number;
  started: string;
  /** Where the id is valid, as `ownSpace` gives it. Without it, the id is taken to be valid here. */
  space?: string;
}

/** Names the running kernel, and after an underscore the PID namespace, in which this process's ids are valid. */
export const ownSpace = once(async () => {
  const [boot, ...namespaces] = await Promise.all(
    [readFile(bootIdFile, 'utf8'), readlink('/proc/self/ns/pid'), readlink('/proc/self/ns/time')].map(
      (read) => read.catch(() => ''),
    ),
  );
  return [`${process.platform} ${boot ?? ''}`, namespaces.join()]
    .map((text) => digest(text).slice(0, 8))
    .join('_');
});

/** After a restart, the kernel is another one too. */
export async function placeOf(
  space: string | undefined,
): Promise<'here' | 'other-namespace' | 'other-kernel'> {
  const here = await ownSpace();
  if (space === undefined || space === here) return 'here';
  return space.split('_')[0] === here.split('_')[0] ? 'other-namespace' : 'other-kernel';
}

const unknownStart = 'unknown';
let own: Promise<ProcessIdentity> | undefined;

export function ownIdentity(): Promise<ProcessIdentity> {
  own ??= Promise.all([identify(process.pid), ownSpace()]).then(([found, space]) => ({
    pid: process.pid,
    started: found?.started ?? unknownStart,
    space,
  }));
  return own;
}

/** Undefined if no such process runs. One that is stopped or asleep still runs. */
export async function identify(pid: number): Promise<ProcessIdentity | undefined> {
  if (!isTaken(pid)) return undefined;
  try {
    const started = await startOf(pid);
    return started === undefined ? undefined : { pid, started: digest(started).slice(0, 10) };
  } catch {
    return { pid, started: unknownStart };
  }
}

function isTaken(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}

/**
 * In doubt a process counts as alive: waiting for a dead one is safer than robbing a live one. So an answer
 * may be kept for `keepMs`, as long as some process has the id.
 */
export function aliveCheck(
  keepMs: number,
  machine = { isTaken, identify, now: () => performance.now() },
): (identity: ProcessIdentity) => Promise<boolean> {
  const kept = new Map<string, { atMs: number; found: Promise<ProcessIdentity | undefined> }>();
  return async ({ pid, started, space }) => {
    if (space !== undefined && (await placeOf(space)) === 'other-namespace') return true;
    if (!machine.isTaken(pid)) return false;
    const atMs = machine.now();
    for (const [key, answer] of kept) if (atMs - answer.atMs >= keepMs) kept.delete(key);
    // Not by the id alone: what was found of an id's last process would pass its next one for dead.
    const key = `${pid} ${started}`;
    const answer = kept.get(key) ?? {
      atMs,
      found: pid === process.pid ? ownIdentity() : machine.identify(pid),
    };
    kept.set(key, answer);
    const now = (await answer.found)?.started;
    return now !== undefined && (now === started || now === unknownStart || started === unknownStart);
  };
}

/** Locks are polled, and only Linux tells a start time without a program being started. PowerShell is slow. */
const keepMsOn: Partial<Record<NodeJS.Platform, number>> = { linux: 0, win32: 30_000 };

export const isAlive = aliveCheck(keepMsOn[process.platform] ?? 1000);

/** By its full path, since Windows looks for a bare name in the current folder first. */
function windowsStartCommand(pid: number, systemRoot = 'C:\\Windows'): [string, string[]] {
  // Only CIM tells the start of a service, and after a restart one may well have a dead owner's id.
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

/** Undefined for a zombie, which has died though its parent has not yet asked how. */
async function startOf(pid: number): Promise<string | undefined> {
  if (process.platform === 'linux') {
    const [stat, boot] = await Promise.all([
      readFile(`/proc/${pid}/stat`, 'utf8'),
      readFile(bootIdFile, 'utf8').catch(() => ''),
    ]);
    const fields = statFields(stat);
    return fields && `${boot} ${fields[19] ?? ''}`;
  }
  const run = promisify(execFile);
  if (process.platform === 'win32') {
    const options = { windowsHide: true, timeout: 30_000 };
    return (await run(...windowsStartCommand(pid, process.env.SystemRoot), options)).stdout.trim();
  }
  const env = { LC_ALL: 'C', TZ: 'UTC' };
  const { stdout } = await run('/bin/ps', ['-o', 'state=,lstart=', '-p', String(pid)], { env });
  const [state = '', ...time] = stdout.trim().split(/\s+/);
  return state.startsWith('Z') ? undefined : time.join(' ');
}

/** The fields of Linux's /proc/PID/stat from the state on. Undefined for a zombie, which has died. */
export function statFields(stat: string): string[] | undefined {
  // The second field is the program's name in brackets, which may hold anything.
  const fields = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return fields[0] === 'Z' || fields[0] === 'X' ? undefined : fields;
}
