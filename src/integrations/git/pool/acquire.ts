import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { WorktreeRequest, Worktrees } from '../../../model/ports/worktrees.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { ownIdentity } from '../../../support/process-identity.ts';
import { pointAtProject } from '../../../support/worktree-pointer.ts';
import { checkBranchName, claimBranch, commitId, findCommit, noCommit } from '../branches.ts';
import type { Context } from '../context.ts';
import { treeOf } from '../history.ts';
import { learnSecrets } from '../learn-secrets.ts';
import { withSharedFiles } from '../shared-files.ts';
import { withPinnedFilters } from '../worktree/filters.ts';
import { createWorktree } from '../worktree/worktree.ts';
import { readExtras } from './extras.ts';
import { addEmpty, rejoin } from './folders.ts';
import { freeSlot, memberOf, readMembers, ticketOf, writeLease, type Lease, type Pool } from './leases.ts';
import { learnOutputs } from './outputs.ts';
import { prepareAfresh, prepareHeld, type Job } from './prepare.ts';
import { release } from './release.ts';
import { hasEntry, hasFiles, relink, siteOf, type Site } from './site.ts';
import { vacantSite } from './vacant.ts';

type Taken = Pick<Job, 'site' | 'lease' | 'isNew'>;

interface LeaseRequest extends Pick<
  WorktreeRequest,
  'holder' | 'partOf' | 'ticket' | 'commit' | 'branch' | 'scope'
> {
  pool: Pool;
  endsWithProcess: boolean;
}

export async function acquire(context: Context, request: WorktreeRequest): ReturnType<Worktrees['acquire']> {
  const badName = request.branch === undefined ? undefined : checkBranchName(request.branch);
  if (badName) return badName;
  const pool = request.pool === 'work' && request.isPlain ? 'plain' : request.pool;
  const copies = pool !== 'plain' && context.options.copy.length > 0;
  const [commit, wanted] = await Promise.all([
    commitId(context.git, request.commit),
    copies ? (await import('./copy-globs.ts')).findCopyFiles(context) : [],
  ]);
  if (failed(commit)) return commit;
  if (failed(wanted)) return wanted;
  // A loop runs for hours, in which a copied file may have changed.
  if (copies) await learnSecrets(context, wanted);
  if (pool === 'gate') await learnOutputs(context, request.holder);
  const take = () => takeLease(context, { ...request, commit, pool, endsWithProcess: pool === 'gate' });
  const taken = await withSharedFiles(context, take, request.scope.signal);
  if (failed(taken)) return taken;
  // The lease keeps everyone else out of this worktree, so the slow part needs no lock.
  const { site, lease } = taken;
  context.cleanedGates.delete(site.name);
  await relink(site);
  const pinned = await withPinnedFilters(site, ticketOf(lease));
  if (failed(pinned)) return pinned;
  let isClean = false as boolean;
  const onClean = pool === 'gate' ? undefined : () => void (isClean = true);
  const setupFailure = await (lease.isReady ? prepareHeld : prepareAfresh)({
    ...taken,
    site: pinned,
    request,
    wanted,
    onClean,
    async tryElsewhere() {
      const read = async (other: Site) => (await readExtras(other)).made.map(([file]) => file);
      const made = await inSpareWorktree(context, { ...request, commit: lease.commit }, read);
      return failed(made) ? [] : made;
    },
  });
  if (failed(setupFailure)) return setupFailure;
  faultPoint('git.prepared');
  if (pool === 'gate') context.cleanedGates.set(site.name, lease.commit);
  else await pointAtProject(site.root, context.options.folder);
  if (pool !== 'gate' && !lease.isReady) {
    await writeLease(site, { ...lease, isReady: true });
  }
  const tree = isClean ? await treeOf(context, lease.commit) : undefined;
  const left = typeof tree === 'string' ? { head: lease.commit, tree } : undefined;
  return {
    worktree: createWorktree(site, lease),
    ...(setupFailure && { setupFailure }),
    ...(left && { left }),
  };
}

/** Lends `work` a worktree of the gate's pool, which is at the commit and has been set up. */
export async function inSpareWorktree<T>(
  context: Context,
  { commit, scope, logFile }: Pick<WorktreeRequest, 'commit' | 'scope' | 'logFile'>,
  work: (site: Site) => Promise<Result<T>>,
): Promise<Result<T>> {
  const holder = `spare ${randomUUID()}`;
  try {
    const acquired = await acquire(context, { pool: 'gate', holder, commit, scope, logFile });
    if (failed(acquired)) return acquired;
    const name = path.basename(acquired.worktree.root);
    return await work(siteOf(context, { name, pool: 'gate', folder: name }));
  } finally {
    // If this fails, the lease still ends with the process.
    void (await release(context, 'gate', holder));
  }
}

/** Needs the shared lock. */
export async function takeLease(context: Context, request: LeaseRequest): Promise<Result<Taken>> {
  const { pool, holder, partOf } = request;
  const members = await readMembers(context);
  const own = memberOf(members, pool, holder);
  const site = own ? siteOf(context, own) : await vacantSite(context, members, request);
  const held = own?.isIdle ? undefined : own?.lease;
  const branch = pool === 'gate' ? undefined : (request.branch ?? held?.branch);
  const giveBack = 'Run `tflo abort` to give the ticket back, then start it again.';
  if (site.pool !== pool) {
    return failure('refused', `The worktree ${site.root} is held for another kind of work.`, giveBack);
  }
  if (held?.isReady && branch !== held.branch) {
    const cause = `The worktree ${site.root} is held for another branch than ${branch ?? ''}.`;
    return failure('refused', cause, giveBack);
  }
  if (held?.isReady && (await hasFiles(site))) {
    return (await rejoin(site, held)) ?? { site, lease: held, isNew: false };
  }
  const commit = await startingPoint(site, request, branch, held);
  if (failed(commit)) return commit;
  faultPoint('git.branch-made');
  const owner = request.endsWithProcess ? await ownIdentity() : undefined;
  const slot = held?.slot ?? freeSlot(members);
  const lease = { holder, partOf, slot, commit, branch, isReady: false, owner };
  await writeLease(site, lease);
  faultPoint('git.leased');
  if ((await hasFiles(site)) && (await hasEntry(site))) return { site, lease, isNew: false };
  const added = await addEmpty(site, commit);
  faultPoint('git.worktree-added');
  if (!added) return { site, lease, isNew: true };
  return (await findCommit(context.git, commit)) === undefined ? noCommit(commit) : added;
}

/** The head of the holder's branch if it has made that already, else the commit that it asks for. */
function startingPoint(site: Site, request: LeaseRequest, branch: string | undefined, held?: Lease) {
  const { commit, holder, scope } = request;
  if (branch === undefined) return Promise.resolve(commit);
  const ownRoot = held?.branch === branch ? site.root : undefined;
  return claimBranch(site.context, site.context.git.with({ scope }), { branch, commit, holder, ownRoot });
}
