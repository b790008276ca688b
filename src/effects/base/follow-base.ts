// A proof covers only the base commit that the work started from. If the base has moved since, `tryOnNewBase`
// runs the checks on a temporary merge before the push, and `followBase` moves the ticket's branch if it must.
import { runRules } from '../../gate/gate.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { checksOf } from '../../model/settings.ts';
import type { WorktreeSnapshot } from '../../model/ports/worktrees.ts';
import { blockingFindings } from '../../model/proof.ts';
import { startCommitOf } from '../../model/run.ts';
import { oneLine, shortId } from '../../support/text.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import { blocked, type EffectContext, type EffectHandler } from '../context.ts';
import { gateEnvironmentFor } from '../gate/environment.ts';
import { watchTicketWorktree } from '../git-config-guard.ts';
import { titleFor } from '../pull-request/titles.ts';
import { findChangeBase } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { expectChanges, recordExpectedWorktree, setAside } from '../worktree/unexpected-changes.ts';
import { fetchBase, findRemovedCommitInRun, localBaseTip } from './changes.ts';
import { askAboutConflict } from './conflicts.ts';

/** Holds the sentence about the base's new commits that goes into the pull request. */
export const newBaseFile = 'steps/new-base.md';

/** Checks `commit` merged with `tip`. Returns what stops the push, or else a note for the pull request. */
export async function tryOnNewBase(
  context: EffectContext,
  commit: string,
  tip: string,
): Promise<Result<EffectResult | { note: string; isWarning?: true }>> {
  const { services, state, scope, artifacts, onActivity } = context;
  const { marker: holder, base: branch } = state.work;
  const baseMovedText = `${branch} has moved to ${shortId(tip)} since the work began`;
  onActivity(`${baseMovedText}. Trying the change on it.`);
  const trialMerge = { kind: 'merge', commit: tip, onto: commit, isTrial: true } as const;
  const merged = await services.worktrees.combine({ ...trialMerge, holder, scope });
  if (failed(merged)) return merged;
  if ('conflicts' in merged && !state.isConflictAccepted)
    return { type: 'base-changed', by: 'merge', conflicts: merged.conflicts };
  if ('conflicts' in merged)
    return {
      note: `${baseMovedText}, and the change conflicts with it in ${oneLine(merged.conflicts.join(', '), 500)}.`,
      isWarning: true,
    };
  const remainingChanges = await services.repository.changedFiles(tip, merged.commit);
  if (failed(remainingChanges)) return remainingChanges;
  if (remainingChanges.length === 0)
    return blocked('reached-base', `${baseMovedText}, and already has the whole change.`);
  if (checksOf(services.settings).length === 0)
    return { note: `${baseMovedText}. The change merges with it cleanly.` };

  const checkGitConfig = await watchTicketWorktree(context, 'trial');
  if (failed(checkGitConfig)) return checkGitConfig;
  const logFile = (name: string) =>
    artifacts.pathOf(`gate/${nextGateRunNumber(state) - 1}/merged/${name}.log`);
  const proof = await runRules(gateEnvironmentFor(services, { holder, scope, logFile, onActivity }), {
    base: tip,
    commit: merged.commit,
    type: 'code',
    isMerge: true,
    exceptions: { person: [], developer: [] },
  });
  const problem = await services.worktrees.release('gate', holder);
  const obstacle = (await checkGitConfig()) ?? problem;
  if (obstacle) return obstacle;
  if (failed(proof)) return proof;
  if (proof.pass) return { note: `${baseMovedText}. The checks also pass with the change merged into it.` };
  return blockingFindings(proof).every(({ isUndecided }) => isUndecided)
    ? { note: `${baseMovedText}, and the checks fail there even without this change.`, isWarning: true }
    : { type: 'base-changed', by: 'merge' };
}

/**
 * Merges or rebases the ticket's branch onto the current base. It starts from the commit in the journal, not
 * from the branch, so it is safe to repeat.
 */
export const followBase: EffectHandler<'follow-base'> = async (context, { by }) => {
  const { services, state, artifacts, scope } = context;
  const { repository, worktrees, settings } = services;
  const { work, commit = startCommitOf(work) } = state;
  const remoteTip = await fetchBase(context);
  const tip = remoteTip ?? (await localBaseTip(context));
  if (failed(tip)) return tip;
  if (tip === undefined) return { type: 'base-followed', by: 'merge', baseCommit: work.baseCommit };

  const base = await findChangeBase(state, artifacts, repository);
  // The commits of a stack's parent are not on the base once that is squashed, although nobody removed them.
  const stackStart = state.commit === undefined ? work.rework?.mergesBase?.from : undefined;
  const removedCommit =
    remoteTip && !stackStart ? await findRemovedCommitInRun(context, { base, commit, tip }) : undefined;
  if (failed(removedCommit)) return removedCommit;
  // A person has rebased it already.
  if (by === 'rebase' && removedCommit === undefined)
    return { type: 'base-followed', by, baseCommit: (await repository.mergeBase(tip, commit)) ?? tip };

  const kind = removedCommit === undefined ? 'merge' : 'rebase';
  const manualAdvice = `In ${state.worktree ?? 'the worktree'}, run \`git rebase --onto ${tip} ${removedCommit ?? base}\`.`;
  if (kind === 'rebase' && work.rework?.hasOthersCommits)
    return blocked(
      'base-rewritten',
      `The pull request has commits that tflo did not make, and tflo never rewrites other people's commits. ${manualAdvice}`,
    );
  const message = titleFor(settings.titles.commit, work, `merge ${work.base}`);
  const holder = work.marker;
  const combined = await worktrees.combine({
    kind,
    commit,
    onto: tip,
    from: removedCommit ?? stackStart,
    keepsConflicts: kind === 'merge',
    message,
    holder,
    scope,
  });
  if (failed(combined)) return combined;
  if ('commit' in combined) {
    const problem = await moveWorktree(context, commit, { head: combined.commit, tree: combined.commit });
    return problem ?? { type: 'base-followed', by: kind, baseCommit: tip };
  }
  const { kept: conflict } = combined;
  if (conflict)
    return (
      askAboutConflict(context, conflict) ??
      (await moveWorktree(context, commit, { head: conflict.merge, tree: conflict.unresolved })) ?? {
        type: 'base-conflicted',
        baseCommit: tip,
        conflict,
      }
    );
  const conflicts = oneLine(combined.conflicts.join(', '), 500);
  return blocked('base-rewritten', `${manualAdvice} It conflicts in ${conflicts}.`);
};

/** Resets the worktree to `target`. Any edits made since the commit `from` are saved on a branch first. */
async function moveWorktree(context: EffectContext, from: string, target: WorktreeSnapshot): Promise<Result> {
  const { repository } = context.services;
  const worktree = await heldWorktree(context);
  if (failed(worktree)) return worktree;
  const snapshot = await worktree.snapshot();
  if (failed(snapshot)) return snapshot;
  const differences = await Promise.all(
    [from, target.tree].map((commit) => repository.changedFiles(commit, snapshot.tree)),
  );
  const isUntouched = differences.some((files) => !failed(files) && files.length === 0);
  await expectChanges(context);
  const problem = await (isUntouched ? worktree.restore(target) : setAside(context, worktree, target));
  return problem ?? recordExpectedWorktree(context);
}
