// Hands out a worktree from a pool: leases it to a holder (usually a ticket) under the repository lock, and then
// prepares its files. repository-lock.ts lists the pools.
import { randomBytes, randomUUID } from 'node:crypto';
import { readlink, rename } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { Scope } from '../../../model/ports/processes.ts';
import type { WorktreeRequest, Worktrees } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { isInside, listFolder } from '../../../support/files.ts';
import { once } from '../../../support/memoize.ts';
import { ownIdentity } from '../../../support/process-identity.ts';
import { pointAtProject } from '../../../support/worktree-pointer.ts';
import { checkBranchName, commitId, ensureBranch, findCommit, noCommit } from '../branches.ts';
import type { GitContext } from '../context.ts';
import { treeOf } from '../history.ts';
import { learnSecrets } from '../learn-secrets.ts';
import { withRepositoryLock, type Pool } from '../repository-lock.ts';
import { recoverKeptFolders } from '../sandbox/kept-folders.ts';
import { withPinnedFilters } from '../worktree/filters.ts';
import { createWorktree } from '../worktree/worktree.ts';
import { sharedWithBase } from './base-commit.ts';
import { findCopyFiles } from './copy.ts';
import { readExtras } from './extras.ts';
import { addEmpty, registerAgain } from './folders.ts';
import {
  findRecord,
  freeSlot,
  mainHolderOf,
  readPoolRecords,
  writeLease,
  type PoolRecord,
} from './leases.ts';
import { learnOutputs } from './outputs.ts';
import { hasFiles, isIntact, repairGitLink, worktreeAt, type PoolWorktree } from './pool-worktree.ts';
import { prepareForNewHolder, prepareForSameHolder, type Preparation } from './prepare.ts';
import { release } from './release.ts';

type Leased = Pick<Preparation, 'worktree' | 'lease' | 'isNew'>;

type LeaseRequest = Omit<WorktreeRequest, 'pool' | 'logFile'> & { pool: Pool; endsWithProcess: boolean };

export async function acquire(
  context: GitContext,
  request: WorktreeRequest,
): ReturnType<Worktrees['acquire']> {
  const nameFailure = request.branch === undefined ? undefined : checkBranchName(request.branch);
  if (nameFailure) return nameFailure;
  const pool = request.pool === 'work' && request.isPlain ? 'plain' : request.pool;
  const shouldCopy = pool !== 'plain' && context.options.copy.length > 0;
  const [commit, filesToCopy] = await Promise.all([
    pool === 'base' ? sharedWithBase(context, request.commit) : commitId(context.git, request.commit),
    shouldCopy ? findCopyFiles(context) : [],
  ]);
  if (failed(commit)) return commit;
  if (failed(filesToCopy)) return filesToCopy;
  // A loop runs for hours, in which a file may have changed.
  if (shouldCopy || pool === 'work') await learnSecrets(context, filesToCopy, { isThorough: true });
  if (pool === 'gate') await learnOutputs(context, request.holder);
  const take = () => takeLease(context, { ...request, commit, pool, endsWithProcess: pool === 'gate' });
  const leased = await withRepositoryLock(context, take, request.scope.signal);
  if (failed(leased)) return leased;
  // The lease keeps other processes out of this worktree, so the slow part needs no lock.
  const { worktree, lease } = leased;
  context.gateWorktreeCommits.delete(worktree.name);
  await repairGitLink(worktree);
  await recoverKeptFolders(worktree);
  const pinned = await withPinnedFilters(worktree, mainHolderOf(lease));
  if (failed(pinned)) return pinned;
  const prepared = await (lease.isReady ? prepareForSameHolder : prepareForNewHolder)({
    ...leased,
    worktree: pinned,
    request,
    filesToCopy,
    async probeSetupFiles() {
      const listSetupFiles = async (other: PoolWorktree) =>
        (await readExtras(other)).made.map(([file]) => file);
      const made = await inTemporaryWorktree(context, { ...request, commit: lease.commit }, listSetupFiles);
      return failed(made) ? [] : made;
    },
  });
  if (failed(prepared)) return prepared;
  const { setupFailure, isClean } = prepared;
  faultPoint('git.prepared');
  if (pool === 'gate') context.gateWorktreeCommits.set(worktree.name, lease.commit);
  else await pointAtProject(worktree.root, context.options.folder);
  if (pool !== 'gate' && !lease.isReady) await writeLease(worktree, { ...lease, isReady: true });
  const tree = isClean ? await treeOf(context, lease.commit) : undefined;
  const snapshot = typeof tree === 'string' ? { head: lease.commit, tree } : undefined;
  return {
    worktree: createWorktree(worktree, lease),
    ...(setupFailure && { setupFailure }),
    ...(snapshot && { snapshot }),
  };
}

/** Runs `work` in a temporary worktree from the gate's pool, which is at the commit and has been set up. */
export async function inTemporaryWorktree<T>(
  context: GitContext,
  { commit, scope, logFile }: Pick<WorktreeRequest, 'commit' | 'scope' | 'logFile'>,
  work: (worktree: PoolWorktree) => Promise<Result<T>>,
): Promise<Result<T>> {
  const holder = `spare ${randomUUID()}`;
  try {
    const acquired = await acquire(context, { pool: 'gate', holder, commit, scope, logFile });
    if (failed(acquired)) return acquired;
    const name = path.basename(acquired.worktree.root);
    return await work(worktreeAt(context, name, 'gate'));
  } finally {
    // If this fails, the lease still ends with the process.
    void (await release(context, 'gate', holder));
  }
}

/** Records that the holder has a worktree, and creates that if necessary. The caller must hold the repository lock. */
export async function takeLease(context: GitContext, request: LeaseRequest): Promise<Result<Leased>> {
  const { pool, holder, partOf } = request;
  const records = await readPoolRecords(context);
  const holderRecord = findRecord(records, pool, holder);
  const worktree = holderRecord ?? (await chooseIdleWorktree(context, records, request));
  const existingLease = holderRecord?.isIdle ? undefined : holderRecord?.lease;
  const branch = pool === 'gate' ? undefined : (request.branch ?? existingLease?.branch);
  const fix = 'Run `tflo abort` to give the ticket back, then start it again.';
  if (worktree.pool !== pool) {
    return failure('refused', `The worktree ${worktree.root} is held for another kind of work.`, fix);
  }
  if (existingLease?.isReady && branch !== existingLease.branch) {
    const cause = `The worktree ${worktree.root} is held for another branch than ${branch ?? ''}.`;
    return failure('refused', cause, fix);
  }
  if (existingLease?.isReady && (await hasFiles(worktree))) {
    return (await registerAgain(worktree, existingLease)) ?? { worktree, lease: existingLease, isNew: false };
  }
  const ownRoot = existingLease?.branch === branch ? worktree.root : undefined;
  // If the holder's branch exists already, the worktree starts at its head instead of the requested commit.
  const commit =
    branch === undefined ? request.commit : await ensureBranch(context, { ...request, branch }, ownRoot);
  if (failed(commit)) return commit;
  faultPoint('git.branch-made');
  const owner = request.endsWithProcess ? await ownIdentity() : undefined;
  const slot = existingLease?.slot ?? (pool === 'base' ? 0 : freeSlot(records));
  const lease = { holder, partOf, slot, commit, branch, isReady: false, owner };
  await writeLease(worktree, lease);
  faultPoint('git.leased');
  if (await isIntact(worktree)) return { worktree, lease, isNew: false };
  const addFailure = await addEmpty(worktree, commit);
  faultPoint('git.worktree-added');
  if (!addFailure) return { worktree, lease, isNew: true };
  return (await findCommit(context.git, commit)) === undefined ? noCommit(commit) : addFailure;
}

const lsofTimeoutMs = 10_000;

/**
 * Chooses the worktree for a new holder. A reused one gets a new path, because an editor tab or a terminal may still
 * point at the old one, and what is saved there must not end up in another ticket.
 */
async function chooseIdleWorktree(context: GitContext, records: PoolRecord[], request: LeaseRequest) {
  const { pool, scope } = request;
  const suffix = () => randomBytes(4).toString('hex');
  const label = request.ticket?.replace(/[^\w-]/g, '-').slice(0, 30);
  const worktreeFor = (name: string) =>
    worktreeAt(context, name, pool, label === undefined ? name : `ticket-${label}-${suffix()}`);
  const listFoldersInUse = once(() => listProcessFolders(context, scope));
  for (const from of records.filter((each) => each.pool === pool && each.isIdle)) {
    const to = worktreeFor(from.name);
    if (from.root === to.root || !(await hasFiles(from))) return to;
    // A shell whose working folder is in this worktree would move along with it.
    if ((await listFoldersInUse()).some((folder) => isInside(from.root, folder))) continue;
    if (await renameFolder(from, to)) return to;
  }
  return worktreeFor(`tflo-${pool}-${suffix()}`);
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
async function listProcessFolders({ options, root }: GitContext, scope: Scope): Promise<string[]> {
  if (process.platform === 'win32') return [];
  if (process.platform === 'linux') {
    const pids = (await listFolder('/proc')).filter((name) => /^\d+$/.test(name));
    const folders = await Promise.all(pids.map((pid) => readlink(`/proc/${pid}/cwd`).catch(() => '')));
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
