// Chooses the commit for a worktree of the pool `base`, whose files may be run outside the sandbox.
import { failed, failure, type Result } from '../../../model/failure.ts';
import { findCommit } from '../branches.ts';
import type { GitContext } from '../context.ts';
import { freshBase, trackingRef } from '../remote-branches.ts';

/**
 * Returns the newest commit that `commit` shares with the project's base branch. A ticket's own base would not do,
 * since in a stack that is another ticket's work.
 */
export async function sharedWithBase(context: GitContext, commit: string): Promise<Result<string>> {
  const { git, remote, options } = context;
  const lastSeen = remote && (await findCommit(git, trackingRef(remote, options.base ?? 'HEAD')));
  const base = lastSeen ? { commit: lastSeen } : await freshBase(context, options.base);
  if (failed(base)) return base;
  return (
    (await git.find(['merge-base', '--end-of-options', base.commit, commit])) ??
    failure(
      'settings',
      `The services run from the base branch's files, but ${commit} shares no history with that branch.`,
      'Set "base" in tflo.json to the branch that it starts from. In a shallow clone, run `git fetch --unshallow`.',
    )
  );
}
