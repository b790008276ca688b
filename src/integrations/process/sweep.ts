// A sweep stops the processes that have a given tag in their environment, even after tflo has crashed.
import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../model/ports/processes.ts';
import { listFolder, writeAtomically } from '../../support/files.ts';
import {
  identify,
  ownPidSpace,
  comparePidSpace,
  type ProcessIdentity,
} from '../../support/process-identity.ts';
import { isTagWithin } from '../../support/process-tags.ts';
import { createTaskkill, stopTree, stopWindowsTree } from './stop.ts';

export interface RunnerOptions {
  env: Environment;
  /** Holds a small file for each running child. Every tflo that may sweep must use the same folder. */
  recordsDir: string;
}

export async function sweep(processTag: string, { env, recordsDir }: RunnerOptions) {
  const records = await readRecords(recordsDir, processTag);
  const running = await Promise.all(records.map(stillRuns));
  const live = records.filter((_, index) => running[index]);
  const leaders = live.map(({ pid }) => pid);
  const deadLeaders = records.filter((_, index) => !running[index]).map(({ pid }) => pid);
  const stopped =
    process.platform === 'win32'
      ? await stopOnWindows(live, env)
      : await stopTree({ processTag, leaders, deadLeaders }, { skipOlderTags: false });
  for (const record of records) if (!(await stillRuns(record))) await deleteRecord(record);
  return { stopped };
}

async function stopOnWindows(live: ChildRecord[], env: Environment): Promise<number> {
  const others = live.filter(({ pid }) => pid !== process.pid && pid !== process.ppid);
  await Promise.all(others.map((one) => stopWindowsTree(one.pid, () => stillRuns(one), createTaskkill(env))));
  return others.length;
}

// Each child gets a record, a small file that identifies it if its tag cannot be read because it cleared its
// environment or runs on Windows. Records are only a fallback, so a failed write is ignored. They are not synced
// to disk, since no process survives a power cut.

interface ChildRecord extends ProcessIdentity {
  file: string;
}

const recordName = /^(\d+)-([0-9a-f]+)(?:-(\w+))?\.child$/;

/** Writes nothing if the child has already exited, or if its start time is unknown. */
export async function recordChild(folder: string, pid: number, processTag: string) {
  const identity = await identify(pid);
  const name = `${pid}-${identity?.started ?? ''}-${await ownPidSpace()}.child`;
  if (!identity || !recordName.test(name)) return undefined;
  const file = path.join(folder, name);
  return writeAtomically(file, processTag, { durable: false }).then(
    () => ({ ...identity, file }),
    () => undefined,
  );
}

async function readRecords(folder: string, parentTag: string): Promise<ChildRecord[]> {
  const records: ChildRecord[] = [];
  for (const name of await listFolder(folder).catch(() => [])) {
    const [, pid, started, space] = recordName.exec(name) ?? [];
    // A process id from a container, from its host or from before a restart names an unrelated process here.
    if (started === undefined || (await comparePidSpace(space)) !== 'here') continue;
    const file = path.join(folder, name);
    const processTag = await readFile(file, 'utf8').catch(() => undefined);
    if (processTag && isTagWithin(processTag, parentTag)) records.push({ pid: Number(pid), started, file });
  }
  return records;
}

/** This is stricter than `isAlive`: when in doubt it returns false, because a true answer gets the process killed. */
async function stillRuns({ pid, started }: ChildRecord): Promise<boolean> {
  return (await identify(pid))?.started === started;
}

export async function deleteRecord({ file }: ChildRecord): Promise<void> {
  await rm(file, { force: true }).catch(() => undefined);
}
