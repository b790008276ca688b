// Stages a worktree's work, and unstages what must stay out of commits.
import { failed, type Result } from '../../../model/failure.ts';
import { stagedChanges } from '../diff.ts';
import { updateIndex } from '../git.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import type { IsExcluded } from './exclusions.ts';
import { filesOfNested } from './nested.ts';
import { findFalselyModified, type Status } from './status.ts';

/** Stages all the work, and returns whether the index then differs from `parent`. */
export async function stageAll(
  worktree: PoolWorktree,
  { changes }: Status,
  isExcluded: IsExcluded,
  parent: string,
): Promise<Result<boolean>> {
  const unstaged = changes.filter((change) => change.unstaged !== '.');
  const plain = unstaged.filter((change) => /[AM]/.test(change.unstaged));
  const pathsWith = (letters: RegExp) =>
    unstaged.filter((each) => letters.test(each.unstaged)).map(({ path }) => path);
  // `git add` would scan every file again, and run git in each submodule, whose `.git` a running step can replace.
  const problem =
    (await updateIndex(worktree.git, ['--force-remove', '--stdin'], pathsWith(/D/))) ??
    (await updateIndex(worktree.git, ['--add', '--remove', '--replace', '--stdin'], pathsWith(/[^AMD]/)));
  const files = plain.filter((change) => !isExcluded(change.path, change.unstaged)).map(({ path }) => path);
  return (
    problem ?? (await addFiles(worktree, files, isExcluded)) ?? unstageExcluded(worktree, isExcluded, parent)
  );
}

async function addFiles(worktree: PoolWorktree, paths: string[], isExcluded: IsExcluded): Promise<Result> {
  for (const folder of paths.filter((path) => path.endsWith('/'))) {
    const inside = await filesOfNested(worktree, folder);
    if (failed(inside)) return inside;
    const work = inside.filter((path) => path !== folder && !isExcluded(path, 'A'));
    const problem = await addFiles(worktree, work, isExcluded);
    if (problem) return problem;
  }
  const files = paths.filter((path) => !path.endsWith('/'));
  // With --remove, a temporary file that has gone since it was listed is no error.
  return updateIndex(worktree.git, ['--add', '--remove', '--stdin'], files);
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
