// Handles repositories inside the worktree, such as a scaffolding tool or `git clone` creates. Git would commit
// only a link to one, which nobody could follow, so tflo treats its files as ordinary files.
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { exists, listFolder } from '../../../support/files.ts';
import { hasNoLinks } from '../../../support/paths.ts';
import { stagedChanges } from '../diff.ts';
import { updateIndex } from '../git.ts';
import { literal, moveToSaved, parentsOf } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import type { IsExcluded } from './exclusions.ts';
import { lastKnownHead } from './head.ts';
import { readStatus, type Status } from './status.ts';
import { declaredSubmodules } from './submodules.ts';

/**
 * Unstages each link to a repository that is new since `startCommit` and is not a submodule, so that git lists the
 * folder as untracked again. Returns those folders.
 */
async function unstageNestedLinks(
  { git, root }: PoolWorktree,
  startCommit: string,
): Promise<Result<string[]>> {
  const staged = await stagedChanges(git, startCommit, 'none');
  if (failed(staged)) return staged;
  const links = staged.filter(({ mode, newMode }) => newMode === '160000' && mode !== '160000');
  const declared = links.length > 0 ? await declaredSubmodules(git) : [];
  const undeclared: string[] = [];
  for (const { path: folder } of links)
    if (!declared.includes(folder) && (await listFolder(path.join(root, folder))).length > 0)
      undeclared.push(folder);
  return (await updateIndex(git, ['--force-remove', '--stdin'], undeclared)) ?? undeclared;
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
async function moveGitFolderOut({ context, root }: PoolWorktree, folder: string): Promise<void> {
  const gitFolder = path.join(root, folder, '.git');
  // A tracked folder may have been replaced with a link to another repository.
  if (!(await exists(gitFolder)) || !(await hasNoLinks(root, path.dirname(gitFolder)))) return;
  const savedPath = await moveToSaved(context, gitFolder, `${path.basename(folder)}.git`);
  context.options.notify?.(
    `${folder} was a git repository of its own. Its files now count as ordinary files, and its history is saved in ${savedPath}.`,
  );
}

/** Saves a nested repository before the worktree's untracked files are deleted. */
export async function moveNestedOut({ context, root }: PoolWorktree, folder: string): Promise<void> {
  const savedPath = await moveToSaved(context, path.resolve(root, folder));
  context.options.notify?.(`The repository ${folder} is saved in ${savedPath}.`);
}

/** Each iteration can uncover a repository inside one from the iteration before. */
const maxIterations = 10;

/** Turns every nested repository into an ordinary folder, and returns the status. */
export async function statusWithoutNested(
  worktree: PoolWorktree,
  isExcluded: IsExcluded,
  startCommit: string,
): Promise<Result<Status>> {
  let status = await readStatus(worktree);
  if (failed(status)) return status;
  const mayHaveLinks =
    status.head !== (await lastKnownHead(worktree, startCommit)) ||
    status.changes.some(({ staged }) => staged !== '.');
  const links = mayHaveLinks ? await unstageNestedLinks(worktree, startCommit) : [];
  if (failed(links)) return links;
  if (links.length > 0) status = await readStatus(worktree);
  // Git lists the files of a repository that was made in a tracked folder, and says nothing of its `.git`.
  const work = failed(status) ? [] : status.changes.filter((each) => !isExcluded(each.path, 'A'));
  for (const folder of new Set(work.flatMap((each) => parentsOf(each.path.replace(/\/$/, '')))))
    if (folder !== '') await moveGitFolderOut(worktree, folder);
  for (let iteration = 0; iteration < maxIterations && !failed(status); iteration++) {
    const nested = status.changes.filter((each) => each.path.endsWith('/') && !isExcluded(each.path, 'A'));
    if (nested.length === 0) break;
    for (const { path: folder } of nested) await moveGitFolderOut(worktree, folder);
    status = await readStatus(worktree);
  }
  return status;
}
