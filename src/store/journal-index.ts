// Lists the active and the recently finished tickets as empty files, so that finding them does not read every
// journal. A ticket is listed before its first entry is written and unlisted after its last, so a crash can
// leave an extra name but never lose one. If the list is deleted, the journals are read instead.
import { mkdir, rename, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Entry } from '../model/entry.ts';
import { failed, type Failure, type Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import { isActive } from '../model/run.ts';
import { exists, listFolder, removeOldest, syncFolder } from '../support/files.ts';
import { compareText } from '../support/text.ts';
import { readJournal } from './journal.ts';

const maxRecent = 20;

export interface Journals {
  /** Each ticket's entries, oldest first and never empty. The most recently changed ticket comes first. */
  readable: Entry[][];
  damaged: { id: string; failure: Failure }[];
}

export function lastEntryOf(entries: readonly Entry[]): Entry {
  const last = entries.at(-1);
  if (!last) throw new Error('A listed journal has no entries.');
  return last;
}

export type ReadEntries = (file: string) => Promise<Result<{ entries: Entry[] }>>;

export async function activeJournals(layout: Layout, read: ReadEntries = readJournal): Promise<Journals> {
  const ids = await listFolder((await exists(layout.active)) ? layout.active : layout.tickets);
  return readJournals(layout, ids, true, read);
}

export async function recentJournals(layout: Layout, read: ReadEntries = readJournal): Promise<Journals> {
  // A crash just after a ticket's last entry leaves it on the active list.
  const ids = new Set([...(await listFolder(layout.recent)), ...(await listFolder(layout.active))]);
  return readJournals(layout, [...ids], false, read);
}

async function readJournals(
  layout: Layout,
  ids: readonly string[],
  wantsActive: boolean,
  read: ReadEntries,
): Promise<Journals> {
  const found: Journals = { readable: [], damaged: [] };
  for (const id of ids) {
    const journal = await read(layout.journal(id));
    if (failed(journal)) found.damaged.push({ id, failure: journal });
    else if (journal.entries.length > 0 && isActive(lastEntryOf(journal.entries).state) === wantsActive) {
      found.readable.push(journal.entries);
    }
  }
  found.readable.sort((a, b) => compareText(lastEntryOf(b).at, lastEntryOf(a).at));
  return found;
}

export async function listAsActive(layout: Layout, id: string): Promise<void> {
  await ensureActiveList(layout);
  await writeFile(path.join(layout.active, id), '');
  await syncFolder(layout.active);
}

/** Rebuilds the list of active tickets from the journals if it is missing. */
export async function ensureActiveList(layout: Layout): Promise<void> {
  if (await exists(layout.active)) return;
  const { readable, damaged } = await activeJournals(layout);
  const ids = [...readable.map((entries) => lastEntryOf(entries).state.work), ...damaged].map(({ id }) => id);
  if (ids.length === 0) {
    await mkdir(layout.active, { recursive: true });
    return;
  }
  const tempFolder = `${layout.active}-${process.pid}-${Date.now()}`;
  await mkdir(tempFolder, { recursive: true });
  for (const id of ids) await writeFile(path.join(tempFolder, id), '');
  // The rename fails if another process has rebuilt the list first, and that list is just as good.
  await rename(tempFolder, layout.active).catch(() => rm(tempFolder, { recursive: true, force: true }));
}

/** Call this before the ticket's journal is removed from this clone. */
export async function unlist(layout: Layout, id: string): Promise<void> {
  for (const list of [layout.active, layout.recent]) await rm(path.join(list, id), { force: true });
}

export async function listAsFinished(layout: Layout, id: string): Promise<void> {
  await mkdir(layout.recent, { recursive: true });
  await writeFile(path.join(layout.recent, id), '');
  await rm(path.join(layout.active, id), { force: true });
  await removeOldest(layout.recent, maxRecent);
}
