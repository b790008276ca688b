import { randomBytes } from 'node:crypto';
import { constants, copyFile, link, lstat, mkdir, rm } from 'node:fs/promises';
import path from 'node:path';
import { errorCode, ifExists, move } from './files.ts';

/** Another process may have just made the same change, or be deleting the folder. */
export async function unlessRaced(change: Promise<unknown>): Promise<void> {
  await ifExists(change).catch((error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
  });
}

/** Gives a file a second name, or copies it where the file system cannot. It replaces nothing. */
export async function linkOrCopy(file: string, to: string): Promise<void> {
  await unlessRaced(mkdir(path.dirname(to), { recursive: true }));
  await unlessRaced(link(file, to).catch(() => copyFile(file, to, constants.COPYFILE_EXCL)));
}

/** A hard link follows an edit in place at once. After a save by rename, this call renews it. */
export async function keepBackup(file: string, backup: string): Promise<void> {
  const statOf = (each: string) => ifExists(lstat(each, { bigint: true }));
  const [original, kept] = await Promise.all([statOf(file), statOf(backup)]);
  if (!original?.isFile() || original.ino === kept?.ino) return;
  const draft = path.join(path.dirname(backup), `.tflo-${randomBytes(6).toString('hex')}.tmp`);
  await linkOrCopy(file, draft);
  await ifExists(move(draft, backup));
  // A rename does nothing if both names are already the same file.
  await rm(draft, { force: true });
}
