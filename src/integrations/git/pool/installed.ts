// Records every file that `setup` made, including those deep in a folder such as `node_modules`, so that what an
// agent or a check changes there never reaches another ticket or another proof. Only metadata is read, and it is read
// synchronously, which is several times faster for many small files.
import * as fs from 'node:fs';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import * as z from 'zod';
import { failed } from '../../../model/failure.ts';
import { diskFailure, writeAtomically } from '../../../support/files.ts';
import { hasNoLinks } from '../../../support/paths.ts';
import { fromBytes } from '../output.ts';
import { onDisk, readJsonFile, remove } from '../paths.ts';
import type { StampedPath } from './extras.ts';
import type { PoolWorktree } from './pool-worktree.ts';

/** Each path, followed by what `metadataOf` gave for it. */
const recordSchema = z.array(z.tuple([z.string(), z.string()]));

/** Tools rewrite these caches as they run, and cope with missing entries, so deleting from them is safe. */
const cachePath =
  /(^|\/)(__pycache__|\.(pytest|mypy|ruff)_cache|node_modules\/\.(cache|vite|vite-temp|vitest|tmp))(\/|$)/;

export function installedFile(dataDir: string, name: string): string {
  return path.join(dataDir, 'installed', `${name}.json`);
}

/** Call this only when nothing but `setup` and tflo has written the files. */
export async function recordInstalled(
  worktree: PoolWorktree,
  setupFiles: readonly StampedPath[],
): Promise<void> {
  const { root, context, name } = worktree;
  const entries: z.infer<typeof recordSchema> = [];
  const linked: [file: string, stats: fs.Stats][] = [];
  await walk(root, setupFiles, (file, stats) => {
    if (stats.isFile() && stats.nlink > 1) linked.push([file, stats]);
    else entries.push([file, metadataOf(stats)]);
    return true;
  });
  for (const [file, stats] of linked) {
    entries.push([file, metadataOf(replaceWithCopy(root, file, stats))]);
    await setImmediate();
  }
  await writeAtomically(installedFile(context.dataDir, name), JSON.stringify(entries));
}

export function forgetInstalled({ context, name }: PoolWorktree): Promise<void> {
  return remove(installedFile(context.dataDir, name));
}

/**
 * Lists the paths to delete so that only what `setup` made is left: whatever was added, and caches that were
 * rewritten. Returns undefined if anything else has changed or is gone, so that `setup` must run again.
 */
export async function findPathsToDelete(
  { root, context, name }: PoolWorktree,
  setupFiles: readonly StampedPath[],
): Promise<string[] | undefined> {
  if (setupFiles.length === 0) return [];
  const record = await readJsonFile(installedFile(context.dataDir, name), recordSchema);
  if (!record || !(await hasNoLinkedParents(root, setupFiles))) return undefined;
  const unmatched = new Map(record);
  const toDelete: string[] = [];
  const problem = await walk(root, setupFiles, (file, stats) => {
    const isSame = unmatched.get(file) === metadataOf(stats);
    if (isSame) unmatched.delete(file);
    else toDelete.push(file);
    return isSame;
  }).catch(diskFailure);
  return !failed(problem) && [...unmatched.keys()].every((file) => cachePath.test(file))
    ? toDelete
    : undefined;
}

/** False if a folder above one of the files has been replaced with a link, so that its path names another file. */
export async function hasNoLinkedParents(root: string, setupFiles: readonly StampedPath[]): Promise<boolean> {
  const folders = new Set(setupFiles.map(([file]) => path.dirname(path.join(root, file))));
  return (await Promise.all([...folders].map((folder) => hasNoLinks(root, folder).catch(() => false)))).every(
    Boolean,
  );
}

/** A program can restore a file's modification time, but not its change time. */
function metadataOf(stats: fs.Stats): string {
  return stats.isDirectory() ? `folder ${stats.mode}` : `${stats.size} ${stats.mtimeMs} ${stats.ctimeMs}`;
}

/**
 * pnpm, uv and bun install hard links into a cache that all checkouts share. An edit through such a link would reach
 * the gate's worktree, the person's checkout and every later install.
 */
function replaceWithCopy(root: string, file: string, { atimeMs, mtimeMs }: fs.Stats): fs.Stats {
  const [target, copy] = [onDisk(root, file), onDisk(root, `${path.posix.dirname(file)}/.tflo-copy`)];
  // `setup` may have left a link of this name.
  fs.rmSync(copy, { force: true });
  fs.copyFileSync(target, copy, fs.constants.COPYFILE_FICLONE);
  fs.utimesSync(copy, atimeMs / 1000, mtimeMs / 1000);
  fs.renameSync(copy, target);
  return fs.lstatSync(target);
}

/** Follows no links. `visit` returns whether to enter a folder. */
async function walk(
  root: string,
  setupFiles: readonly StampedPath[],
  visit: (file: string, stats: fs.Stats) => boolean,
): Promise<undefined> {
  const files = setupFiles.map(([file]) => file);
  for (const [index, file] of files.entries()) {
    const location = onDisk(root, file);
    const stats = fs.lstatSync(location, { throwIfNoEntry: false });
    if (stats && visit(file, stats) && stats.isDirectory())
      for (const name of fs.readdirSync(location, 'buffer')) files.push(`${file}/${fromBytes(name)}`);
    // This yields to other tickets and to the editor.
    if (index % 500 === 0) await setImmediate();
  }
}
