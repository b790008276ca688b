// Gives each process a folder on disk and removes it afterwards. One that a killed tflo left goes at the next run.
import { lstat, mkdir, mkdtemp, realpath, rename } from 'node:fs/promises';
import path from 'node:path';
import { failure, type Result } from '../../../model/failure.ts';
import { diskFailure, errorCode, listFolder } from '../../../support/files.ts';
import { removeTree } from '../packages/caches.ts';

/** `work` gets a real path. Each folder in `parent` has a name that starts with its owner's process id. */
export async function withRunFolder<T>(
  parent: string,
  work: (folder: string) => Promise<T>,
): Promise<Result<T>> {
  await mkdir(parent, { recursive: true, mode: 0o700 });
  const found = await lstat(parent);
  if (!found.isDirectory() || found.uid !== process.getuid?.() || found.mode & 0o077)
    return failure(
      'disk',
      `The sandbox needs ${parent}, which is not a folder of yours alone.`,
      'Remove it.',
    );
  for (const name of await listFolder(parent))
    if (hasEnded(parseInt(name))) await discard(path.join(parent, name));
  const folder = await mkdtemp(path.join(await realpath(parent), `${process.pid}-`));
  try {
    return await work(folder);
  } finally {
    await discard(folder);
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}

/**
 * The new name is in no profile, so a process that has survived cannot swap a folder for a link while it is deleted.
 * Whatever cannot be deleted is tried again once this tflo has ended.
 */
async function discard(folder: string): Promise<void> {
  const old = folder.replace(/(\.old)?$/, '.old');
  void (await rename(folder, old)
    .then(() => removeTree(old))
    .catch(diskFailure));
}
