// What this clone remembers about the remote. If these files are lost, the only cost is a wait or a needless
// backup.
import * as z from 'zod';
import type { Layout } from '../../model/layout.ts';
import type { WorkInProgress } from '../../model/ports/store.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { digest } from '../../support/text.ts';
import { prepareMemoryDir } from '../layout.ts';
import { digestOf, type Files } from './shared-files.ts';
import { workSchema } from './ticket-bundle.ts';

export async function readCache<T>(
  layout: Layout,
  name: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return parseJson(await readIfExists(layout.shared(`${name}.json`)), schema);
}

export async function writeCache(layout: Layout, name: string, value: unknown): Promise<void> {
  await prepareMemoryDir(layout);
  await writeAtomically(layout.shared(`${name}.json`), JSON.stringify(value), { durable: false });
}

const lastSyncSchema = z.object({
  commit: z.string().optional(),
  /**
   * `there` is a digest of the files and the work on the remote, and `here` is a digest of the local files.
   */
  there: z.string(),
  here: z.string(),
  work: workSchema.optional(),
  atMs: z.number().optional(),
});

/**
 * A ticket as this clone last sent or received it. Any local difference from this exists on no other machine.
 */
export type LastSync = z.infer<typeof lastSyncSchema>;

export const readLastSync = (layout: Layout, id: string) => readCache(layout, `ticket-${id}`, lastSyncSchema);

export const saveLastSync = (layout: Layout, id: string, lastSync: LastSync) =>
  writeCache(layout, `ticket-${id}`, { ...lastSync, atMs: Date.now() });

export function contentDigest(files: Files, work: WorkInProgress | undefined): string {
  return digest(`${digestOf(files)} ${work?.head ?? ''} ${work?.tree ?? ''}`);
}
