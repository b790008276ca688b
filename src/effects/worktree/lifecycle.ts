// The effects that create a run's worktree and free it again.
import { failed } from '../../model/failure.ts';
import { isDelivered, startCommitOf } from '../../model/run.ts';
import { removeAll } from '../../support/files.ts';
import { clearHookTrial } from '../commit/hook-trial.ts';
import type { EffectHandler } from '../context.ts';
import { recallFromMemoryBank } from '../memory.ts';
import { titleFor } from '../pull-request/titles.ts';
import { removeOldConversations } from '../steps/conversations.ts';
import { releaseParts } from '../steps/side-worktrees.ts';
import { acquireMainWorktree } from './acquire.ts';
import { recordExpectedWorktree } from './unexpected-changes.ts';

/** Creates the run's worktree and branch. Meanwhile it looks up what earlier tickets have learned. */
export const prepare: EffectHandler<'prepare'> = async (context) => {
  const [acquired] = await Promise.all([
    acquireMainWorktree(context),
    recallFromMemoryBank(context),
    removeOldConversations(context),
  ]);
  if (failed(acquired)) return acquired;
  const { worktree } = acquired;
  const worktreeSnapshot = acquired.snapshot ?? (await worktree.snapshot());
  if (failed(worktreeSnapshot)) return worktreeSnapshot;
  const problem = await recordExpectedWorktree(context, worktreeSnapshot);
  return problem ?? { type: 'prepared', worktree: worktree.dir, worktreeSnapshot };
};

/** Commits any unsaved work, frees the run's worktrees, and deletes its branch if that is empty. */
export const release: EffectHandler<'release'> = async (context) => {
  const { services, state, scope, notify } = context;
  const { repository, worktrees, settings } = services;
  const { kind, marker, branch, baseCommit, scratch, rework } = state.work;
  if (kind === 'dispatch')
    return (await worktrees.release('work', marker)) ?? { type: 'released', isBranchKept: false };
  const worktree = await worktrees.findHeld(marker);
  const message = titleFor(settings.titles.commit, state.work, 'save unfinished work');
  const saved = await worktree?.commit(message, { scope, rescue: true, keepsCommits: true });
  if (failed(saved)) return saved;
  const problem =
    (await worktrees.release('work', marker)) ??
    (await worktrees.release('gate', marker)) ??
    (await releaseParts(context)) ??
    (await clearHookTrial(context));
  if (problem) return problem;
  if (scratch?.isKept) notify(`The scratch files are kept in ${scratch.dir}.`);
  else if (scratch) await removeAll(scratch.dir);

  // If no worktree was ever made, a branch of this name is someone else's.
  const head = worktree || state.worktree !== undefined ? await repository.branchHead(branch) : undefined;
  // A rework's local branch is worth keeping only if it has commits that the pull request lacks.
  const disposableHead = !rework
    ? baseCommit
    : isDelivered(state.outcome)
      ? state.commit
      : startCommitOf(state.work);
  // An empty branch that cannot be deleted, for example because it is checked out, does no harm.
  const isBranchGone =
    head === undefined || (head === disposableHead && !failed(await repository.deleteBranch(branch, head)));
  const forge =
    state.outcome?.kind === 'aborted' && state.outcome.wasPublishing && !rework
      ? await services.forge()
      : undefined;
  const pull = failed(forge) ? forge : await forge?.findPullRequest(branch);
  if (failed(pull)) return pull;
  const keptCommit = isBranchGone ? undefined : head;
  return { type: 'released', isBranchKept: !isBranchGone, keptCommit, openPullRequest: pull?.url };
};
