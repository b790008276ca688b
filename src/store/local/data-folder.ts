// Where a project's files really are: in git's common directory, which `git clean` cannot reach and which
// all worktrees of a repository share. docs/files.md describes the arrangement.
import { readlink, realpath, rename } from 'node:fs/promises';
import path from 'node:path';
import type { DataFolder } from '../../model/layout.ts';
import { exists, ifExists, readIfExists } from '../../support/files.ts';
import { followLinks } from '../../support/links.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';

export const storedFolders = [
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

/** The store of the project in `folder`. It need not exist. `root` must be the top of a checkout. */
export async function dataFolderOf(root: string, folder: string): Promise<DataFolder> {
  const gitDir = await followLinks((await linkedGitDir(root)) ?? path.join(root, '.git'));
  const common = (await readIfExists(path.join(gitDir, 'commondir')))?.trim() ?? '.';
  const commonDir = await followLinks(path.resolve(gitDir, common));
  const name = ['project', ...path.relative(root, folder).split(path.sep).filter(Boolean)].join('+');
  const at = (part: string) => path.join(commonDir, 'tflo', name, part);
  const checkout = path.join(gitDir, 'tflo', name, 'checkout');
  return {
    ...{ data: at('data'), view: at('view'), backup: at('backup'), checkout },
    ...{ gitDir, commonDir, root, folder, tracked: [] },
  };
}

/** A store is named after its project's folder. If that was renamed, the link that moved with it tells the old name. */
export async function followRenamedProject(dir: string, { view, root }: DataFolder): Promise<void> {
  const target = (await isLinkIntoStore(dir)) ? await linkTarget(dir) : undefined;
  if (target === undefined || target === view) return;
  const [before, now] = [path.dirname(target), path.dirname(view)];
  const oldFolder = path.join(root, ...path.basename(before).split('+').slice(1));
  if (path.dirname(before) !== path.dirname(now) || (await exists(oldFolder)) || (await exists(now))) return;
  await ifExists(rename(before, now));
}

export async function linkTarget(file: string): Promise<string | undefined> {
  const target = await readlink(file).catch(() => undefined);
  return target && path.resolve(path.dirname(file), target);
}

/** Whether tflo made this link. It may lead to another store, if the checkout was moved or copied. */
export async function isLinkIntoStore(file: string): Promise<boolean> {
  return /[\\/]tflo[\\/]project(\+[^\\/]+)?[\\/](view|data[\\/][^\\/]+)$/.test(
    (await linkTarget(file)) ?? '',
  );
}

/** Follows the user's own links on the way to `memory.dir`, and stops at tflo's. */
export async function followUserLinks(file: string): Promise<string> {
  // This throws if the links form a loop.
  await ifExists(realpath(file));
  const entry = path.join(await followLinks(path.dirname(file)), path.basename(file));
  const target = (await isLinkIntoStore(entry)) ? undefined : await linkTarget(entry);
  return target === undefined ? entry : followUserLinks(target);
}
