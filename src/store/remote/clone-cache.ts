// What a clone remembers of the remote. Losing any of it costs only a wait, or a needless copy.
import type * as z from 'zod';
import type { Layout } from '../../model/layout.ts';
import { readIfExists, writeAtomically } from '../../support/files.ts';
import { parseJson } from '../../support/json.ts';
import { prepareMemory } from '../layout.ts';

export async function readNote<T>(
  layout: Layout,
  name: string,
  schema: z.ZodType<T>,
): Promise<T | undefined> {
  return parseJson(await readIfExists(layout.shared(`${name}.json`)), schema);
}

export async function writeNote(layout: Layout, name: string, value: unknown): Promise<void> {
  await prepareMemory(layout);
  await writeAtomically(layout.shared(`${name}.json`), JSON.stringify(value), { durable: false });
}
