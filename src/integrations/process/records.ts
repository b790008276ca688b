import { readFile, rm } from 'node:fs/promises';
import path from 'node:path';
import { listFolder, writeAtomically } from '../../support/files.ts';
import { isWithin } from '../../support/markers.ts';
import { identify, ownSpace, placeOf, type ProcessIdentity } from '../../support/process-identity.ts';

// A record finds a child whose marker cannot be read: it cleared its environment, or this is Windows.
// It is a second way to find a child, so a disk that refuses one stops nothing. And it is never
// synced, since no process outlives a power cut.

export interface ChildRecord extends ProcessIdentity {
  file: string;
}

const recordName = /^(\d+)-([0-9a-f]+)(?:-(\w+))?\.child$/;

/** Writes nothing for a child that has already gone, or whose start time cannot be told. */
export async function recordChild(
  folder: string,
  pid: number,
  marker: string,
): Promise<ChildRecord | undefined> {
  const identity = await identify(pid);
  const name = `${pid}-${identity?.started ?? ''}-${await ownSpace()}.child`;
  if (!identity || !recordName.test(name)) return undefined;
  const file = path.join(folder, name);
  return writeAtomically(file, marker, { durable: false }).then(
    () => ({ ...identity, file }),
    () => undefined,
  );
}

export async function recordsWithin(folder: string, scope: string): Promise<ChildRecord[]> {
  const records: ChildRecord[] = [];
  for (const name of await listFolder(folder).catch(() => [])) {
    const [, pid, started, space] = recordName.exec(name) ?? [];
    // An id from a container, from its host or from before a restart names an unrelated process here.
    if (started === undefined || (await placeOf(space)) !== 'here') continue;
    const file = path.join(folder, name);
    const marker = await readFile(file, 'utf8').catch(() => undefined);
    if (marker && isWithin(marker, scope)) records.push({ pid: Number(pid), started, file });
  }
  return records;
}

/** Stricter than `isAlive`: in doubt a process is a stranger, since the answer decides whether it is killed. */
export async function stillRuns({ pid, started }: ChildRecord): Promise<boolean> {
  return (await identify(pid))?.started === started;
}

export async function forget({ file }: ChildRecord): Promise<void> {
  await rm(file, { force: true }).catch(() => undefined);
}
