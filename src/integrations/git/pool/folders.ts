// Creates and deletes the folders of worktrees, and their entries in `.git/worktrees`. This happens under the
// repository lock, so it must stay fast: a folder is moved to the trash, and deleted later.
import { mkdir, mkdtemp, symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Result } from '../../../model/failure.ts';
import { exists, ifExists, listFolder, move, readIfExists } from '../../../support/files.ts';
import { linkedGitDir } from '../../../support/worktree-pointer.ts';
import { branchHead } from '../branches.ts';
import type { GitContext } from '../context.ts';
import { remove } from '../paths.ts';
import { changeWorktreeEntry } from '../repository-lock.ts';
import { extrasFile } from './extras.ts';
import { installedFile } from './installed.ts';
import type { Lease } from './leases.ts';
import { isRegistered, repairGitLink, type PoolWorktree } from './pool-worktree.ts';

/** Creates the worktree from scratch, without any files yet. */
export async function addEmpty(worktree: PoolWorktree, commit: string): Promise<Result> {
  await discardWorktree(worktree);
  return changeWorktreeEntry(worktree.context, worktree.name, () => addEntry(worktree, commit));
}

/** Registers a worktree's folder again if the repository has lost its entry. The files are left as they are. */
export async function registerAgain(worktree: PoolWorktree, { branch, commit }: Lease): Promise<Result> {
  if (await isRegistered(worktree)) return undefined;
  const { context, name } = worktree;
  const head = branch === undefined ? undefined : await branchHead(context.git, branch);
  const attach = head === undefined ? [] : [['symbolic-ref', 'HEAD', `refs/heads/${branch ?? ''}`]];
  const register = async () =>
    (await addEntry(worktree, head ?? commit)) ?? worktree.git.do(...attach, ['read-tree', 'HEAD']);
  return changeWorktreeEntry(context, name, register);
}

async function addEntry(worktree: PoolWorktree, commit: string): Promise<Result> {
  const { context, name, root, gitDir } = worktree;
  await remove(gitDir);
  // Git adds only an empty folder, and names the entry after it. So the entry is created for a placeholder folder.
  const placeholder = path.join(context.dataDir, 'adding', name);
  await remove(placeholder);
  const options = ['--detach', '--no-checkout'];
  const problem = await context.git.do(['worktree', 'add', ...options, '--', placeholder, commit]);
  await remove(path.dirname(placeholder));
  if (problem) {
    await remove(gitDir);
    return problem;
  }
  await mkdir(root, { recursive: true });
  await repairGitLink(worktree);
  await shareKeysAndConfig(worktree);
  return undefined;
}

/** Removes this one worktree. `git worktree prune` would also remove the user's worktrees on an unplugged disk. */
export async function discardWorktree({ context, name, root, gitDir }: PoolWorktree): Promise<void> {
  // The move comes first because it can fail: Windows cannot move a folder in which a terminal is open.
  if ((await listFolder(root)).length === 0) await remove(root);
  else await ifExists(move(root, path.join(await newTrashFolder(context), name)));
  await remove(extrasFile(context.dataDir, name));
  await remove(installedFile(context.dataDir, name));
  await changeWorktreeEntry(context, name, () => remove(gitDir));
}

async function newTrashFolder({ dataDir }: GitContext): Promise<string> {
  await mkdir(path.join(dataDir, 'trash'), { recursive: true });
  return mkdtemp(path.join(dataDir, 'trash', 'bin-'));
}

/** Call this under the repository lock, so that no folder is being moved into the trash. */
export async function listTrash({ dataDir }: GitContext): Promise<string[]> {
  return (await listFolder(path.join(dataDir, 'trash'))).map((name) => path.join(dataDir, 'trash', name));
}

/** Where git-crypt keeps its keys, and transcrypt its script. */
export const cryptFolders = ['git-crypt', 'crypt'];

/** These settings describe the checkout's folder, and would be wrong for any other. */
const checkoutOnlySettings = /^\s*(worktree|bare|sparse\w*)\s*(=.*)?$/gim;

/**
 * Gives the worktree the checkout's encryption keys and per-worktree config. Tools keep those in the checkout's
 * own git folder, where a linked worktree does not look.
 */
export async function shareKeysAndConfig({ context, gitDir }: PoolWorktree): Promise<void> {
  const checkoutGitDir = (await linkedGitDir(context.root)) ?? context.commonDir;
  for (const name of cryptFolders) {
    const source = path.join(
      (await exists(path.join(checkoutGitDir, name))) ? checkoutGitDir : context.commonDir,
      name,
    );
    const link = path.join(gitDir, name);
    await remove(link);
    // This is a link and not a copy, so that `git-crypt lock` removes the key from every worktree.
    if (await exists(source)) await symlink(path.relative(gitDir, source), link, 'junction');
  }
  const [filtersFile, filters] = [path.join(gitDir, 'crypt-filters'), context.cryptFilters.join('\n')];
  if (filters !== ((await readIfExists(filtersFile)) ?? '')) {
    // The checkout was locked or unlocked. Without an index, the next reset writes every file again.
    await remove(path.join(gitDir, 'index'));
    await writeFile(filtersFile, filters);
  }
  const config = await readIfExists(path.join(checkoutGitDir, 'config.worktree'));
  if (config !== undefined)
    await writeFile(path.join(gitDir, 'config.worktree'), config.replace(checkoutOnlySettings, ''));
}
