// Lists the machine's processes from /proc on Linux and from `ps` on macOS. A tag is a label that tflo puts in the
// environment of each process that it starts.
import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { readFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { statFields } from '../../support/process-identity.ts';
import { splitProcessTags, processTagsVariable } from '../../support/process-tags.ts';

export interface ProcessRow {
  pid: number;
  parent: number;
  group: number;
  /** The start time, which distinguishes this process from a later one that reuses its id. */
  started: string;
  tags: string[];
}

/** `skipOlderTags` saves time by not reading the tags of processes that started before tflo. */
export function readProcessTable({ skipOlderTags }: { skipOlderTags: boolean }): Promise<ProcessRow[]> {
  return process.platform === 'linux' ? readProc(skipOlderTags) : readPs();
}

const maxListings = 4;
const kernelThreadFlag = 0x200000;
const execWaitMs = 20;

async function readProc(skipOlderTags: boolean): Promise<ProcessRow[]> {
  const earliestStart = skipOlderTags ? Number(readStat('self')?.started ?? 0) : 0;
  const seen = new Set<string>();
  const rows: ProcessRow[] = [];
  // A daemon forks and exits. If it does so after a listing, its child appears only in the next listing.
  for (let listing = 0; listing < maxListings; listing++) {
    const newPids = listProc().filter((name) => !seen.has(name));
    if (newPids.length === 0) break;
    for (const name of newPids) seen.add(name);
    const found = newPids.flatMap((name) => readStat(name) ?? []);
    const withTags = async (row: ProcessRow) =>
      Number(row.started) < earliestStart ? row : { ...row, tags: await readTags(row.pid) };
    rows.push(...(await Promise.all(found.map(withTags))));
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

/** The read is synchronous because the kernel answers from memory, several times faster than the thread pool. */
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
  return { pid: parseInt(stat), parent: Number(parent), group: Number(group), started, tags: [] };
}

async function readTags(pid: number): Promise<string[]> {
  const read = () => readFile(`/proc/${pid}/environ`, 'utf8').catch(() => undefined);
  let text = await read();
  // A process shows an empty environment while it is in the middle of `exec`.
  if (text === '') text = await sleep(execWaitMs).then(read);
  const entry = text?.split('\0').find((pair) => pair.startsWith(`${processTagsVariable}=`));
  return splitProcessTags(entry?.slice(processTagsVariable.length + 1));
}

export const psColumns = 'pid=,ppid=,pgid=,state=,lstart=,command=';

async function readPs(): Promise<ProcessRow[]> {
  const options = { env: { LC_ALL: 'C', TZ: 'UTC' }, extendEnv: false, reject: false, timeout: 30_000 };
  const { execa } = await import('execa');
  const { stdout, failed } = await execa('/bin/ps', ['-axwwE', '-o', psColumns], options);
  return failed ? [] : parsePs(stdout);
}

/** Parses the output for `psColumns`. The environment follows the command, with only spaces between variables. */
export function parsePs(text: string): ProcessRow[] {
  const columns = /^ *(\d+) +(\d+) +(\d+) +(\S+) +(\w+ +\w+ +\d+ [\d:]+ \d+) (.*)$/;
  const tagPattern = new RegExp(` ${processTagsVariable}=([^ ]+(?: [^ =]+(?= |$))*)`, 'g');
  return text.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, started, command = ''] = columns.exec(line) ?? [];
    if (started === undefined || state?.startsWith('Z')) return [];
    const tags = [...command.matchAll(tagPattern)].flatMap(([, list]) => splitProcessTags(list));
    return [{ pid: Number(pid), parent: Number(parent), group: Number(group), started, tags }];
  });
}
