// Keeps tflo's git out of any repository that a sandboxed process has made in a worktree. Git runs inside each folder
// that the index lists as a submodule, and the config that it finds there can name programs.
import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import { ifExists, isInside, readIfExists } from '../../../support/files.ts';
import { hasNoLinks } from '../../../support/paths.ts';
import type { Git } from '../git.ts';
import { moveToSaved, onDisk } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';

type Folders = Pick<PoolWorktree, 'context' | 'root' | 'gitDir'>;

/** The paths that the index lists as submodules, whether or not `.gitmodules` does. */
export async function listGitLinks(git: Git): Promise<Result<string[]>> {
  const entries = await git.read(['ls-files', '-z', '--stage']);
  return failed(entries) ? entries : [...new Set(entries.match(/(?<=(?:^|\0)160000 \w+ \d\t)[^\0]+/g))];
}

/**
 * Returns whether git may run in a submodule's folder, given as an absolute path. With the sandbox on, its `.git` must
 * lead to the git folder that was cloned for it outside the sandbox. Any other `.git` is moved out of the worktree.
 */
export async function confirmSubmodule(worktree: Folders, folder: string): Promise<boolean> {
  const { context, root } = worktree;
  const file = path.join(folder, '.git');
  const stats = (await hasNoLinks(root, folder)) ? await ifExists(lstat(file)) : undefined;
  if (!stats) return false;
  if (!context.options.processes.isSandboxed) return true;
  if (stats.isFile() && (await leadsToOwnGitDir(worktree, folder))) return true;
  const savedPath = await moveToSaved(context, file, `${path.basename(folder)}.git`);
  context.options.notify?.(
    `${path.relative(root, file)} was written in the sandbox, so tflo moved it to ${savedPath}. Read its config before you run git on it.`,
  );
  return false;
}

async function leadsToOwnGitDir({ context, gitDir }: Folders, folder: string): Promise<boolean> {
  const link = /^gitdir: (.+)\n?$/.exec((await readIfExists(path.join(folder, '.git'))) ?? '')?.[1] ?? '';
  const target = path.resolve(folder, link);
  // In any other spelling, a `..` could follow a symbolic link.
  const isPlain = link === target || link === path.relative(folder, target);
  if (!isPlain || !isInside(path.join(gitDir, 'modules'), target)) return false;
  // The git folder of another submodule would make git work on that one's folder, wherever it leads.
  const files = await context.git.find(['config', '--file', path.join(target, 'config'), 'core.worktree']);
  return files !== undefined && path.resolve(target, files) === folder;
}

/** Confirms every submodule that a command of `git` could enter, including nested ones. */
export async function confirmAllSubmodules(worktree: Folders, git: Git): Promise<Result> {
  const names = await listGitLinks(git);
  if (failed(names)) return names;
  for (const name of names) {
    const folder = path.join(git.options.cwd, name);
    // Node cannot start git in such a folder, so nothing below it could be confirmed.
    if (!onDisk('', folder).equals(Buffer.from(folder))) {
      const cause = `The name of a submodule in ${git.options.cwd} is not valid UTF-8.`;
      return failure('refused', cause, 'Remove or rename it there, then run `tflo resume`.');
    }
    if (!(await confirmSubmodule(worktree, folder))) continue;
    const problem = await confirmAllSubmodules(worktree, worktree.context.git.with({ cwd: folder }));
    if (problem) return problem;
  }
  return undefined;
}
