// A ticket's worktree has a file that points back at its project, so that `tflo verify` works from inside it.
// The file is in the worktree's git folder, where no commit can plant one.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { exists, readIfExists, writeAtomically } from './files.ts';

/** Returns the git folder of a linked worktree, or undefined for any other folder. */
export async function linkedGitDir(worktree: string): Promise<string | undefined> {
  // In an ordinary checkout `.git` is a folder, and cannot be read.
  const link = await readFile(path.join(worktree, '.git'), 'utf8').catch(() => '');
  const gitDir = /^gitdir: (.+)/.exec(link)?.[1];
  return gitDir === undefined ? undefined : path.resolve(worktree, gitDir.trim());
}

async function pointerFileOf(worktree: string): Promise<string | undefined> {
  const gitDir = await linkedGitDir(worktree);
  return gitDir && path.join(gitDir, 'project-of-tflo');
}

export async function pointAtProject(worktree: string, projectFolder: string): Promise<void> {
  const pointer = await pointerFileOf(worktree);
  if (pointer !== undefined) await writeAtomically(pointer, projectFolder, { durable: false });
}

export async function projectOfWorktree(worktree: string): Promise<string | undefined> {
  const pointer = await pointerFileOf(worktree);
  const projectFolder = pointer === undefined ? undefined : await readIfExists(pointer);
  return projectFolder && (await exists(projectFolder)) ? projectFolder : undefined;
}
