import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Result } from '../../model/failure.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { listFolder, readIfExists } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import type { Context } from './context.ts';
import { remove } from './paths.ts';

/** Longer than the longest fetch that may be ahead in the queue. */
const maxWaitMs = 15 * 60_000;

export const worktreeName = /^tflo-(work|gate|plain)-[0-9a-f]{8}$/;

/** Where git keeps a worktree's index and head. */
export function gitDirOf({ commonDir }: Context, name: string): string {
  return path.join(commonDir, 'worktrees', name);
}

/** The folder in which git expects a worktree. */
export async function folderOfEntry(gitDir: string): Promise<string | undefined> {
  const link = await readIfExists(path.join(gitDir, 'gitdir'));
  return link ? path.dirname(path.resolve(gitDir, link.trim())) : undefined;
}

/** The name of tflo's worktree in that folder, if it is one of tflo's. */
export async function worktreeIn(context: Context, folder: string): Promise<string | undefined> {
  for (const name of await listFolder(path.join(context.commonDir, 'worktrees')))
    if (worktreeName.test(name) && (await folderOfEntry(gitDirOf(context, name))) === folder) return name;
  return undefined;
}

/** Runs `work` while no other tflo changes the repository's refs, its list of worktrees or the leases. */
export function withSharedFiles<T>(
  context: Context,
  work: () => Promise<Result<T>>,
  signal?: AbortSignal,
): Promise<Result<T>> {
  const repairThenWork = async () => {
    await dropHalfMadeEntry(context);
    return work();
  };
  return withLock(path.join(context.store, 'locks', 'shared'), repairThenWork, {
    timeoutMs: maxWaitMs,
    signal,
  });
}

/**
 * Git writes a worktree's entry in several steps, and half an entry makes every fetch in the repository
 * fail. So the name is noted first, for whoever takes the lock after a crash.
 */
export async function changingEntry<T>(context: Context, name: string, change: () => Promise<T>): Promise<T> {
  await writeFile(noteFile(context), name);
  const result = await change();
  faultPoint('git.entry-changed');
  await rm(noteFile(context));
  return result;
}

async function dropHalfMadeEntry(context: Context): Promise<void> {
  const name = await readIfExists(noteFile(context));
  if (name === undefined) return;
  if (worktreeName.test(name)) await remove(gitDirOf(context, name));
  await rm(noteFile(context));
}

function noteFile({ store }: Context): string {
  return path.join(store, 'changing');
}
