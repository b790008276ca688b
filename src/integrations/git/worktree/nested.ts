// Repositories inside the worktree, such as a scaffolding tool or a clone makes. Git would commit only a link
// to one, which nobody could follow, so tflo treats its files as ordinary files.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { exists, listFolder } from '../../../support/files.ts';
import { rawChanges, terminated } from '../output.ts';
import { literal } from '../paths.ts';
import type { Site } from '../pool/site.ts';
import { moveToSaved } from './saved-files.ts';
import { declaredSubmodules } from './submodules.ts';

/** Whether it is another worktree of this same repository, as some agents make for their helpers. */
export function isLinkedWorktree({ context, root }: Site, folder: string): boolean {
  const file = path.join(root, folder, '.git');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const target = path.resolve(root, folder, readFileSync(file, 'utf8').replace('gitdir:', '').trim());
  return path.dirname(target) === path.join(context.commonDir, 'worktrees');
}

/**
 * Takes out of the index each link to a repository that is new since `start` and is no submodule, so that git
 * lists the folder as untracked again. Gives those folders.
 */
export async function dropStrayLinks({ git, root }: Site, start: string): Promise<Result<string[]>> {
  const raw = await git.list([
    'diff-index',
    '-z',
    '--cached',
    '--no-renames',
    '--ignore-submodules=none',
    start,
    '--',
  ]);
  if (failed(raw)) return raw;
  const links = rawChanges(raw).filter(({ mode, newMode }) => newMode === '160000' && mode !== '160000');
  const declared = links.length > 0 ? await declaredSubmodules(git) : [];
  const strays: string[] = [];
  for (const { path: folder } of links)
    if (!declared.includes(folder) && (await listFolder(path.join(root, folder))).length > 0)
      strays.push(folder);
  if (strays.length === 0) return strays;
  return (
    (await git.with({ input: terminated(strays) }).do(['update-index', '-z', '--force-remove', '--stdin'])) ??
    strays
  );
}

/** The files of a nested repository that are not ignored. It changes the index of `site.git` for a moment. */
export async function filesOfNested({ git }: Site, folder: string): Promise<Result<string[]>> {
  // Git looks inside any folder in which the index has a file.
  const placeholder = path.posix.join(folder, '.tflo-placeholder');
  const blob = await git.read(['hash-object', '--stdin']);
  if (failed(blob)) return blob;
  const files =
    (await git.do(['update-index', '--add', '--replace', '--cacheinfo', '100644', blob, placeholder])) ??
    (await git.list(['ls-files', '-z', '--others', '--exclude-standard', '--', literal(folder)]));
  return (await git.do(['update-index', '--force-remove', '--', placeholder])) ?? files;
}

/** Makes it an ordinary folder. */
export async function moveGitFolderOut({ context, root }: Site, folder: string): Promise<void> {
  const gitFolder = path.join(root, folder, '.git');
  if (!(await exists(gitFolder))) return;
  const place = await moveToSaved(context, gitFolder, `${path.basename(folder)}.git`);
  context.options.notify?.(
    `${folder} was a git repository of its own. Its files now count as ordinary files, and its history is saved in ${place}.`,
  );
}

/** For a worktree that is about to lose its untracked files. */
export async function moveNestedOut({ context, root }: Site, folder: string): Promise<void> {
  const place = await moveToSaved(context, path.resolve(root, folder));
  context.options.notify?.(`The repository ${folder} is saved in ${place}.`);
}
