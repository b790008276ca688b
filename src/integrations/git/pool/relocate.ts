// Fixes the files that `setup` made, after a worktree's folder is renamed. They can contain its absolute path, as do a
// virtual environment's scripts, an editable install and pnpm's shims.
import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { chmod, lstat, readFile, readlink, rename, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { setImmediate } from 'node:timers/promises';
import { failed } from '../../../model/failure.ts';
import { diskFailure } from '../../../support/files.ts';
import { remove } from '../paths.ts';
import { stampOf, wholeFolder, writeExtras, type Extras, type StampedPath } from './extras.ts';
import { recordInstalled } from './installed.ts';
import type { PoolWorktree } from './pool-worktree.ts';
import type { SetupPlan } from './setup-plan.ts';

interface Occurrence {
  file: string;
  kind: 'text' | 'link' | 'binary';
}

const maxFileBytes = 512 * 2 ** 20;

/** Returns the updated record of the files, or undefined if `setup` has to run again. */
export async function relocate(
  worktree: PoolWorktree,
  extras: Extras,
  plan: SetupPlan | undefined,
): Promise<Extras | undefined> {
  const { root, folder } = worktree;
  const oldName = extras.folder ?? worktree.name;
  if (oldName === folder || !plan) return extras;
  if (installsOutsideProject(plan, extras.made)) return undefined;
  // If tflo is killed halfway, `setup` runs again.
  await writeExtras(worktree, { ...extras, setup: undefined });
  const searchedAtMs = (await lstat(root)).ctimeMs;
  const roots = extras.made.map(([file]) => path.join(root, file));
  const matches = await findOldName(roots, oldName, extras.searchedAtMs ?? 0).catch(diskFailure);
  if (failed(matches)) return undefined;
  // A path in a compiled file cannot change its length.
  const isCache = (file: string) => path.relative(root, file).split(path.sep).includes('.cache');
  if (matches.some(({ file, kind }) => kind === 'binary' && !isCache(file))) return undefined;
  for (const match of matches) await replaceName(match, oldName, folder);
  if (matches.length > 0) await recordInstalled(worktree, extras.made);
  const restamp = async ([file, stamp]: StampedPath): Promise<StampedPath> => [
    file,
    stamp === wholeFolder ? stamp : ((await stampOf(root, file)) ?? stamp),
  ];
  return { ...extras, folder, searchedAtMs, made: await Promise.all(extras.made.map(restamp)) };
}

/** Python's installers can keep an environment outside the project, and tie it to the project's path. */
function installsOutsideProject({ command, files }: SetupPlan, made: readonly StampedPath[]): boolean {
  const isPython =
    /\b(poetry|pipenv|hatch|pdm|pip3?|conda|(micro)?mamba)\b/.test(command) ||
    files.some((file) => /^(poetry\.lock|Pipfile)$/.test(file));
  return isPython && !made.some(([file]) => /(^|\/)(\.?venv|pyvenv\.cfg)$/.test(file));
}

/**
 * Finds the files that contain `name`. It reads only folders that changed since the last search, which includes
 * those where a file was replaced. The reads are synchronous, which is several times faster for many small files.
 */
async function findOldName(roots: readonly string[], name: string, sinceMs: number): Promise<Occurrence[]> {
  const matches: Occurrence[] = [];
  const folders: string[] = [];
  const needle = Buffer.from(name);
  function examine(file: string): void {
    const stats = lstatSync(file, { throwIfNoEntry: false });
    if (stats?.isDirectory()) folders.push(file);
    else if (stats?.isSymbolicLink() && readlinkSync(file).includes(name))
      matches.push({ file, kind: 'link' });
    else if (stats?.isFile() && stats.size <= maxFileBytes) {
      const bytes = readFileSync(file);
      if (bytes.includes(needle)) matches.push({ file, kind: bytes.includes(0) ? 'binary' : 'text' });
    }
  }
  for (const root of roots) if (!root.endsWith('.pyc')) examine(root);
  for (const folder of folders) {
    // Python corrects the paths in these when it loads them.
    if (path.basename(folder) === '__pycache__') continue;
    const hasChanged = lstatSync(folder).ctimeMs >= sinceMs;
    for (const entry of readdirSync(folder, { withFileTypes: true })) {
      if (entry.isDirectory()) folders.push(path.join(folder, entry.name));
      else if (hasChanged) examine(path.join(folder, entry.name));
    }
    // This yields to other tickets and to the editor.
    await setImmediate();
  }
  return matches;
}

/** Writes a new file, since the old one may be a hard link into a package manager's cache. */
async function replaceName({ file, kind }: Occurrence, oldName: string, name: string): Promise<void> {
  if (kind === 'binary') return remove(file);
  if (kind === 'link') {
    const target = (await readlink(file)).replaceAll(oldName, name);
    await remove(file);
    return symlink(target, file, 'junction');
  }
  const temporary = `${file}.${name}`;
  await remove(temporary);
  await writeFile(temporary, (await readFile(file, 'latin1')).replaceAll(oldName, name), {
    encoding: 'latin1',
    flag: 'wx',
  });
  await chmod(temporary, (await lstat(file)).mode);
  await rename(temporary, file);
}
