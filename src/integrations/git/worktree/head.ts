import { failed, type Result } from '../../../model/failure.ts';
import { branchHead, checkNotInUse, commitId, currentBranch, findCommit, unlockBranch } from '../branches.ts';
import type { Lease } from '../pool/leases.ts';
import { forget, type Site } from '../pool/site.ts';
import { withSharedFiles } from '../shared-files.ts';

/** Clears what a stopped agent's git left behind. A merge stays, for the next commit to conclude. */
export async function settle(site: Site, { branch }: Lease): Promise<void> {
  await forget(site, 'locks', 'sequence');
  if (branch !== undefined) await unlockBranch(site.context, branch);
}

/** The commit that the worktree is on. After `git switch --orphan` there is none, and the branch's stands in. */
export async function readHead(
  { git }: Site,
  { branch, commit }: Pick<Lease, 'branch' | 'commit'>,
): Promise<string> {
  const head = await findCommit(git, 'HEAD');
  return head ?? (branch === undefined ? undefined : await branchHead(git, branch)) ?? commit;
}

/**
 * Brings a head that an agent detached, or took to another branch, back to the ticket's branch without
 * touching a file. Commits that continue the branch join it. If the two have parted ways the branch
 * keeps its own, and the files as they stand become the next commit. Gives the branch's head.
 */
export async function returnToBranch(site: Site, lease: Lease): Promise<Result<string>> {
  const { git } = site;
  const { branch } = lease;
  const [head, current] = await Promise.all([readHead(site, lease), currentBranch(git)]);
  if (branch === undefined) return (await moveHead(site, lease, head)) ?? head;
  const tip = await branchHead(git, branch);
  if (current === branch && tip !== undefined) return tip;
  const ancestry = await git.run(['merge-base', '--is-ancestor', tip ?? head, head]);
  if (failed(ancestry)) return ancestry;
  const target = ancestry.exitCode === 0 ? head : (tip ?? head);
  return (await moveHead(site, lease, target)) ?? target;
}

/** Puts the worktree on its own branch, and that at `commit`. No other branch moves, and no file. */
export async function moveHead(
  { context, git, root }: Site,
  { branch }: Lease,
  commit: string,
): Promise<Result> {
  if (branch === undefined) return git.do(['update-ref', '--no-deref', 'HEAD', commit]);
  const ref = `refs/heads/${branch}`;
  return withSharedFiles(context, async () => {
    const inUse = await checkNotInUse(context, branch, root);
    const move = ['update-ref', '--no-deref', '-m', 'tflo: gather the work', ref, commit];
    return inUse ?? git.do(move, ['symbolic-ref', 'HEAD', ref]);
  });
}

export async function uncommit(site: Site, lease: Lease, onto: string): Promise<Result> {
  const commit = await commitId(site.git, onto);
  if (failed(commit)) return commit;
  await settle(site, lease);
  // A merge under way would give the next commit a second parent, and with it the old history.
  await forget(site, 'merge');
  return moveHead(site, lease, commit);
}
