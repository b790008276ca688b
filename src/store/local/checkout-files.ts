// `git clean` also deletes a tflo.json or a local ticket that was never committed, and a ticket cannot go on
// without them. So tflo keeps a backup of its settings, and of the file of each unfinished ticket.
import { rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { fileURLToPath } from 'node:url';
import type { DataFolder } from '../../model/layout.ts';
import { settingsFile, ticketsFolder } from '../../model/project.ts';
import type { State } from '../../model/state.ts';
import { localSource } from '../../model/ticket.ts';
import { isActive } from '../../model/work.ts';
import {
  exists,
  ifExists,
  isInside,
  listFolder,
  readIfExists,
  writeAtomically,
} from '../../support/files.ts';
import { keepBackup, linkOrCopy } from '../../support/hard-links.ts';
import { lastCommitOf, statusInGit } from './git-removals.ts';

/** Its first line is `memory.dir`, from the project's folder. Then come git's HEAD file and the checked-out commit. */
const noteFile = ({ checkout }: DataFolder) => path.join(checkout, 'note');
const headOf = async ({ gitDir }: DataFolder) => (await readIfExists(path.join(gitDir, 'HEAD'))) ?? '';

export async function backUpSettings(store: DataFolder, memoryDir: string): Promise<void> {
  await keepBackup(path.join(store.folder, settingsFile), path.join(store.checkout, settingsFile));
  const note = `${path.relative(store.folder, memoryDir)}\n${await headOf(store)}${await lastCommitOf(store)}`;
  if (note !== (await readIfExists(noteFile(store))))
    await writeAtomically(noteFile(store), note, { durable: false });
}

export async function backUpTicketFile(store: DataFolder, state: State): Promise<void> {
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
 * Puts back the uncommitted files that a clean deleted, and returns their names. One that git removed, as
 * with `git rm` or a switch to another branch, stays removed. `git clean -fd` leaves `memory.dir` and looks
 * like any other deletion, so then a file comes back only if an unfinished ticket needs it.
 */
export async function restoreCheckoutFiles(store: DataFolder): Promise<string[]> {
  const note = (await readIfExists(noteFile(store))) ?? '';
  const [, memoryDir, head, commit = ''] = /^(.*)\n(.*\r?\n)?(\w*)$/.exec(note) ?? [];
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
    const isSettings = name === settingsFile;
    // A ticket's backup exists only while it is unfinished. If that has another name, the file was moved.
    const isNeeded = isSettings
      ? (await listFolder(path.join(store.data, '.state', 'active'))).length > 0
      : (await ifExists(stat(backup)))?.nlink === 1;
    const mayReturn = (wasCleaned || isNeeded) && head === (await headOf(store)) && !(await wasRenamed(file));
    const status = mayReturn ? await statusInGit(store, file, commit) : 'removed';
    // Without a tracked tflo.json, an unfinished ticket would go on under the default settings.
    if (status === 'untracked' || (status === 'tracked' && isSettings && isNeeded)) {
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
