// Keeps a private git folder on disk while an agent, a hook or `setup` runs, and takes over its contents afterwards, or
// at the next run if tflo was killed. Beside it are a record of how it began, and a lock that shows that it is in use.
import { randomBytes } from 'node:crypto';
import { lstat, mkdir, symlink, utimes, writeFile } from 'node:fs/promises';
import path from 'node:path';
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import type { UntrustedSpec } from '../../../model/ports/processes.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { diskFailure, exists, listFolder, writeAtomically } from '../../../support/files.ts';
import { tryLock, type Lock } from '../../../support/lock.ts';
import { unlockBranch } from '../branches.ts';
import { catchDiskErrors } from '../failures.ts';
import { moveToSaved, parentsOf, readJsonFile, remove } from '../paths.ts';
import { readPoolRecord, type Lease } from '../pool/leases.ts';
import { clearGitState, type PoolWorktree } from '../pool/pool-worktree.ts';
import { signCommits } from '../worktree/sign.ts';
import { keepInstalledHooks } from './hooks.ts';
import { detachNewSubmodules, moveNewWorktreesOut } from './linked-folders.ts';
import { realRepository, type PrivateFolder } from './private-folder.ts';
import { privateGitDir, readHooksPath, unreadable } from './report.ts';
import { takeOver } from './take-over.ts';

const recordSchema = z.object({
  kind: z.string(),
  processTag: z.string(),
  repositories: z.array(
    z.object({
      module: z.string(),
      ref: z.string().optional(),
      head: z.string().optional(),
      known: z.array(z.string()),
      /** The stamp of each file and folder that tflo wrote, with parents first. */
      stamps: z.array(z.tuple([z.string(), z.string()])),
    }),
  ),
});
type FolderRecord = z.infer<typeof recordSchema>;

export const keptFoldersOf = ({ context, name }: PoolWorktree) =>
  path.join(context.dataDir, 'private-git', name);
const recordFile = (folder: string) => path.join(folder, 'record.json');
const lockOf = (folder: string) => `${folder}.lock`;

/** Returns the folder to mount, and the function to call once the process has ended. */
export async function keepOnDisk(
  worktree: PoolWorktree,
  folders: readonly PrivateFolder[],
  spec: UntrustedSpec,
) {
  const folder = path.join(keptFoldersOf(worktree), randomBytes(6).toString('hex'));
  const source = path.join(folder, 'git');
  const lock = await tryLock(lockOf(folder));
  if (!('release' in lock)) throw new Error(`The new folder ${folder} is locked.`);
  try {
    for (const { module, entries } of folders) await writeEntries(path.join(source, module), entries);
    const repositories = await Promise.all(
      folders.map(async ({ module, ref, head, known, entries }) => {
        const stamps = await stampAll(path.join(source, module), Object.keys(entries));
        return { module, ref, head, known, stamps };
      }),
    );
    const record = { kind: spec.kind, processTag: spec.scope.processTag, repositories };
    await writeAtomically(recordFile(folder), JSON.stringify(record), { durable: false });
    return { source, finish: () => catchDiskErrors(finish(worktree, folder, lock, record)) };
  } catch (error) {
    await discard(folder, lock);
    throw error;
  }
}

/** Whether an agent, a hook or `setup` may be running in the worktree, started by any tflo process. */
export async function isInUseBySandbox(worktree: PoolWorktree): Promise<boolean> {
  for (const name of await listFolder(keptFoldersOf(worktree)))
    if (await exists(recordFile(path.join(keptFoldersOf(worktree), name)))) return true;
  return false;
}

/** Takes over the folders that a killed tflo left. Call this before anything reads the worktree's head or index. */
export async function recoverKeptFolders(worktree: PoolWorktree): Promise<void> {
  for (const name of (await listFolder(keptFoldersOf(worktree))).filter((each) => !each.includes('.'))) {
    const folder = path.join(keptFoldersOf(worktree), name);
    const lock = await tryLock(lockOf(folder));
    if (!('release' in lock)) continue;
    const record = await readJsonFile(recordFile(folder), recordSchema);
    if (!record) {
      await discard(folder, lock);
      continue;
    }
    const { lease } = await readPoolRecord(worktree.context, worktree.name);
    await clearGitState(worktree, 'locks');
    if (lease?.branch) await unlockBranch(worktree.context, lease.branch);
    // The user has been told of a failure, and the worktree's files are whole.
    void (await finish(worktree, folder, lock, record));
  }
}

async function finish(
  worktree: PoolWorktree,
  folder: string,
  lock: Lock,
  record: FolderRecord,
): Promise<Result> {
  const { context } = worktree;
  faultPoint('git.private-used');
  const { lease } = await readPoolRecord(context, worktree.name);
  let outcome: Result<boolean>;
  try {
    outcome = await catchDiskErrors(takeOverAll(worktree, lease, folder, record));
    faultPoint('git.private-taken');
    if (failed(outcome)) {
      const saved = await moveToSaved(context, path.join(folder, 'git'), 'private.git');
      context.options.notify?.(
        `${outcome.cause} The worktree's files are unchanged, and the git folder is saved in ${saved}. Read its config before you run git on it.`,
      );
    }
    await discard(folder, lock);
  } finally {
    await lock.release();
  }
  // If the key is locked, the ticket's next commit tries again and reports that.
  if (record.kind === 'agent' && lease) void (await signCommits(worktree, lease.commit));
  // An agent's files are committed later in any case, but a commit that ran hooks must have arrived.
  if (record.kind !== 'git-hook' || outcome === true) return undefined;
  return outcome || unreadable('The worktree’s head moved while a hook ran.');
}

/** Returns false if the worktree's head had to stay where it was. */
async function takeOverAll(
  worktree: PoolWorktree,
  lease: Lease | undefined,
  folder: string,
  record: FolderRecord,
): Promise<Result<boolean>> {
  const { kind, processTag, repositories } = record;
  let isTaken = true;
  for (const { module, stamps, ...start } of repositories) {
    const source = { worktree, real: realRepository(worktree, module), folder, processTag };
    if (await isUntouched(privateGitDir(source), stamps)) continue;
    if (kind === 'setup') {
      const hooksPath = module === '' ? await readHooksPath(source) : undefined;
      if (failed(hooksPath)) return hooksPath;
      if (hooksPath !== undefined) await keepInstalledHooks(worktree, privateGitDir(source), hooksPath);
      continue;
    }
    await moveNewWorktreesOut(source);
    const taken = await takeOver(source, start, lease);
    if (failed(taken)) return taken;
    isTaken &&= taken || lease?.isReady !== true;
  }
  const submodules = await detachNewSubmodules(worktree);
  return submodules.length > 0 && kind !== 'setup'
    ? unreadable(`It cloned the submodule ${submodules.join(' and ')}.`)
    : isTaken;
}

/** The record goes first, so that a half-deleted folder is never taken over. */
async function discard(folder: string, lock: Lock): Promise<undefined> {
  await remove(recordFile(folder));
  // The process may have made its files impossible to delete, which must not stop the ticket.
  void (await remove(folder).catch(diskFailure));
  await lock.release();
  await remove(lockOf(folder));
}

async function writeEntries(gitDir: string, entries: PrivateFolder['entries']): Promise<void> {
  for (const [name, entry] of Object.entries(entries)) {
    const file = path.join(gitDir, name);
    await mkdir(path.dirname(file), { recursive: true });
    if ('target' in entry) {
      await symlink(entry.target, file);
      continue;
    }
    await writeFile(file, entry.content, { mode: entry.isProgram ? 0o755 : 0o644 });
    const seconds = entry.modifiedAtMs && Math.floor(entry.modifiedAtMs / 1000);
    if (seconds) await utimes(file, seconds, seconds);
  }
}

/** No process can set a file's change time, and a folder's changes whenever a file in it is added or replaced. */
async function stampOf(file: string): Promise<string> {
  const stats = await lstat(file).catch(() => undefined);
  return stats ? `${stats.ino} ${stats.size} ${stats.ctimeMs}` : '';
}

function stampAll(gitDir: string, files: readonly string[]): Promise<[string, string][]> {
  const names = new Set(['', ...files.flatMap((file) => [...parentsOf(file), file])]);
  return Promise.all([...names].map(async (name) => [name, await stampOf(path.join(gitDir, name))]));
}

async function isUntouched(gitDir: string, stamps: readonly [string, string][]): Promise<boolean> {
  for (const [name, stamp] of stamps) if ((await stampOf(path.join(gitDir, name))) !== stamp) return false;
  return true;
}
