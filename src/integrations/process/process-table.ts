import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { execa } from 'execa';
import { markersOf, markerVariable } from '../../support/markers.ts';
import { statFields } from '../../support/proc-stat.ts';

/** A live process on Linux or macOS. */
export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** Tells this process from a later one with its id. */
  started: string;
  markers: string[];
}

/** With `onlyYounger`, the markers of a process that is older than this one may be left unread. */
export function readProcessTable({ onlyYounger }: { onlyYounger: boolean }): Promise<ProcessRow[]> {
  return process.platform === 'linux' ? readProc(onlyYounger) : readPs();
}

const maxPasses = 4;
const kernelThreadFlag = 0x200000;
const execMs = 20;

async function readProc(onlyYounger: boolean): Promise<ProcessRow[]> {
  const oldest = onlyYounger ? Number(readStat('self')?.started ?? 0) : 0;
  const seen = new Set<string>();
  const rows: ProcessRow[] = [];
  // A daemon forks and exits. If it does so after the listing, its child is only in the next one.
  for (let pass = 0; pass < maxPasses; pass++) {
    const fresh = listProc().filter((name) => !seen.has(name));
    if (fresh.length === 0) break;
    for (const name of fresh) seen.add(name);
    const found = fresh.flatMap((name) => readStat(name) ?? []);
    const withMarkers = async (row: ProcessRow) =>
      Number(row.started) < oldest ? row : { ...row, markers: await readMarkers(row.pid) };
    rows.push(...(await Promise.all(found.map(withMarkers))));
  }
  return rows;
}

function listProc(): string[] {
  try {
    // If /proc belongs to another PID namespace, its ids name unrelated processes in this one.
    if (readlinkSync('/proc/self') !== String(process.pid)) return [];
    return readdirSync('/proc').filter((name) => /^\d+$/.test(name));
  } catch {
    return [];
  }
}

/** Synchronous, as the kernel answers from memory, several times faster than through the thread pool. */
function readStat(name: string): ProcessRow | undefined {
  let stat: string;
  try {
    stat = readFileSync(`/proc/${name}/stat`, 'latin1');
  } catch {
    return undefined;
  }
  const fields = statFields(stat);
  if (!fields || Number(fields[6]) & kernelThreadFlag) return undefined;
  const [, parent, group] = fields;
  const started = fields[19] ?? '';
  return { pid: parseInt(stat), parent: Number(parent), group: Number(group), started, markers: [] };
}

async function readMarkers(pid: number): Promise<string[]> {
  const read = () => readFile(`/proc/${pid}/environ`, 'utf8').catch(() => undefined);
  let text = await read();
  // A process shows no environment while it changes from one program to another.
  if (text === '') text = await sleep(execMs).then(read);
  const entry = text?.split('\0').find((pair) => pair.startsWith(`${markerVariable}=`));
  return markersOf({ [markerVariable]: entry?.slice(markerVariable.length + 1) });
}

export const psColumns = 'pid=,ppid=,pgid=,state=,lstart=,command=';

async function readPs(): Promise<ProcessRow[]> {
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, extendEnv: false, reject: false, timeout: 30_000 };
  const { stdout, failed } = await execa('/bin/ps', ['-axwwE', '-o', psColumns], options);
  return failed ? [] : parsePs(stdout);
}

/** Reads `psColumns`. The environment follows the command, with only spaces between its variables. */
export function parsePs(text: string): ProcessRow[] {
  const columns = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w+ +\w+ +\d+ [\d:]+ \d+) (.*)$/;
  const marked = new RegExp(` ${markerVariable}=([^ ]+(?: [^ =]+(?= |$))*)`, 'g');
  return text.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, started, command = ''] = columns.exec(line) ?? [];
    if (started === undefined || state?.startsWith('Z')) return [];
    const markers = [...command.matchAll(marked)].flatMap((match) =>
      markersOf({ [markerVariable]: match[1] }),
    );
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started, markers }];
  });
}
