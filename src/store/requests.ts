// Only a ticket's owner writes its journal. To pause or abort the ticket, another process leaves a request
// file, which the owner applies.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Layout } from '../model/layout.ts';
import type { RunSpec } from '../model/state.ts';
import { listFolder, readIfExists, writeAtomically } from '../support/files.ts';
import { parseJson } from '../support/json.ts';

const requestSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('pause') }),
  z.object({ type: z.literal('abort'), reason: z.string().optional() }),
]);

export type Interruption = z.infer<typeof requestSchema>;

export async function leaveRequest(layout: Layout, run: RunSpec, request: Interruption): Promise<void> {
  const name = `${run.marker}-${Date.now()}-${process.pid}.json`;
  await writeAtomically(path.join(layout.requests(run.id), name), JSON.stringify(request));
}

/** Passes each waiting request to `apply`, oldest first, and deletes it only afterwards. */
export async function takeRequests(
  layout: Layout,
  run: RunSpec,
  apply: (request: Interruption) => Promise<void>,
): Promise<void> {
  const folder = layout.requests(run.id);
  for (const name of (await listFolder(folder)).filter((each) => each.endsWith('.json')).sort()) {
    const file = path.join(folder, name);
    // `marker` is the claim id, so a request for an earlier run of the ticket is dropped.
    const request = name.startsWith(`${run.marker}-`)
      ? parseJson(await readIfExists(file), requestSchema)
      : undefined;
    if (request) await apply(request);
    await rm(file, { force: true });
  }
}
