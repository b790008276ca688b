// Only a ticket's owner writes its journal. To pause, abort or take over the ticket, or to tell its agent something,
// another process leaves a request file, which the owner applies.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import type { Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import type { RunSpec } from '../model/state.ts';
import { maxNoteLength } from '../model/text-limits.ts';
import { listFolder, readIfExists, writeAtomically } from '../support/files.ts';
import { parseJson } from '../support/json.ts';
import { newRandomId } from '../support/process-tags.ts';

export const requestSchema = z.discriminatedUnion('type', [
  z.object({
    type: z.literal('tell'),
    id: z.string().regex(/^\w{8,40}$/),
    text: z.string().max(maxNoteLength),
  }),
  z.object({ type: z.literal('take-over') }),
  z.object({ type: z.literal('pause') }),
  z.object({ type: z.literal('abort'), reason: z.string().optional() }),
]);

export type Interruption = z.infer<typeof requestSchema>;

export async function leaveRequest(layout: Layout, run: RunSpec, request: Interruption): Promise<void> {
  const name = `${run.marker}-${Date.now()}-${newRandomId()}.json`;
  await writeAtomically(path.join(layout.requests(run.id), name), JSON.stringify(request));
}

/** A request is for one run of the ticket. A message is kept even if a rework has begun since. */
export function isForRun(request: Interruption, claimId: string | undefined, run: RunSpec): boolean {
  return request.type === 'tell' || claimId === run.marker;
}

/** Passes each waiting request to `apply`, oldest first, and deletes it only afterwards. A failure keeps the rest. */
export async function takeRequests(
  layout: Layout,
  run: RunSpec,
  apply: (request: Interruption) => Promise<Result>,
): Promise<Result> {
  const folder = layout.requests(run.id);
  for (const name of (await listFolder(folder)).filter((each) => each.endsWith('.json')).sort()) {
    const file = path.join(folder, name);
    const request = parseJson(await readIfExists(file), requestSchema);
    const problem = request && isForRun(request, name.split('-')[0], run) ? await apply(request) : undefined;
    if (problem) return problem;
    await rm(file, { force: true });
  }
  return undefined;
}
