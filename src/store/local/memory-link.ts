// Builds and repairs the links that show tflo's files to the user: the folder in the `memory.dir` setting links
// to the link folder, which links to each subfolder of the data. Several processes may do this at once.
import { appendFile, mkdir, readdir, rename, rm, rmdir, symlink } from 'node:fs/promises';
import path from 'node:path';
import type { DataFolder } from '../../model/layout.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { errorCode, ifExists, listFolder, readIfExists, writeAtomically } from '../../support/files.ts';
import { keepBackup, linkOrCopy, unlessRaced } from '../../support/hard-links.ts';
import { backUpSettings, restoreCheckoutFiles } from './checkout-files.ts';
import { isLinkIntoDataFolder, linkTarget, dataSubfolders } from './data-folder.ts';

/** These are not made in advance: their presence shows that a ticket was claimed or the conductor has run. */
const madeOnFirstUse = ['tickets', 'conductor'];

/** It changes nothing if everything is in place. */
export async function repairView(memoryDir: string, dataFolder: DataFolder): Promise<void> {
  const { data, linkFolder, backup } = dataFolder;
  await restoreCheckoutFiles(dataFolder);
  await backUpSettings(dataFolder, memoryDir);
  const [linked, inData] = await Promise.all([listFolder(linkFolder), listFolder(data)]);
  const folders = dataSubfolders.filter((name) => inData.includes(name) || !madeOnFirstUse.includes(name));
  const wasEmptied = folders.some((name) => inData.includes(name) && !linked.includes(name));
  for (const name of folders.filter((each) => !inData.includes(each)))
    await mkdir(path.join(data, name), { recursive: true });
  await mkdir(backup, { recursive: true });
  await ignoreEverythingIn(linkFolder);
  // Files are restored before links, or a kill in between would make the files look deleted on purpose.
  await backUpOrRestoreFiles(dataFolder, wasEmptied);
  await Promise.all(folders.map((name) => ensureLink(path.join(linkFolder, name), path.join(data, name))));
  if (linkFolder === memoryDir) return;
  // The folder's own `.gitignore` does not cover the link to it.
  await excludeFromGit(memoryDir, dataFolder);
  if ((await linkTarget(memoryDir)) === linkFolder) return;
  faultPoint('store.before-link');
  await ensureLink(memoryDir, linkFolder);
}

/** Writes the folder's `.gitignore`, also if a kill or a power cut has left it empty. */
export async function ignoreEverythingIn(folder: string): Promise<void> {
  const file = path.join(folder, '.gitignore');
  if (/^[\s\0]*$/.test((await readIfExists(file)) ?? ''))
    await ifExists(writeAtomically(file, '*\n', { durable: false }));
}

/** Adds a path to `.git/info/exclude`, so that git ignores it without a change to any tracked file. */
export async function excludeFromGit(excluded: string, { root, commonDir }: DataFolder): Promise<void> {
  const file = path.join(commonDir, 'info', 'exclude');
  const parts = path.relative(root, excluded).split(path.sep);
  const line = `/${parts.join('/').replace(/[\\*?[]| $/g, '\\$&')}`;
  const text = (await readIfExists(file)) ?? '';
  if (text.split(/\r?\n/).includes(line)) return;
  await mkdir(path.dirname(file), { recursive: true });
  await appendFile(file, `${/[^\n]$/.test(text) ? '\n' : ''}${line}\n`);
}

/** A file or non-empty folder in the way stays until the next command moves it into the data folder. */
async function ensureLink(file: string, target: string): Promise<void> {
  if ((await linkTarget(file)) === target) return;
  if (await isLinkIntoDataFolder(file)) await rm(file, { force: true });
  else await rmdir(file).catch(() => undefined);
  const folder = path.dirname(file);
  await unlessRaced(mkdir(folder, { recursive: true }));
  // A relative link still works after the checkout is moved, and in a container that mounts it elsewhere.
  await unlessRaced(symlink(path.relative(folder, target), file, 'junction')).catch((error: unknown) => {
    // These codes mean that the file system has no links. tflo itself works without them.
    if (!['EPERM', 'ENOTSUP', 'ENOSYS'].includes(errorCode(error) ?? '')) throw error;
  });
}

async function backUpOrRestoreFiles({ linkFolder, backup }: DataFolder, wasEmptied: boolean): Promise<void> {
  const isBackedUp = (name: string) => !name.startsWith('.') && name !== 'current-ticket.md';
  const entries = (await ifExists(readdir(linkFolder, { withFileTypes: true }))) ?? [];
  for (const name of (await listFolder(backup)).filter(isBackedUp)) {
    if (entries.some((entry) => entry.name === name)) continue;
    const copy = path.join(backup, name);
    // A file that is missing while everything else is there was deleted on purpose.
    if (wasEmptied) await linkOrCopy(copy, path.join(linkFolder, name));
    else await unlessRaced(rename(copy, path.join(backup, `.deleted-${name}`)));
  }
  const files = entries.filter((entry) => entry.isFile() && isBackedUp(entry.name));
  await Promise.all(
    files.map(({ name }) => keepBackup(path.join(linkFolder, name), path.join(backup, name))),
  );
}
