// The lock that all tflo processes take before they change a repository's refs, its list of worktrees or the
// leases. Git keeps that list in `.git/worktrees`, with one entry for each worktree.
import { rm, writeFile } from 'node:fs/promises';
import path from 'node:path';
import type { Result } from '../../model/failure.ts';
import { faultPoint } from '../../support/fault-points.ts';
import { listFolder, readIfExists } from '../../support/files.ts';
import { withLock } from '../../support/lock.ts';
import type { GitContext } from './context.ts';
import { remove } from './paths.ts';

/** Longer than the longest fetch that may be ahead in the queue. */
const maxWaitMs = 15 * 60_000;

/**
 * `work` is for agents and `gate` for checks. `plain` is for roles that only read, and never gets `copy` files. `base`
 * is for the services, and only ever holds commits of the base branch.
 */
export const pools = ['work', 'gate', 'plain', 'base'] as const;
export type Pool = (typeof pools)[number];
export const worktreeName = /^tflo-(work|gate|plain|base)-[0-9a-f]{8}$/;

const changingEntryFile = ({ dataDir }: GitContext) => path.join(dataDir, 'changing');

/** Where git keeps a worktree's index and head. */
export function gitDirOf({ commonDir }: GitContext, name: string): string {
  return path.join(commonDir, 'worktrees', name);
}

/** The folder in which git expects a worktree. */
export async function folderOfEntry(gitDir: string): Promise<string | undefined> {
  const link = await readIfExists(path.join(gitDir, 'gitdir'));
  return link ? path.dirname(path.resolve(gitDir, link.trim())) : undefined;
}

/** Returns the name of the worktree in that folder, if it is one of tflo's. */
export async function worktreeNameIn(context: GitContext, folder: string): Promise<string | undefined> {
  for (const name of await listFolder(path.join(context.commonDir, 'worktrees')))
    if (worktreeName.test(name) && (await folderOfEntry(gitDirOf(context, name))) === folder) return name;
  return undefined;
}

export function withRepositoryLock<T>(
  context: GitContext,
  work: () => Promise<Result<T>>,
  signal?: AbortSignal,
): Promise<Result<T>> {
  const repairThenWork = async () => {
    await dropHalfMadeEntry(context);
    return work();
  };
  return withLock(path.join(context.dataDir, 'locks', 'shared'), repairThenWork, {
    timeoutMs: maxWaitMs,
    signal,
  });
}

/**
 * Git writes a worktree's entry in several steps, and a half-written entry makes every fetch fail. So its name is
 * saved first, and the next process to take the lock after a crash deletes the entry.
 */
export async function changeWorktreeEntry<T>(
  context: GitContext,
  name: string,
  change: () => Promise<T>,
): Promise<T> {
  await writeFile(changingEntryFile(context), name);
  const result = await change();
  faultPoint('git.entry-changed');
  await rm(changingEntryFile(context));
  return result;
}

async function dropHalfMadeEntry(context: GitContext): Promise<void> {
  const name = await readIfExists(changingEntryFile(context));
  if (name === undefined) return;
  if (worktreeName.test(name)) await remove(gitDirOf(context, name));
  await rm(changingEntryFile(context));
}
