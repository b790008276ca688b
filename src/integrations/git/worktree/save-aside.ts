// Nothing that a person may have written is ever reset away: it goes onto a branch of its own first.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import type { Worktree } from '../../../model/ports/worktrees.ts';
import { readIfExists } from '../../../support/files.ts';
import { treeOf } from '../history.ts';
import { remove } from '../paths.ts';
import type { Lease } from '../pool/leases.ts';
import type { Site } from '../pool/site.ts';
import { statusWithoutNested } from './gather.ts';
import { isLinkedWorktree, moveNestedOut } from './nested.ts';
import { snapshot } from './snapshot.ts';
import { hasWork, readStatus, type Status } from './status.ts';
import { saveSubmoduleWork } from './submodules.ts';
import { readWithheld } from './withheld.ts';

const releaseRecord = ({ gitDir }: Site) => path.join(gitDir, 'released-at');

export async function freeze(
  site: Site,
  lease: Pick<Lease, 'branch' | 'commit'>,
): ReturnType<Worktree['freeze']> {
  const now = await snapshot(site, lease);
  if (failed(now)) return now;
  if (now.tree === (await treeOf(site.context, now.head))) return { ...now, commit: now.head };
  const git = site.git.with({ config: ['user.name=tflo', 'user.email=tflo@localhost'] });
  const message = 'Save what was in a worktree before tflo reset it';
  const commit = await git.read(['commit-tree', '--no-gpg-sign', '-p', now.head, '-m', message, now.tree]);
  return failed(commit) ? commit : { ...now, commit };
}

/** Gives the name of a new branch that holds the worktree as it stands. */
export async function saveAside(
  site: Site,
  lease: Pick<Lease, 'branch' | 'commit'>,
): Promise<Result<string>> {
  const status = await statusWithoutNested(site, await readWithheld(site), lease.commit);
  const now = failed(status) ? status : await freeze(site, lease);
  if (failed(now)) return now;
  const branch = `tflo-saved-${now.tree.slice(0, 6)}${now.head.slice(0, 4)}`;
  return (await site.git.do(['update-ref', `refs/heads/${branch}`, now.commit])) ?? branch;
}

export function recordRelease(site: Site, head: string): Promise<void> {
  return writeFile(releaseRecord(site), head);
}

/** A freed worktree looks as it did, so someone may have gone on working in it. Gives what it saw, if nobody has. */
export async function saveLateWork(site: Site): Promise<Result<Status | undefined>> {
  const commit = await readIfExists(releaseRecord(site));
  if (!commit) return undefined;
  const [status, withheld] = await Promise.all([readOrRepair(site, commit), readWithheld(site)]);
  if (failed(status) && status.kind === 'disk') return status;
  const unsaved = failed(status) ? undefined : await saveSubmoduleWork(site, commit);
  if (unsaved) return unsaved;
  for (const { path: folder } of failed(status) ? [] : status.changes)
    if (folder.endsWith('/') && isLinkedWorktree(site, folder)) await moveNestedOut(site, folder);
  // A worktree that git still cannot read is made anew, and has nothing that git could save.
  const isUntouched = failed(status) || (status.head === commit && !hasWork(status, withheld));
  const branch = isUntouched ? undefined : await saveAside(site, { commit });
  if (failed(branch)) return branch;
  await remove(releaseRecord(site));
  if (branch !== undefined)
    site.context.options.notify?.(
      `A freed worktree had been edited since. That work is saved on the branch ${branch}.`,
    );
  return failed(status) || !isUntouched ? undefined : status;
}

/** A power cut can tear the index, and leave the files whole. */
async function readOrRepair(site: Site, commit: string): Promise<Result<Status>> {
  const status = await readStatus(site);
  if (!failed(status) || status.kind === 'disk') return status;
  await remove(path.join(site.gitDir, 'index'));
  return (await site.git.do(['read-tree', commit])) ?? readStatus(site);
}
