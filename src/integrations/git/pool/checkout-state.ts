// Some tools keep their state in the checkout's own git folder, where a linked worktree does not look.
import { symlink, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { exists, readIfExists } from '../../../support/files.ts';
import { linkedGitDir } from '../../../support/worktree-pointer.ts';
import { remove } from '../paths.ts';
import type { Site } from './site.ts';

/** Where git-crypt keeps its keys, and transcrypt its script. */
const toolFolders = ['git-crypt', 'crypt'];

/** These settings describe the checkout's folder, and would be wrong for any other. */
const ofTheCheckout = /^\s*(worktree|bare|sparse\w*)\s*(=.*)?$/gim;

/** Gives the worktree the checkout's keys, and its per-worktree config. */
export async function shareCheckoutState({ context, gitDir }: Site): Promise<void> {
  const own = (await linkedGitDir(context.root)) ?? context.commonDir;
  for (const name of toolFolders) {
    const source = path.join((await exists(path.join(own, name))) ? own : context.commonDir, name);
    const link = path.join(gitDir, name);
    await remove(link);
    // A link and no copy, so that `git-crypt lock` takes the key from every worktree.
    if (await exists(source)) await symlink(path.relative(gitDir, source), link, 'junction');
  }
  const [record, filters] = [path.join(gitDir, 'crypt-filters'), context.cryptFilters.join('\n')];
  if (filters !== ((await readIfExists(record)) ?? '')) {
    // The checkout was locked or unlocked. Without an index, the next reset writes every file again.
    await remove(path.join(gitDir, 'index'));
    await writeFile(record, filters);
  }
  const config = await readIfExists(path.join(own, 'config.worktree'));
  if (config !== undefined)
    await writeFile(path.join(gitDir, 'config.worktree'), config.replace(ofTheCheckout, ''));
}
