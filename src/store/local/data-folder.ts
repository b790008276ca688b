// tflo's files are kept in a data folder inside git's common directory, which `git clean` cannot reach and
// which all worktrees share. The `memory.dir` that the user sees is a link into it.
import { readlink, realpath, rename } from 'node:fs/promises';
import path from 'node:path';
import type { DataFolder } from '../../model/layout.ts';
import { exists, ifExists, readIfExists } from '../../support/files.ts';
import { followLinks } from '../../support/paths.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';

/** The subfolders of `memory.dir` that hold tflo's data. Each is a link to the folder of that name in `data`. */
export const dataSubfolders = [
  '.state',
  'archive',
  'channels',
  'conductor',
  'daily',
  'doctor',
  'handoffs',
  'merges',
  'proofs',
  'runs',
  'tickets',
];

/** The data folder, which need not exist yet, of the project in `folder`. `root` is the checkout's top. */
export async function dataFolderOf(root: string, folder: string): Promise<DataFolder> {
  const gitDir = await followLinks((await linkedGitDir(root)) ?? path.join(root, '.git'));
  const common = (await readIfExists(path.join(gitDir, 'commondir')))?.trim() ?? '.';
  const commonDir = await followLinks(path.resolve(gitDir, common));
  const name = ['project', ...path.relative(root, folder).split(path.sep).filter(Boolean)].join('+');
  const pathTo = (part: string) => path.join(commonDir, 'tflo', name, part);
  const checkout = path.join(gitDir, 'tflo', name, 'checkout');
  const [data, linkFolder, backup] = [pathTo('data'), pathTo('view'), pathTo('backup')];
  return { data, linkFolder, backup, checkout, gitDir, commonDir, root, folder, tracked: [] };
}

/**
 * The data folder is named after the project's folder. If the user renamed that, the old link shows the old
 * name, and the data folder is renamed to match.
 */
export async function followRenamedProject(
  memoryDir: string,
  { linkFolder, root }: DataFolder,
): Promise<void> {
  const target = (await isLinkIntoDataFolder(memoryDir)) ? await linkTarget(memoryDir) : undefined;
  if (target === undefined || target === linkFolder) return;
  const [oldPath, newPath] = [path.dirname(target), path.dirname(linkFolder)];
  const oldProjectFolder = path.join(root, ...path.basename(oldPath).split('+').slice(1));
  if (
    path.dirname(oldPath) !== path.dirname(newPath) ||
    (await exists(oldProjectFolder)) ||
    (await exists(newPath))
  )
    return;
  await ifExists(rename(oldPath, newPath));
}

export async function linkTarget(file: string): Promise<string | undefined> {
  const target = await readlink(file).catch(() => undefined);
  return target && path.resolve(path.dirname(file), target);
}

/** Whether tflo made this link. It may lead to another data folder if the checkout was moved or copied. */
export async function isLinkIntoDataFolder(file: string): Promise<boolean> {
  const target = (await linkTarget(file)) ?? '';
  return /[\\/]tflo[\\/]project(\+[^\\/]+)?[\\/](view|data[\\/][^\\/]+)$/.test(target);
}

/** Follows the user's own links on the way to `memory.dir`, and stops at tflo's. */
export async function followUserLinks(file: string): Promise<string> {
  // This throws if the links form a loop.
  await ifExists(realpath(file));
  const entry = path.join(await followLinks(path.dirname(file)), path.basename(file));
  const target = (await isLinkIntoDataFolder(entry)) ? undefined : await linkTarget(entry);
  return target === undefined ? entry : followUserLinks(target);
}
