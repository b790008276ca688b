// Creates and backs up files with hard links, which never replace a file that exists.
import { constants, copyFile, link, lstat, mkdir, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { faultPoint } from './fault-points.ts';
import { errorCode, ifExists, move, temporaryBeside } from './files.ts';

/** Ignores the errors that mean another process has just made the same change, or deleted the folder. */
export async function unlessRaced(change: Promise<unknown>): Promise<void> {
  await ifExists(change).catch((error: unknown) => {
    if (errorCode(error) !== 'EEXIST') throw error;
  });
}

function linkOrCopyFile(file: string, to: string): Promise<void> {
  return link(file, to).catch(() => copyFile(file, to, constants.COPYFILE_EXCL));
}

/** Makes a hard link, or a copy where the file system has none. It never replaces a file. */
export async function linkOrCopy(file: string, to: string): Promise<void> {
  await unlessRaced(mkdir(path.dirname(to), { recursive: true }));
  await unlessRaced(linkOrCopyFile(file, to));
}

/** Keeps `backup` linked to `file`. An editor that saves by renaming breaks the link, and this call renews it. */
export async function keepBackup(file: string, backup: string): Promise<void> {
  const statOf = (each: string) => ifExists(lstat(each, { bigint: true }));
  const [original, backupStats] = await Promise.all([statOf(file), statOf(backup)]);
  if (!original?.isFile() || original.ino === backupStats?.ino) return;
  const temporary = temporaryBeside(backup);
  await linkOrCopy(file, temporary);
  await ifExists(move(temporary, backup));
  // A rename does nothing if both names are already the same file.
  await rm(temporary, { force: true });
}

/** After a crash the file is whole or absent. Returns false, with the file untouched, if there is one already. */
export async function createAtomically(file: string, text: string): Promise<boolean> {
  await mkdir(path.dirname(file), { recursive: true });
  const temporary = temporaryBeside(file);
  try {
    await writeFile(temporary, text, { flush: true });
    faultPoint('file.drafted');
    await linkOrCopyFile(temporary, file);
    return true;
  } catch (error) {
    if (errorCode(error) === 'EEXIST') return false;
    throw error;
  } finally {
    await rm(temporary, { force: true });
  }
}
