// Keeps the package caches of one worktree. No two worktrees share any, so tickets that run side by side cannot write
// to each other, and an agent cannot write to what the gate uses.
import { chmod, lstat, mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { exists, ifExists, listFolder, move } from '../../../support/files.ts';
import { statOf } from '../mounts.ts';
import { entriesOf } from '../user-paths.ts';

/** The parts of a cache. They differ in who may write to them. */
export const parts = ['downloads', 'installed', 'tools', 'built'] as const;
export type Part = (typeof parts)[number];

export const maxAgeMs = 30 * 24 * 60 * 60_000;

/** These files lie beside the parts, where no sandboxed process can reach them. */
const marks = { created: 'created', owner: 'owner', hasSetup: 'has-setup' };

const isOld = (file: string) => Date.now() - (statOf(file)?.mtimeMs ?? 0) > maxAgeMs;

export const hasSetup = (cache: string) => statOf(path.join(cache, marks.hasSetup)) !== undefined;

/**
 * Call this only while nothing runs in the worktree. `owner` is the worktree's entry in the repository. An old cache
 * is emptied only if nothing depends on it: `setup` is about to fill it again, or there is no `setup`.
 */
export async function prepareCache(cache: string, owner: string, isSetup: boolean): Promise<void> {
  await mkdir(cache, { recursive: true, mode: 0o700 });
  await writeFile(path.join(cache, marks.owner), owner);
  const created = path.join(cache, marks.created);
  if (isOld(created) && (isSetup || !hasSetup(cache))) {
    for (const part of parts) await discard(path.join(cache, part), cache);
    await writeFile(created, '');
  }
  for (const part of parts) await mkdir(path.join(cache, part), { recursive: true });
  if (!isSetup) return;
  await writeFile(path.join(cache, marks.hasSetup), '');
  // An environment is tied to the worktree's path, which changes with each ticket.
  await discard(path.join(cache, 'installed/virtualenvs'), cache);
}

/** Deletes the caches of worktrees that are gone. Another repository's are given time, as its disk may be unplugged. */
export async function removeUnusedCaches(sandboxData: string): Promise<void> {
  const all = path.dirname(sandboxData);
  for (const repository of (await listFolder(all)).map((name) => path.join(all, name))) {
    const folder = path.join(repository, 'caches');
    for (const { name } of entriesOf(folder)) {
      const file = path.join(folder, name, marks.owner);
      const owner = await readFile(file, 'utf8').catch(() => '');
      if (owner && (repository === sandboxData || isOld(file)) && !(await exists(owner)))
        await removeTree(path.join(folder, name));
    }
  }
}

/** The folder is first moved out of any sandbox's reach, and so that a crash leaves no half of it in use. */
async function discard(folder: string, cache: string): Promise<void> {
  if (!(await ifExists(lstat(folder)))) return;
  const trash = path.join(cache, 'trash');
  await mkdir(trash, { recursive: true });
  await move(folder, path.join(await mkdtemp(`${trash}/`), 'old'));
  await removeTree(trash);
}

/** Go makes its folders read-only. Links are not followed. */
export async function removeTree(top: string): Promise<void> {
  const folders = [top];
  for (const folder of folders) {
    await ifExists(chmod(folder, 0o700));
    for (const entry of entriesOf(folder))
      if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
  }
  await rm(top, { recursive: true, force: true, maxRetries: 3 });
}
