import { failed } from '../../model/failure.ts';
import { startOf } from '../../model/work.ts';
import { removeAll } from '../../support/files.ts';
import { clearHookTrial } from '../base/commit-hook.ts';
import type { EffectHandler } from '../context.ts';
import { titleFor } from '../pull-request/titles.ts';
import { recall } from '../steps/recall.ts';
import { releaseParts } from '../steps/side-worktrees.ts';
import { readyWorktree } from './acquire.ts';
import { recentLookAt } from './snapshot-cache.ts';
import { noteWorktree } from './unexpected-changes.ts';

export const prepare: EffectHandler<'prepare'> = async (context) => {
  const [worktree] = await Promise.all([readyWorktree(context), recall(context)]);
  if (failed(worktree)) return worktree;
  const now = await recentLookAt(context, worktree);
  if (failed(now)) return now;
  return (await noteWorktree(context, now)) ?? { type: 'prepared', worktree: worktree.dir };
};

/** Saves whatever is uncommitted, frees the worktree, and deletes the branch if nothing is on it. */
export const release: EffectHandler<'release'> = async (context) => {
  const { services, state, scope, notify } = context;
  const { repository, worktrees, settings } = services;
  const { kind, marker, branch, baseCommit, scratch, rework } = state.work;
  if (kind === 'dispatch')
    return (await worktrees.release('work', marker)) ?? { type: 'released', isBranchKept: false };
  const worktree = await worktrees.held(marker);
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
  // A round's own branch is needed only for what the pull request's did not get.
  const spare = !rework
    ? baseCommit
    : state.outcome?.kind === 'pull-request'
      ? state.commit
      : startOf(state.work);
  // An empty branch that cannot be deleted, say because someone has it checked out, does no harm.
  const isGone =
    head === undefined || (head === spare && !failed(await repository.deleteBranch(branch, head)));
  const forge =
    state.outcome?.kind === 'aborted' && state.outcome.wasPublishing && !rework
      ? await services.forge()
      : undefined;
  const pull = failed(forge) ? forge : await forge?.findPullRequest(branch);
  if (failed(pull)) return pull;
  const keptCommit = isGone ? undefined : head;
  return { type: 'released', isBranchKept: !isGone, keptCommit, openPullRequest: pull?.url };
};
