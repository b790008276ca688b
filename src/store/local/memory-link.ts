// Builds `memory.dir` from the store, and repairs it. Several processes may do so at once.
import { appendFile, mkdir, readdir, rename, rm, rmdir, symlink } from 'node:fs/promises';
import path from 'node:path';
import type { DataFolder } from '../../model/layout.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { errorCode, ifExists, listFolder, readIfExists, writeAtomically } from '../../support/files.ts';
import { keepBackup, linkOrCopy, unlessRaced } from '../../support/hard-links.ts';
import { backUpSettings, restoreCheckoutFiles } from './checkout-files.ts';
import { isLinkIntoStore, linkTarget, storedFolders } from './data-folder.ts';

/** Other code takes the presence of these as a sign that a ticket was claimed, or that the conductor has run. */
const madeOnFirstUse = ['tickets', 'conductor'];

/** It changes nothing if all is in order. */
export async function repairView(dir: string, store: DataFolder): Promise<void> {
  const { data, view, backup } = store;
  await restoreCheckoutFiles(store);
  await backUpSettings(store, dir);
  const [entries, stored] = await Promise.all([listFolder(view), listFolder(data)]);
  const folders = storedFolders.filter((name) => stored.includes(name) || !madeOnFirstUse.includes(name));
  const wasEmptied = folders.some((name) => stored.includes(name) && !entries.includes(name));
  for (const name of folders.filter((each) => !stored.includes(each)))
    await mkdir(path.join(data, name), { recursive: true });
  await mkdir(backup, { recursive: true });
  await ignoreEverythingIn(view);
  // The files come back before the links do, so that a kill in between does not make them look deleted on purpose.
  await backUpFiles(store, wasEmptied);
  await Promise.all(folders.map((name) => linkFolder(path.join(view, name), path.join(data, name))));
  if (view === dir) return;
  await excludeFromGit(dir, store);
  if ((await linkTarget(dir)) === view) return;
  faultPoint('store.before-link');
  await linkFolder(dir, view);
}

/** Writes the folder's `.gitignore`, also if a kill or a power cut has left it empty. */
export async function ignoreEverythingIn(folder: string): Promise<void> {
  const file = path.join(folder, '.gitignore');
  if (/^[\s\0]*$/.test((await readIfExists(file)) ?? ''))
    await ifExists(writeAtomically(file, '*\n', { durable: false }));
}

/** A link cannot hold a `.gitignore` that covers the link itself. */
async function excludeFromGit(dir: string, { root, commonDir }: DataFolder): Promise<void> {
  const file = path.join(commonDir, 'info', 'exclude');
  const parts = path.relative(root, dir).split(path.sep);
  const line = `/${parts.join('/').replace(/[\\*?[]| $/g, '\\$&')}`;
  const text = (await readIfExists(file)) ?? '';
  if (text.split(/\r?\n/).includes(line)) return;
  await mkdir(path.dirname(file), { recursive: true });
  await appendFile(file, `${/[^\n]$/.test(text) ? '\n' : ''}${line}\n`);
}

/** Leaves alone a file or a folder with content that is in the way. The next command moves that into the store. */
async function linkFolder(file: string, target: string): Promise<void> {
  if ((await linkTarget(file)) === target) return;
  if (await isLinkIntoStore(file)) await rm(file, { force: true });
  else await rmdir(file).catch(() => undefined);
  const folder = path.dirname(file);
  await unlessRaced(mkdir(folder, { recursive: true }));
  // A relative link still works after the checkout is moved, and in a container that mounts it elsewhere.
  await unlessRaced(symlink(path.relative(folder, target), file, 'junction')).catch((error: unknown) => {
    // The file system has no links. tflo itself does not need them.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(errorCode(error) ?? '')) throw error;
  });
}

async function backUpFiles({ view, backup }: DataFolder, wasEmptied: boolean): Promise<void> {
  const isKept = (name: string) => !name.startsWith('.') && name !== 'current-ticket.md';
  const entries = (await ifExists(readdir(view, { withFileTypes: true }))) ?? [];
  for (const name of (await listFolder(backup)).filter(isKept)) {
    if (entries.some((entry) => entry.name === name)) continue;
    const copy = path.join(backup, name);
    // A file that is missing while everything else is there was deleted on purpose.
    if (wasEmptied) await linkOrCopy(copy, path.join(view, name));
    else await unlessRaced(rename(copy, path.join(backup, `.deleted-${name}`)));
  }
  const files = entries.filter((entry) => entry.isFile() && isKept(entry.name));
  await Promise.all(files.map(({ name }) => keepBackup(path.join(view, name), path.join(backup, name))));
}
