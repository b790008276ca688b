// Stages a worktree's work, and unstages what must stay out of commits.
import { failed, type Result } from '../../../model/failure.ts';
import { stagedChanges } from '../diff.ts';
import { updateIndex } from '../git.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import type { IsExcluded } from './exclusions.ts';
import { addCopies } from './live-files.ts';
import { filesOfNested } from './nested.ts';
import { findFalselyModified, type Status } from './status.ts';

/**
 * Stages all the work, and returns whether the index then differs from `parent`. It avoids `git add`, which would scan
 * every file again, and run git in each submodule. `isLive` says that a sandboxed process may be changing the files.
 */
export async function stageAll(
  worktree: PoolWorktree,
  { changes }: Status,
  isExcluded: IsExcluded,
  parent: string,
  isLive = false,
): Promise<Result<boolean>> {
  const deleted = changes.filter(({ unstaged }) => unstaged === 'D').map(({ path }) => path);
  const written = changes
    .filter(
      ({ path, unstaged }) => /[TU]/.test(unstaged) || (/[AM]/.test(unstaged) && !isExcluded(path, unstaged)),
    )
    .map(({ path }) => path);
  const files =
    (await updateIndex(worktree.git, ['--force-remove', '--stdin'], deleted)) ??
    (await withFilesOfNested(worktree, written, isExcluded));
  if (failed(files)) return files;
  // With --remove, a temporary file that has gone since it was listed is no error.
  const problem = isLive
    ? await addCopies(worktree, files)
    : await updateIndex(worktree.git, ['--add', '--remove', '--replace', '--stdin'], files);
  return problem ?? unstageExcluded(worktree, isExcluded, parent);
}

async function withFilesOfNested(
  worktree: PoolWorktree,
  paths: string[],
  isExcluded: IsExcluded,
): Promise<Result<string[]>> {
  const lists = [paths.filter((path) => !path.endsWith('/'))];
  for (const folder of paths.filter((path) => path.endsWith('/'))) {
    const inside = await filesOfNested(worktree, folder);
    if (failed(inside)) return inside;
    const work = inside.filter((path) => path !== folder && !isExcluded(path, 'A'));
    const files = await withFilesOfNested(worktree, work, isExcluded);
    if (failed(files)) return files;
    lists.push(files);
  }
  return lists.flat();
}

/** Unstages excluded files that an agent or a hook staged. Returns whether anything else is staged. */
export async function unstageExcluded(
  worktree: PoolWorktree,
  isExcluded: IsExcluded,
  parent: string,
): Promise<Result<boolean>> {
  const changes = await stagedChanges(worktree.git, parent, 'dirty');
  if (failed(changes)) return changes;
  const falselyModified = await findFalselyModified(worktree, changes);
  const originals = changes
    .filter(({ path, change }) => isExcluded(path, change) || falselyModified.has(path))
    // For a new file the mode is 0, which removes the entry.
    .map(({ mode, blob, path }) => `${mode} ${blob}\t${path}`);
  return (await updateIndex(worktree.git, ['--index-info'], originals)) ?? originals.length < changes.length;
}
