// This clone's identity, and what it remembers about the remote. If a cache file is lost, the only cost is a
// wait or a needless backup.
import { randomBytes } from 'node:crypto';
import { hostname } from 'node:os';
import * as z from 'zod';
import { failed, type Result } from '../../model/failure.ts';
import type { Layout } from '../../model/layout.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { withLock } from '../../support/lock.ts';
import { digest } from '../../support/text.ts';
import { prepareMemoryDir } from '../layout.ts';
import { workInProgressSchema } from './shared-files.ts';

export const machineNameSchema = z.string().regex(/^[\w.-]{1,80}$/);

/** `owner` is a name to show. `clone` tells two clones apart, even if one machine is a copy of the other. */
export type CloneIdentity = { owner: string; clone: string };

/** Returns undefined for a clone that has never claimed anything. It writes no file. */
export async function cloneId(layout: Layout): Promise<string | undefined> {
  const seed = await readIfExists(layout.shared('clone'));
  return seed && digest(`${seed} ${hostname()} ${layout.identity}`).slice(0, 16);
}

/** Creates the clone's id on first use. */
export async function identifyClone(layout: Layout): Promise<Result<CloneIdentity>> {
  async function createId(): Promise<string> {
    if (!(await cloneId(layout)))
      await writeAtomically(layout.shared('clone'), randomBytes(16).toString('hex'));
    return (await cloneId(layout)) ?? '';
  }
  await prepareMemoryDir(layout);
  const clone = (await cloneId(layout)) || (await withLock(layout.lock('clone'), createId));
  if (failed(clone)) return clone;
  const machine = hostname()
    .replace(/[^\w.-]+/g, '-')
    .slice(0, 64);
  return { owner: `${machine}-${clone.slice(0, 4)}`, clone };
}

export async function readCache<T>(layout: Layout, name: string, schema: z.ZodType<T>) {
  return parseJson(await readIfExists(layout.shared(`${name}.json`)), schema);
}

export async function writeCache(layout: Layout, name: string, value: unknown): Promise<void> {
  await prepareMemoryDir(layout);
  await writeAtomically(layout.shared(`${name}.json`), JSON.stringify(value), { durable: false });
}

const lastSyncSchema = z.object({
  commit: z.string().optional(),
  /** `there` is a digest of the files and the code on the remote, and `here` one of the local files. */
  there: z.string(),
  here: z.string(),
  work: workInProgressSchema.optional(),
  atMs: z.number().optional(),
});

/** A ticket as this clone last sent or received it. Any local difference exists on no other machine. */
export type LastSync = z.infer<typeof lastSyncSchema>;

export const readLastSync = (layout: Layout, id: string) => readCache(layout, `ticket-${id}`, lastSyncSchema);

export const saveLastSync = (layout: Layout, id: string, lastSync: LastSync) =>
  writeCache(layout, `ticket-${id}`, { ...lastSync, atMs: Date.now() });
