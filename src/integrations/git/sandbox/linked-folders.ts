// Handles folders in a worktree whose `.git` file points into a private git folder, which is about to be deleted.
import { mkdir } from 'node:fs/promises';
import path from 'node:path';
import { failed } from '../../../model/failure.ts';
import { exists, isInside } from '../../../support/files.ts';
import { hasNoLinks } from '../../../support/paths.ts';
import { literal, remove } from '../paths.ts';
import type { PoolWorktree } from '../pool/pool-worktree.ts';
import { moveNestedOut } from '../worktree/nested.ts';
import { declaredSubmodules } from '../worktree/submodules.ts';
import { listPlainFolder, readPlainFile } from './plain-files.ts';
import { privateGitDir, type Source } from './report.ts';

/** Whether the folder is in the worktree, and its git folder existed only in the sandbox. */
async function isOrphaned({ root, gitDir }: PoolWorktree, folder: string): Promise<boolean> {
  if (folder === root || !isInside(root, folder)) return false;
  const link = /^gitdir: (.+)/.exec((await readPlainFile(path.join(folder, '.git')))?.toString() ?? '')?.[1];
  const target = link && path.resolve(folder, link);
  return target ? isInside(gitDir, target) && !(await exists(target)) : false;
}

/** Some agents add a worktree for each subagent. Its files would otherwise be committed as the ticket's own. */
export async function moveNewWorktreesOut(source: Source): Promise<void> {
  const { worktree } = source;
  const entries = path.join(privateGitDir(source), 'worktrees');
  for (const { name } of await listPlainFolder(entries)) {
    const link = (await readPlainFile(path.join(entries, name, 'gitdir')))?.toString().trim() ?? '';
    const folder = path.resolve(source.real.gitDir, 'worktrees', name, link, '..');
    if (await isOrphaned(worktree, folder))
      await moveNestedOut(worktree, path.relative(worktree.root, folder));
  }
}

/** A submodule that was cloned in the sandbox keeps its files, and counts as not initialised. Returns their paths. */
export async function detachNewSubmodules(worktree: PoolWorktree): Promise<string[]> {
  const detached: string[] = [];
  for (const name of await declaredSubmodules(worktree.git)) {
    const folder = path.resolve(worktree.root, name);
    if (!(await isOrphaned(worktree, folder))) continue;
    await remove(path.join(folder, '.git'));
    detached.push(name);
  }
  return detached;
}

/** Git refuses to clone into a folder that has files, so those of a detached submodule must go before `setup` runs again. */
export async function emptyDetachedSubmodules(worktree: PoolWorktree, mayHoldWork: boolean): Promise<void> {
  for (const name of await declaredSubmodules(worktree.git)) {
    const folder = path.resolve(worktree.root, name);
    if (folder === worktree.root || !isInside(worktree.root, folder)) continue;
    const entries = await listPlainFolder(folder);
    const isDetached = entries.length > 0 && entries.every((entry) => entry.name !== '.git');
    if (!isDetached || !(await hasNoLinks(worktree.root, folder))) continue;
    // An agent can name any folder in .gitmodules, so git's index decides whether this one is a submodule.
    const staged = await worktree.git.read(['ls-files', '--stage', '--', literal(name)]);
    if (failed(staged) || !/^160000 [^\n]*$/.test(staged)) continue;
    await (mayHoldWork ? moveNestedOut(worktree, name) : remove(folder));
    await mkdir(folder);
  }
}
