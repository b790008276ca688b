// The file that lets a loop be resumed. It lists the loop's tickets, whose progress is in their own journals.
import path from 'node:path';
import * as z from 'zod';
import type { Layout } from '../model/layout.ts';
import { isResumable, stopKinds } from '../model/loop.ts';
import { activeJournals, lastEntryOf, recentJournals } from '../store/journal-index.ts';
import { readTail } from '../store/journal-tail.ts';
import { listFolder, readIfExists, writeAtomically } from '../support/files.ts';
import { parseJson } from '../support/json.ts';
import { lockOwner } from '../support/lock.ts';
import { redact } from '../support/secrets.ts';
import { compareText } from '../support/text.ts';

const spending = z.object({ tokens: z.number().optional(), usd: z.number().optional(), ms: z.number() });

const recordSchema = z.object({
  v: z.literal(1),
  id: z.string().regex(/^[\w-]+$/),
  startedAt: z.string(),
  count: z.number(),
  parallel: z.number(),
  keepGoing: z.boolean(),
  approvePlan: z.boolean().optional(),
  until: z.string().optional(),
  picks: z.array(z.string()).optional(),
  /**
   * `marker` is the claim's id, and `before` is what the ticket had spent before this loop. A ticket with
   * `isExtra` does not count towards `count`.
   */
  tickets: z.array(
    z.object({
      id: z.string(),
      marker: z.string(),
      before: spending.optional(),
      isExtra: z.boolean().optional(),
    }),
  ),
  activeMs: z.number(),
  /** The spending at the last resume after a budget stop. The budget counts from there. */
  forgiven: spending.optional(),
  /** How many tickets in a row have stopped for the same cause. */
  streak: z.object({ cause: z.string(), count: z.number() }).optional(),
  /** Absent while the loop runs, and if it was killed. */
  stop: z.object({ kind: z.enum(stopKinds), message: z.string() }).optional(),
});

export type LoopRecord = z.infer<typeof recordSchema>;
export type Stop = NonNullable<LoopRecord['stop']>;

const maxRecordsRead = 20;

const recordFile = (layout: Layout, id: string) => path.join(layout.runs, `${id}.json`);
export const loopLock = (layout: Layout, id: string) => layout.lock(`loop-${id}`);
export const pauseRequestFile = (layout: Layout, id: string) => path.join(layout.requests('loops'), id);

export function saveRecord(layout: Layout, record: LoopRecord): Promise<void> {
  return writeAtomically(recordFile(layout, record.id), redact(`${JSON.stringify(record, null, 2)}\n`));
}

export async function readRecord(layout: Layout, id: string): Promise<LoopRecord | undefined> {
  // Ignoring an unreadable record is safe, since `tflo status` lists tickets from their journals.
  const text = await readIfExists(recordFile(layout, id)).catch(() => undefined);
  return parseJson(text, recordSchema);
}

export function isUnfinished({ stop }: LoopRecord): boolean {
  return stop === undefined || isResumable(stop);
}

/** Returns the loops that are running or can be resumed, newest first. */
export async function unfinishedLoops(layout: Layout): Promise<{ record: LoopRecord; isRunning: boolean }[]> {
  const ids = (await listFolder(layout.runs)).flatMap((name) => /^(.*)\.json$/.exec(name)?.[1] ?? []);
  const newest = ids.sort().reverse().slice(0, maxRecordsRead);
  const records = await Promise.all(newest.map((id) => readRecord(layout, id)));
  const unfinished = records.filter((record) => record !== undefined).filter(isUnfinished);
  return Promise.all(
    unfinished.map(async (record) => ({
      record,
      isRunning: (await lockOwner(loopLock(layout, record.id))) !== undefined,
    })),
  );
}

/** The loop that a bare `tflo resume` continues: an interrupted one, unless other work has happened since. */
export async function loopToResume(layout: Layout): Promise<LoopRecord | undefined> {
  const record = (await unfinishedLoops(layout)).find(({ isRunning }) => !isRunning)?.record;
  if (!record) return undefined;
  const journals = await Promise.all([activeJournals(layout, readTail), recentJournals(layout, readTail)]);
  const [latest] = journals
    .flatMap(({ readable }) => readable.map(lastEntryOf))
    .sort((a, b) => compareText(b.at, a.at));
  const hasNewerWork =
    latest &&
    latest.at > record.startedAt &&
    !record.tickets.some(({ marker }) => marker === latest.state.work.marker);
  return hasNewerWork ? undefined : record;
}
