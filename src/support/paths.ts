// Functions on paths: where links lead, which paths are safe, and where tflo keeps its per-user data.
import { mkdir, realpath, rm, writeFile } from 'node:fs/promises';
import { homedir } from 'node:os';
import path from 'node:path';
import type { Environment } from '../model/ports/processes.ts';
import { ifExists, isInside, RefusedFile } from './files.ts';

/** `realpath` for a path whose end may not exist yet. */
export async function followLinks(file: string): Promise<string> {
  const parent = path.dirname(file);
  return (
    (await ifExists(realpath(file))) ??
    (parent === file ? file : path.join(await followLinks(parent), path.basename(file)))
  );
}

/** Whether `file` is still below `root` once the symbolic links in both are followed. */
export async function staysInside(root: string, file: string): Promise<boolean> {
  return isInside(await followLinks(root), await followLinks(file));
}

/** Whether no part of `file` below `root` is a symbolic link to something that exists. */
export async function hasNoLinks(root: string, file: string): Promise<boolean> {
  return (await followLinks(file)) === path.join(await followLinks(root), path.relative(root, file));
}

/** Throws if a symbolic link takes `file` out of a worktree. Call this before reading or writing what a ticket made. */
export async function refuseLinkOut(worktree: string, file: string): Promise<void> {
  if (await staysInside(worktree, file)) return;
  throw new RefusedFile(
    `${file} leads out of the worktree through a symbolic link, which tflo does not follow`,
    'Remove the link or put a real folder in its place, then try again.',
  );
}

/** Writes a file in a worktree. A link or a pipe of that name is replaced, and never written to. */
export async function writeInside(worktree: string, file: string, text: string): Promise<void> {
  await refuseLinkOut(worktree, path.dirname(file));
  await mkdir(path.dirname(file), { recursive: true });
  await rm(file, { force: true });
  await writeFile(file, text, { flag: 'wx' });
}

/** Whether this could be a file's path from a repository's root, on any platform. Links are not followed. */
export function isRepositoryPath(file: string): boolean {
  const isUnsafeSegment = (part: string) => /^(\.{0,2}|\.git)$/i.test(part);
  return !/\0|^[a-z]:/i.test(file) && !file.split(/[/\\]/).some(isUnsafeSegment);
}

/** `TFLO_HOME`, or the platform's per-user data folder. */
export function tfloHome(env: Environment, platform = process.platform): string {
  if (env.TFLO_HOME) return path.resolve(env.TFLO_HOME);
  const home = env.HOME || env.USERPROFILE || homedir();
  if (platform === 'win32') return path.join(env.LOCALAPPDATA || path.join(home, 'AppData', 'Local'), 'tflo');
  // macOS's `Application Support` is avoided, since node-gyp and many Makefiles fail in a path with a space.
  return path.join(env.XDG_DATA_HOME || path.join(home, '.local', 'share'), 'tflo');
}
