// Reads and moves a worktree's HEAD without touching its files, and remembers where tflo last left it.
import { writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../../model/failure.ts';
import { readIfExists } from '../../../support/files.ts';
import { branchHead, checkNotInUse, commitId, currentBranch, findCommit, unlockBranch } from '../branches.ts';
import type { Lease } from '../pool/leases.ts';
import { clearGitState, type PoolWorktree } from '../pool/pool-worktree.ts';
import { withRepositoryLock } from '../repository-lock.ts';

/** The commit at which a worktree's work began, and its branch if it has one. */
export type WorkStart = Pick<Lease, 'branch' | 'commit'>;

/** Clears the locks and the rebase state that a stopped agent left. A merge stays, for the next commit to conclude. */
export async function clearInterruptedState(worktree: PoolWorktree, { branch }: Lease): Promise<void> {
  await clearGitState(worktree, 'locks', 'sequence');
  if (branch !== undefined) await unlockBranch(worktree.context, branch);
}

/** Returns the worktree's commit. After `git switch --orphan` there is none, and the branch's head is used instead. */
export async function readHead({ git }: PoolWorktree, { branch, commit }: WorkStart): Promise<string> {
  const head = await findCommit(git, 'HEAD');
  return head ?? (branch === undefined ? undefined : await branchHead(git, branch)) ?? commit;
}

/**
 * Returns HEAD to the ticket's branch after an agent detached it or switched branches. Commits that continue the
 * branch are added to it. If the two have diverged, the branch keeps its own commits, and the current files
 * become the next commit. Returns the branch's head.
 */
export async function returnToBranch(worktree: PoolWorktree, lease: Lease): Promise<Result<string>> {
  const { git } = worktree;
  const { branch } = lease;
  const [head, current] = await Promise.all([readHead(worktree, lease), currentBranch(git)]);
  if (branch === undefined) return (await moveHead(worktree, lease, head)) ?? head;
  const tip = await branchHead(git, branch);
  if (current === branch && tip !== undefined) return tip;
  const ancestry = await git.run(['merge-base', '--is-ancestor', tip ?? head, head]);
  if (failed(ancestry)) return ancestry;
  const target = ancestry.exitCode === 0 ? head : (tip ?? head);
  return (await moveHead(worktree, lease, target)) ?? target;
}

/** Points the worktree's branch at `commit`, and HEAD at that branch. No other branch moves, and no file changes. */
export async function moveHead(
  { context, git, root }: PoolWorktree,
  { branch }: Lease,
  commit: string,
): Promise<Result> {
  if (branch === undefined) return git.do(['update-ref', '--no-deref', 'HEAD', commit]);
  const ref = `refs/heads/${branch}`;
  return withRepositoryLock(context, async () => {
    const inUseFailure = await checkNotInUse(context, branch, root);
    const move = ['update-ref', '--no-deref', '-m', 'tflo: gather the work', ref, commit];
    return inUseFailure ?? git.do(move, ['symbolic-ref', 'HEAD', ref]);
  });
}

export async function uncommit(worktree: PoolWorktree, lease: Lease, onto: string): Promise<Result> {
  const commit = await commitId(worktree.git, onto);
  if (failed(commit)) return commit;
  await clearInterruptedState(worktree, lease);
  // A merge under way would give the next commit a second parent, and with it the old history.
  await clearGitState(worktree, 'merge');
  return moveHead(worktree, lease, commit);
}

const knownHeadFile = ({ gitDir }: PoolWorktree) => path.join(gitDir, 'checked-head');

/** Returns the head as tflo's last commit left it. Any later commit was made by someone else. */
export async function lastKnownHead(worktree: PoolWorktree, startCommit: string): Promise<string> {
  return (await readIfExists(knownHeadFile(worktree))) || startCommit;
}

export function recordKnownHead(worktree: PoolWorktree, head: string): Promise<void> {
  return writeFile(knownHeadFile(worktree), head);
}
