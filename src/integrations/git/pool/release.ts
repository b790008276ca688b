import { rm } from 'node:fs/promises';
import { failed, type Result } from '../../../model/failure.ts';
import { faultPoint } from '../../../support/fault-points.ts';
import { diskFailure } from '../../../support/files.ts';
import { findCommit, unlockBranch } from '../branches.ts';
import { closeWatches, hasUnacceptedHooks } from '../config-guard/watches.ts';
import type { Context } from '../context.ts';
import { withSharedFiles } from '../shared-files.ts';
import { forgetFilters, withPinnedFilters } from '../worktree/filters.ts';
import { recordRelease, saveLateWork } from '../worktree/save-aside.ts';
import { hasSubmodules, saveSubmoduleWork } from '../worktree/submodules.ts';
import { discard, emptyTrash, listTrash } from './folders.ts';
import {
  leaseFile,
  memberOf,
  readMembers,
  pools,
  ticketOf,
  writeLease,
  type Lease,
  type Member,
  type Pool,
} from './leases.ts';
import { learnOutputs } from './outputs.ts';
import { forget, hasEntry, hasFiles, relink, siteOf, type Site } from './site.ts';

const maxIdle = 4;
const maxIdleMs = 30 * 24 * 60 * 60_000;

export async function release(context: Context, pool: Pool, holder: string): Promise<Result> {
  if (pool === 'gate') await learnOutputs(context, holder);
  const unsaved = pool === 'work' ? await saveSubmodulesOf(context, holder) : undefined;
  if (unsaved) return unsaved;
  const trash = await withSharedFiles(context, async () => {
    const member = memberOf(await readMembers(context), pool, holder);
    if (member?.lease) await giveBack(siteOf(context, member), member.lease);
    const members = await readMembers(context);
    const ticket = member?.lease ? ticketOf(member.lease) : holder;
    await prune(context, members, ticket);
    const isAtWork = members.some(({ lease, isIdle }) => lease && !isIdle && ticketOf(lease) === ticket);
    if (!isAtWork) await Promise.all([forgetFilters(context, ticket), closeWatches(context, ticket)]);
    return listTrash(context);
  });
  if (failed(trash)) return trash;
  await emptyTrash(trash);
  return undefined;
}

/** Now and not at the next reuse, so that whoever aborts a ticket is told where that work is. */
async function saveSubmodulesOf(context: Context, holder: string): Promise<Result> {
  const member = memberOf(await readMembers(context), 'work', holder);
  if (!member?.lease?.isReady) return undefined;
  const site = siteOf(context, member);
  if (!(await hasSubmodules(site.root)) || !(await hasEntry(site))) return undefined;
  await relink(site);
  const pinned = await withPinnedFilters(site, ticketOf(member.lease));
  const problem = failed(pinned) ? pinned : await saveSubmoduleWork(pinned, member.lease.commit);
  // A worktree that git cannot read must still be released. It is looked at again before it is reused.
  return problem?.kind === 'disk' ? problem : undefined;
}

async function giveBack(site: Site, lease: Lease): Promise<void> {
  if (lease.branch) await unlockBranch(site.context, lease.branch);
  const isReusable =
    (await hasFiles(site)) &&
    (await hasEntry(site)) &&
    !(await hasUnacceptedHooks(site.context, site.root)) &&
    (await detach(site, lease));
  faultPoint('git.detached');
  // Dropping a broken worktree frees its branch just as well.
  await (isReusable ? writeLease(site) : drop(site));
}

async function detach(site: Site, lease: Lease): Promise<boolean> {
  // Such a worktree has no branch, and nobody's work to save.
  if (lease.owner) return true;
  await relink(site);
  // Git counts a branch that is being rebased or bisected as checked out.
  await forget(site, 'locks', 'sequence');
  const head = (await findCommit(site.git, 'HEAD')) ?? lease.commit;
  await recordRelease(site, head);
  return !failed(await site.git.do(['update-ref', '--no-deref', 'HEAD', head]));
}

async function prune(context: Context, members: readonly Member[], ticket: string): Promise<void> {
  for (const pool of pools) {
    const idle = members.filter((member) => member.pool === pool && member.isIdle);
    const surplus = idle.filter(({ usedAt }, index) => index >= maxIdle || Date.now() - usedAt > maxIdleMs);
    for (const site of surplus.map((member) => siteOf(context, member))) {
      const pinned = await withPinnedFilters(site, ticket);
      // One that cannot be removed now is no failure of this release, and the next one tries again.
      if (!failed(pinned) && !failed(await saveLateWork(pinned))) void (await drop(site).catch(diskFailure));
    }
  }
}

async function drop(site: Site): Promise<void> {
  await discard(site);
  faultPoint('git.discarded');
  await rm(leaseFile(site.context, site.name), { force: true });
}
