// Handles repositories inside the worktree, such as a scaffolding tool or `git clone` creates. Git would commit
// only a link to one, which nobody could follow, so tflo treats its files as ordinary files.
import { readFileSync, statSync } from 'node:fs';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { exists, listFolder } from '../../../support/files.ts';
import { stagedChanges } from '../diff.ts';
import { joinWithNul } from '../output.ts';
import { literal, moveToSaved } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { declaredSubmodules } from './submodules.ts';

/** Whether the folder is another worktree of this repository, such as some agents create for their subagents. */
export function isLinkedWorktree({ context, root }: PoolWorktree, folder: string): boolean {
  const file = path.join(root, folder, '.git');
  if (!statSync(file, { throwIfNoEntry: false })?.isFile()) return false;
  const target = path.resolve(root, folder, readFileSync(file, 'utf8').replace('gitdir:', '').trim());
  return path.dirname(target) === path.join(context.commonDir, 'worktrees');
}

/**
 * Unstages each link to a repository that is new since `start` and is not a submodule, so that git lists the
 * folder as untracked again. Returns those folders.
 */
export async function unstageNestedLinks(
  { git, root }: PoolWorktree,
  start: string,
): Promise<Result<string[]>> {
  const staged = await stagedChanges(git, start, 'none');
  if (failed(staged)) return staged;
  const links = staged.filter(({ mode, newMode }) => newMode === '160000' && mode !== '160000');
  const declared = links.length > 0 ? await declaredSubmodules(git) : [];
  const undeclared: string[] = [];
  for (const { path: folder } of links)
    if (!declared.includes(folder) && (await listFolder(path.join(root, folder))).length > 0)
      undeclared.push(folder);
  if (undeclared.length === 0) return undeclared;
  return (
    (await git
      .with({ input: joinWithNul(undeclared) })
      .do(['update-index', '-z', '--force-remove', '--stdin'])) ?? undeclared
  );
}

/** Lists the files of a nested repository that are not ignored. It briefly changes the index. */
export async function filesOfNested({ git }: PoolWorktree, folder: string): Promise<Result<string[]>> {
  // Git looks inside any folder in which the index has a file.
  const placeholder = path.posix.join(folder, '.tflo-placeholder');
  const blob = await git.read(['hash-object', '--stdin']);
  if (failed(blob)) return blob;
  const files =
    (await git.do(['update-index', '--add', '--replace', '--cacheinfo', '100644', blob, placeholder])) ??
    (await git.list(['ls-files', '-z', '--others', '--exclude-standard', '--', literal(folder)]));
  return (await git.do(['update-index', '--force-remove', '--', placeholder])) ?? files;
}

/** Turns a nested repository into an ordinary folder. */
export async function moveGitFolderOut({ context, root }: PoolWorktree, folder: string): Promise<void> {
  const gitFolder = path.join(root, folder, '.git');
  if (!(await exists(gitFolder))) return;
  const place = await moveToSaved(context, gitFolder, `${path.basename(folder)}.git`);
  context.options.notify?.(
    `${folder} was a git repository of its own. Its files now count as ordinary files, and its history is saved in ${place}.`,
  );
}

/** Saves a nested repository before the worktree's untracked files are deleted. */
export async function moveNestedOut({ context, root }: PoolWorktree, folder: string): Promise<void> {
  const place = await moveToSaved(context, path.resolve(root, folder));
  context.options.notify?.(`The repository ${folder} is saved in ${place}.`);
}
