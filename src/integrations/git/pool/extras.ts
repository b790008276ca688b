// Records which files in a worktree are neither from its commit nor someone's work: copied files, and what
// `setup` and hooks created. A stamp shows whether such a file has changed since.
import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { ifExists, writeAtomically } from '../../../support/files.ts';
import type { Git } from '../git.ts';
import { fromBytes } from '../output.ts';
import { isAtOrBelow, onDisk, parentsOf, readJsonFile, remove } from '../paths.ts';
import type { PoolWorktree } from './pool-worktree.ts';

const stampedFiles = z.array(z.tuple([z.string(), z.string()]));

const extrasSchema = z.object({
  /** The files from `copy`. All paths here are relative to the worktree's root. */
  copied: z.array(z.string()),
  /** What `setup` made, each with its stamp. */
  made: stampedFiles,
  /** The name of the worktree's folder that those files may contain. It defaults to the worktree's own name. */
  folder: z.string().optional(),
  /** When they were last searched for that name, in the file system's time. */
  searchedAtMs: z.number().optional(),
  /** What `setup` left changed inside submodules, each with its stamp. */
  inSubmodules: stampedFiles.optional(),
  /** New files that a git hook left behind, each with its stamp. */
  leftByHooks: stampedFiles.optional(),
  /** The hooks that `setup` installed in the sandbox: its `core.hooksPath`, and the files in git's own folder. */
  hooks: z
    .object({
      /** Where the worktree was at the time. */
      root: z.string(),
      path: z.string().optional(),
      files: z.record(z.string(), z.object({ text: z.string(), isLink: z.boolean() })),
    })
    .optional(),
  /** Present while `setup` runs: the files that were untracked before, so that its files are known even after a crash. */
  beforeSetup: z.array(z.string()).optional(),
  /** True if `setup` had to run again after work had started in the worktree. */
  wasInUse: z.boolean().optional(),
  /** Present only if the last `setup` succeeded. */
  setup: z
    .object({
      /** A digest of the user's inputs: the settings and the copied files. */
      given: z.string(),
      /** The tracked files that `setup` depends on. `inputs` is their digest. */
      files: z.array(z.string()),
      inputs: z.string(),
    })
    .optional(),
});

export type Extras = z.infer<typeof extrasSchema>;

export function extrasFile(dataDir: string, name: string): string {
  return path.join(dataDir, 'extras', `${name}.json`);
}

export async function readExtras({ context, name }: PoolWorktree): Promise<Extras> {
  return (await readJsonFile(extrasFile(context.dataDir, name), extrasSchema)) ?? { copied: [], made: [] };
}

export function writeExtras({ context, name, pool }: PoolWorktree, extras: Extras): Promise<void> {
  const content = JSON.stringify(extras);
  return writeAtomically(extrasFile(context.dataDir, name), content, { durable: pool === 'work' });
}

/** A file's stamp is its size and modification time. A folder's is one of the constants below. */
export type StampedPath = [path: string, stamp: string];

/** Marks a folder that is kept, and excluded from commits, with everything that is ever put in it. */
export const wholeFolder = 'whole';
const emptyFolder = 'empty';

export const dependencyFolder = /(^|\/)(node_modules|bower_components|\.?venv|\.tox|Pods|__pycache__)$/;

/** A folder with more entries than this is stamped as `wholeFolder`. */
const maxListedEntries = 2000;

/** Lists untracked paths, including ignored ones. A folder with no tracked files is listed as one path. */
export async function listUntracked(git: Git): Promise<Result<string[]>> {
  const paths = await git.list(['ls-files', '-z', '--others', '--directory']);
  return failed(paths) ? paths : paths.map((file) => file.replace(/\/$/, ''));
}

/**
 * Lists untracked files one by one where that is cheap, so that files added beside them later can be told apart.
 * A folder that contains a path of `known` is always entered.
 */
export async function stampUntracked(git: Git, known: readonly string[]): Promise<Result<StampedPath[]>> {
  const untrackedRoots = await listUntracked(git);
  if (failed(untrackedRoots)) return untrackedRoots;
  const foldersToEnter = new Set(known.flatMap(parentsOf));
  const visit = async (file: string): Promise<StampedPath[]> => {
    const stamp = await stampOf(git.options.cwd, file);
    if (stamp !== emptyFolder) return stamp === undefined ? [] : [[file, stamp]];
    const children = await childrenOf(git.options.cwd, file);
    const mayBeWhole = !foldersToEnter.has(file);
    const whole: StampedPath[] = [[file, wholeFolder]];
    if (mayBeWhole && (dependencyFolder.test(file) || children.includes(`${file}/.git`))) return whole;
    const found: StampedPath[] = [];
    for (const child of children) {
      for (const entry of await visit(child)) found.push(entry);
      if (mayBeWhole && found.length > maxListedEntries) return whole;
    }
    return children.length === 0 ? [[file, emptyFolder]] : found;
  };
  return (await Promise.all(untrackedRoots.map(visit))).flat();
}

export async function areUnchanged(root: string, entries: readonly StampedPath[]): Promise<boolean> {
  const now = await Promise.all(entries.map(([file]) => stampOf(root, file)));
  return entries.every(([, stamp], index) => now[index] === (stamp === wholeFolder ? emptyFolder : stamp));
}

/** Deletes `paths` and everything in them, except what is `kept`. */
export async function deleteExcept(root: string, paths: readonly string[], kept: readonly StampedPath[]) {
  const keptPaths = new Set(kept.filter(([, stamp]) => stamp !== emptyFolder).map(([file]) => file));
  const foldersToEnter = new Set(kept.flatMap(([file]) => [...parentsOf(file), file]));
  const visit = async (file: string): Promise<void> => {
    if (isAtOrBelow(keptPaths, file)) return;
    // The type is checked again, so that a link in a folder's place is deleted and not followed.
    const isEntered = foldersToEnter.has(file) && (await stampOf(root, file)) === emptyFolder;
    if (isEntered) await Promise.all((await childrenOf(root, file)).map(visit));
    else await remove(onDisk(root, file));
  };
  await Promise.all(paths.map(visit));
}

/** Every folder gets the stamp of an empty one. */
export async function stampOf(root: string, file: string): Promise<string | undefined> {
  const stats = await ifExists(lstat(onDisk(root, file)));
  return stats && (stats.isDirectory() ? emptyFolder : `${stats.size} ${stats.mtimeMs}`);
}

async function childrenOf(root: string, file: string): Promise<string[]> {
  const names = await readdir(onDisk(root, file), { encoding: 'buffer' });
  return names.map((name) => `${file}/${fromBytes(name)}`);
}
