// A ticket's worktree has a file that points back at its project, so that `tflo verify` works from inside it.
// The file is in the worktree's git folder, where no commit can plant one.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import { exists, readIfExists, writeAtomically } from './files.ts';

/** Returns the git folder of a linked worktree, or undefined for any other folder. */
export async function linkedGitDir(root: string): Promise<string | undefined> {
  // In an ordinary checkout `.git` is a folder, and cannot be read.
  const link = await readFile(path.join(root, '.git'), 'utf8').catch(() => '');
  const gitDir = /^gitdir: (.+)/.exec(link)?.[1];
  return gitDir === undefined ? undefined : path.resolve(root, gitDir.trim());
}

async function pointerOf(root: string): Promise<string | undefined> {
  const gitDir = await linkedGitDir(root);
  return gitDir && path.join(gitDir, 'project-of-tflo');
}

export async function pointAtProject(root: string, folder: string): Promise<void> {
  const pointer = await pointerOf(root);
  if (pointer !== undefined) await writeAtomically(pointer, folder, { durable: false });
}

export async function projectOfWorktree(root: string): Promise<string | undefined> {
  const pointer = await pointerOf(root);
  const folder = pointer === undefined ? undefined : await readIfExists(pointer);
  return folder && (await exists(folder)) ? folder : undefined;
}
