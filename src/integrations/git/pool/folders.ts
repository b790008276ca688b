import { mkdir, mkdtemp } from 'node:fs/promises';
import path from 'node:path';
import type { Result } from '../../../model/failure.ts';
import { ifExists, listFolder, move } from '../../../support/files.ts';
import { branchHead } from '../branches.ts';
import type { Context } from '../context.ts';
import { remove } from '../paths.ts';
import { changingEntry } from '../shared-files.ts';
import { shareCheckoutState } from './checkout-state.ts';
import { extrasFile } from './extras.ts';
import type { Lease } from './leases.ts';
import { hasEntry, relink, type Site } from './site.ts';

// All but `emptyTrash` need the shared lock, so they do nothing that grows with the worktree.

/** Makes the worktree anew, without any files yet. */
export async function addEmpty(site: Site, commit: string): Promise<Result> {
  await discard(site);
  return changingEntry(site.context, site.name, () => addEntry(site, commit));
}

/** Makes a folder of someone's work a worktree again, if the repository has lost its entry. */
export async function rejoin(site: Site, { branch, commit }: Lease): Promise<Result> {
  if (await hasEntry(site)) return undefined;
  const { context, name } = site;
  const head = branch === undefined ? undefined : await branchHead(context.git, branch);
  const attach = head === undefined ? [] : [['symbolic-ref', 'HEAD', `refs/heads/${branch ?? ''}`]];
  return changingEntry(
    context,
    name,
    async () => (await addEntry(site, head ?? commit)) ?? site.git.do(...attach, ['read-tree', 'HEAD']),
  );
}

async function addEntry(site: Site, commit: string): Promise<Result> {
  const { context, name, root, gitDir } = site;
  await remove(gitDir);
  // Git adds only an empty folder, and names the entry after it. So the entry is made for a stand-in.
  const standIn = path.join(context.store, 'adding', name);
  await remove(standIn);
  const problem = await context.git.do([
    'worktree',
    'add',
    '--detach',
    '--no-checkout',
    '--',
    standIn,
    commit,
  ]);
  await remove(path.dirname(standIn));
  if (problem) {
    await remove(gitDir);
    return problem;
  }
  await mkdir(root, { recursive: true });
  await relink(site);
  await shareCheckoutState(site);
  return undefined;
}

/** Takes away this one worktree. `git worktree prune` would also take the person's on an unplugged disk. */
export async function discard({ context, name, root, gitDir }: Site): Promise<void> {
  // First, as it can fail: Windows moves no folder in which a terminal is open.
  if ((await listFolder(root)).length === 0) await remove(root);
  else await ifExists(move(root, path.join(await newBin(context), name)));
  await remove(extrasFile(context.store, name));
  await changingEntry(context, name, () => remove(gitDir));
}

async function newBin({ store }: Context): Promise<string> {
  await mkdir(path.join(store, 'trash'), { recursive: true });
  return mkdtemp(path.join(store, 'trash', 'bin-'));
}

/** What is in the trash now. To be asked under the lock, when no bin is half filled. */
export async function listTrash({ store }: Context): Promise<string[]> {
  return (await listFolder(path.join(store, 'trash'))).map((name) => path.join(store, 'trash', name));
}

export async function emptyTrash(bins: readonly string[]): Promise<void> {
  // What cannot be deleted now, or is being deleted by another process, is tried again next time.
  await Promise.allSettled(bins.map(remove));
}
