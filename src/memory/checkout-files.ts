// `git clean` also deletes a tflo.json or a local ticket that was never committed, and a ticket cannot go on
// without them. So tflo keeps a backup of its settings, and of the file of each unfinished ticket.
import { rm } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { State } from '../model/state.ts';
import { localSource } from '../model/ticket.ts';
import { isActive } from '../model/work.ts';
import { exists, isInside, listFolder, readIfExists, writeAtomically } from '../support/files.ts';
import { keepBackup, linkOrCopy } from '../support/hard-links.ts';
import type { Store } from './store.ts';

export const settingsFile = 'tflo.json';
export const ticketsFolder = 'tickets';

/** Its first line is `memory.dir`, from the project's folder. The rest is git's HEAD file. */
const noteFile = ({ checkout }: Store) => path.join(checkout, 'note');
const headOf = async ({ gitDir }: Store) => (await readIfExists(path.join(gitDir, 'HEAD'))) ?? '';

export async function backUpSettings(store: Store, memoryDir: string): Promise<void> {
  await keepBackup(path.join(store.folder, settingsFile), path.join(store.checkout, settingsFile));
  const note = `${path.relative(store.folder, memoryDir)}\n${await headOf(store)}`;
  if (note !== (await readIfExists(noteFile(store))))
    await writeAtomically(noteFile(store), note, { durable: false });
}

export async function backUpTicketFile(store: Store, state: State): Promise<void> {
  const { card, url } = state.work;
  if (card?.source !== localSource || !url?.startsWith('file:')) return;
  const file = fileURLToPath(url);
  if (!isInside(path.join(store.folder, ticketsFolder), file)) return;
  const backup = path.join(
    store.checkout,
    ticketsFolder,
    encodeURIComponent(path.relative(store.folder, file)),
  );
  await (isActive(state) ? keepBackup(file, backup) : rm(backup, { force: true }));
}

/**
 * Puts back the files that disappeared together with `memory.dir`, and returns their names. One that was
 * deleted by itself, or by a switch to another branch, stays deleted. The exception is tflo.json while a
 * ticket is unfinished, because that ticket would go on under the default settings.
 */
export async function restoreCheckoutFiles(store: Store): Promise<string[]> {
  const [, memoryDir, head] = /^(.*)\n([^]*)$/.exec((await readIfExists(noteFile(store))) ?? '') ?? [];
  if (memoryDir === undefined) return [];
  const tickets = (await listFolder(path.join(store.checkout, ticketsFolder))).filter(
    (name) => !name.startsWith('.'),
  );
  const restored: string[] = [];
  for (const name of [settingsFile, ...tickets]) {
    const file = path.join(store.folder, decodeURIComponent(name));
    const backup = path.join(store.checkout, name === settingsFile ? '' : ticketsFolder, name);
    if ((await exists(file)) || !(await exists(backup))) continue;
    const wasCleaned = !(await exists(path.resolve(store.folder, memoryDir, '.state')));
    const isNeeded =
      name === settingsFile && (await listFolder(path.join(store.data, '.state', 'active'))).length > 0;
    if ((wasCleaned || isNeeded) && head === (await headOf(store)) && !(await wasRenamed(file))) {
      await linkOrCopy(backup, file);
      restored.push(decodeURIComponent(name));
    } else await rm(backup, { force: true });
  }
  return restored;
}

/** Whether another file has this ticket's number now. With two, neither could be read. */
async function wasRenamed(file: string): Promise<boolean> {
  const numberOf = (name: string) => /^0*(\d+).*\.md$/i.exec(name)?.[1];
  const number = numberOf(path.basename(file));
  return (
    number !== undefined && (await listFolder(path.dirname(file))).some((name) => numberOf(name) === number)
  );
}
