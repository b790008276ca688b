// Chooses the worktree for a new holder. A reused one gets a new path, because an editor tab or a terminal may
// still point at the old one, and what is saved there must not end up in another ticket.
import { readlink, rename } from 'node:fs/promises';
import path from 'node:path';
import type { Scope } from '../../../model/ports/processes.ts';
import type { WorktreeRequest } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { isInside, listFolder } from '../../../support/files.ts';
import { once } from '../../../support/memoize.ts';
import type { GitContext } from '../context.ts';
import { newFolder, newName, writeLease, type Pool, type PoolRecord } from './leases.ts';
import { hasFiles, repairGitLink, worktreeAt, type PoolWorktree } from './pool-worktree.ts';

const lsofTimeoutMs = 10_000;

/** The caller must hold the repository lock. */
export async function chooseIdleWorktree(
  context: GitContext,
  records: readonly PoolRecord[],
  { pool, ticket, scope }: Pick<WorktreeRequest, 'ticket' | 'scope'> & { pool: Pool },
): Promise<PoolWorktree> {
  const worktreeFor = (name: string) =>
    worktreeAt(context, { name, pool, folder: ticket === undefined ? name : newFolder(ticket) });
  const inUse = once(() => workingFolders(context, scope));
  for (const record of records.filter((each) => each.pool === pool && each.isIdle)) {
    const [from, to] = [worktreeAt(context, record), worktreeFor(record.name)];
    if (from.root === to.root || !(await hasFiles(from))) return to;
    // A shell whose working folder is in this worktree would move along with it.
    if ((await inUse()).some((folder) => isInside(from.root, folder))) continue;
    if (await renameFolder(from, to)) return to;
  }
  return worktreeFor(newName(pool));
}

async function renameFolder(from: PoolWorktree, to: PoolWorktree): Promise<boolean> {
  await repairGitLink(from);
  await writeLease(from, undefined, to.folder);
  try {
    await rename(from.root, to.root);
  } catch {
    // Windows cannot rename a folder that a program has open.
    return false;
  }
  faultPoint('git.renamed');
  await repairGitLink(to);
  return true;
}

/** The current folder of each process that this user can see. */
async function workingFolders({ options, root }: GitContext, scope: Scope): Promise<string[]> {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    const pids = (await listFolder('/proc')).filter((name) => /^\d+$/.test(name));
    const folders = await Promise.all(
      pids.map((pid) => readlink(path.join('/proc', pid, 'cwd')).catch(() => '')),
    );
    return folders.filter(Boolean);
  }
  const folders: string[] = [];
  await options.processes.runTrusted({
    command: ['/usr/sbin/lsof', '-w', '-d', 'cwd', '-Fn'],
    cwd: root,
    scope,
    timeoutMs: lsofTimeoutMs,
    onLine: (line) => void (line.startsWith('n/') && folders.push(line.slice(1))),
  });
  return folders;
}
