// Lists untracked files with a stamp for each, which shows later whether the file has changed.
import { lstat, readdir } from 'node:fs/promises';
import { failed, type Result } from '../../../model/failure.ts';
import { ifExists } from '../../../support/files.ts';
import type { Git } from '../git.ts';
import { fromBytes } from '../output.ts';
import { isAtOrBelow, onDisk, parentsOf, remove } from '../paths.ts';

/** A file's stamp is its size and modification time. A folder's is one of the two constants below. */
export type Stamped = [path: string, stamp: string];

/** Marks a folder that is kept, and excluded from commits, with everything that is ever put in it. */
export const wholeFolder = 'whole';
const emptyFolder = 'empty';

export const dependencyFolder = /(^|\/)(node_modules|bower_components|\.?venv|\.tox|Pods|__pycache__)$/;

/** A folder with more entries than this is stamped as `wholeFolder`. */
const maxListed = 2000;

/** Lists untracked paths, including ignored ones. A folder with no tracked files is listed as one path. */
export async function listUntracked(git: Git): Promise<Result<string[]>> {
  const paths = await git.list(['ls-files', '-z', '--others', '--directory']);
  return failed(paths) ? paths : paths.map((path) => path.replace(/\/$/, ''));
}

/**
 * Lists untracked files one by one where that is cheap, so that files added beside them later can be told apart.
 * A folder that contains a path of `known` is always entered.
 */
export async function stampUntracked(git: Git, known: readonly string[]): Promise<Result<Stamped[]>> {
  const tops = await listUntracked(git);
  if (failed(tops)) return tops;
  const entered = new Set(known.flatMap(parentsOf));
  const visit = async (path: string): Promise<Stamped[]> => {
    const stamp = await stampOf(git.options.cwd, path);
    if (stamp !== emptyFolder) return stamp === undefined ? [] : [[path, stamp]];
    const children = await childrenOf(git.options.cwd, path);
    const mayBeWhole = !entered.has(path);
    const whole: Stamped[] = [[path, wholeFolder]];
    if (mayBeWhole && (dependencyFolder.test(path) || children.includes(`${path}/.git`))) return whole;
    const found: Stamped[] = [];
    for (const child of children) {
      for (const entry of await visit(child)) found.push(entry);
      if (mayBeWhole && found.length > maxListed) return whole;
    }
    return children.length === 0 ? [[path, emptyFolder]] : found;
  };
  return (await Promise.all(tops.map(visit))).flat();
}

export async function areUnchanged(root: string, entries: readonly Stamped[]): Promise<boolean> {
  const now = await Promise.all(entries.map(([path]) => stampOf(root, path)));
  return entries.every(([, stamp], index) => now[index] === (stamp === wholeFolder ? emptyFolder : stamp));
}

/** Deletes `paths` and everything in them, except what is `kept`. */
export async function deleteExcept(root: string, paths: readonly string[], kept: readonly Stamped[]) {
  const untouched = new Set(kept.filter(([, stamp]) => stamp !== emptyFolder).map(([path]) => path));
  const entered = new Set(kept.flatMap(([path]) => [...parentsOf(path), path]));
  const visit = async (path: string): Promise<void> => {
    if (isAtOrBelow(untouched, path)) return;
    // The type is checked again, so that a link in a folder's place is deleted and not followed.
    const isEntered = entered.has(path) && (await stampOf(root, path)) === emptyFolder;
    if (isEntered) await Promise.all((await childrenOf(root, path)).map(visit));
    else await remove(onDisk(root, path));
  };
  await Promise.all(paths.map(visit));
}

/** Every folder gets the stamp of an empty one. */
export async function stampOf(root: string, path: string): Promise<string | undefined> {
  const stats = await ifExists(lstat(onDisk(root, path)));
  return stats && (stats.isDirectory() ? emptyFolder : `${stats.size} ${stats.mtimeMs}`);
}

async function childrenOf(root: string, path: string): Promise<string[]> {
  const names = await readdir(onDisk(root, path), { encoding: 'buffer' });
  return names.map((name) => `${path}/${fromBytes(name)}`);
}
