// Moves files between file systems, so that a crash at any moment loses nothing.
import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { cp, lstat, mkdir, open, readlink, rm, rmdir, stat, symlink } from 'node:fs/promises';
import path from 'node:path';
import { faultPoint } from '../../support/fault-points.ts';
import { errorCode, ifExists, listFolder, move, syncFolder } from '../../support/files.ts';

/**
 * Moves a file, link or folder. Between file systems it copies one file at a time, the one named `last` after
 * the others, and deletes each only once its copy is on disk.
 */
export async function moveAnywhere(from: string, to: string, last: string): Promise<void> {
  const stats = await lstat(from);
  await mkdir(path.dirname(to), { recursive: true });
  if (stats.isSymbolicLink()) {
    // A relative link would lead somewhere else from its new place.
    await rm(to, { force: true });
    await symlink(path.resolve(path.dirname(from), await readlink(from)), to);
    return rm(from);
  }
  try {
    await move(from, to);
    return;
  } catch (error) {
    if (errorCode(error) !== 'EXDEV') throw error;
  }
  if (stats.isDirectory()) {
    await mkdir(to, { recursive: true });
    const names = (await listFolder(from)).sort((a, b) => Number(a === last) - Number(b === last));
    for (const name of names) await moveAnywhere(path.join(from, name), path.join(to, name), last);
    return rmdir(from);
  }
  if (stats.isFile()) await copyDurably(from, to);
  faultPoint('store.copied');
  await rm(from);
}

async function copyDurably(from: string, to: string): Promise<void> {
  const draft = path.join(path.dirname(to), `.tflo-${path.basename(to)}.tmp`);
  await cp(from, draft, { preserveTimestamps: true });
  const handle = await open(draft, 'r+');
  await handle.sync().finally(() => handle.close());
  await move(draft, to);
  await syncFolder(path.dirname(to));
}

/** Returns false unless both are regular files. */
export async function haveSameContent(one: string, other: string): Promise<boolean> {
  const [first, second] = await Promise.all([ifExists(stat(one)), ifExists(stat(other))]);
  if (!first?.isFile() || !second?.isFile() || first.size !== second.size) return false;
  return (await hashOf(one)) === (await hashOf(other));
}

async function hashOf(file: string): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of createReadStream(file)) hash.update(chunk as Buffer);
  return hash.digest('hex');
}
