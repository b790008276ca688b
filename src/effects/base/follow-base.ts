// A proof covers only the base commit that the work started from. If the base has moved since, `tryOnNewBase`
// runs the checks on a temporary merge before the push, and `followBase` moves the ticket's branch if it must.
import { runRules } from '../../gate/gate.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { blockingFindings } from '../../model/proof.ts';
import { oneLine, shortId } from '../../support/text.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import { blocked, type EffectContext, type EffectHandler } from '../context.ts';
import { gateEnvironmentFor } from '../gate/environment.ts';
import { watchMainWorktree } from '../git-config-guard.ts';
import { titleFor } from '../pull-request/titles.ts';
import { findChangeBase } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { expectChanges, recordExpectedWorktree, setAside } from '../worktree/unexpected-changes.ts';
import { fetchBase, findRemovedCommitInRun } from './changes.ts';

/** Holds the sentence about the base's new commits that goes into the pull request. */
export const newBaseFile = 'steps/new-base.md';

/** Checks `commit` merged with `tip`. Returns a result if the push must wait, and otherwise a note. */
export async function tryOnNewBase(
  context: EffectContext,
  commit: string,
  tip: string,
): Promise<Result<EffectResult | { note: string; isWarning?: true }>> {
  const { services, state, scope, artifacts, onActivity } = context;
  const { marker: holder, base: branch } = state.work;
  const moved = `${branch} has moved to ${shortId(tip)} since the work began`;
  onActivity(`${moved}. Trying the change on it.`);
  const trial = { kind: 'merge', commit: tip, onto: commit, isTrial: true } as const;
  const merged = await services.worktrees.combine({ ...trial, holder, scope });
  if (failed(merged)) return merged;
  if ('conflicts' in merged)
    return {
      note: `${moved}, and the change conflicts with it in ${oneLine(merged.conflicts.join(', '), 500)}.`,
      isWarning: true,
    };
  const added = await services.repository.changedFiles(tip, merged.commit);
  if (failed(added)) return added;
  if (added.length === 0) return blocked('reached-base', `${moved}, and already has the whole change.`);
  if (Object.keys(services.settings.checks).length === 0)
    return { note: `${moved}. The change merges with it cleanly.` };

  const findConfigChange = await watchMainWorktree(context, 'trial');
  if (failed(findConfigChange)) return findConfigChange;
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
  const obstacle = (await findConfigChange()) ?? problem;
  if (obstacle) return obstacle;
  if (failed(proof)) return proof;
  if (proof.pass) return { note: `${moved}. The checks also pass with the change merged into it.` };
  return blockingFindings(proof).every(({ isUndecided }) => isUndecided)
    ? { note: `${moved}, and the checks fail there even without this change.`, isWarning: true }
    : { type: 'base-changed', by: 'merge' };
}

/**
 * Merges or rebases the ticket's branch onto the current base. It starts from the commit in the journal, not
 * from the branch, so it is safe to repeat.
 */
export const followBase: EffectHandler<'follow-base'> = async (context, { by }) => {
  const { services, state, artifacts, scope } = context;
  const { repository, worktrees, settings } = services;
  const { work, commit = work.baseCommit } = state;
  const tip = await fetchBase(context);
  if (failed(tip)) return tip;
  if (tip === undefined) return { type: 'base-followed', by: 'merge', baseCommit: work.baseCommit };

  const base = await findChangeBase(state, artifacts, repository);
  const from = await findRemovedCommitInRun(context, { base, commit, tip });
  if (failed(from)) return from;
  // A person has rebased it already.
  if (by === 'rebase' && from === undefined)
    return { type: 'base-followed', by, baseCommit: (await repository.mergeBase(tip, commit)) ?? tip };

  const kind = from === undefined ? 'merge' : 'rebase';
  const manualAdvice = `In ${state.worktree ?? 'the worktree'}, run \`git rebase --onto ${tip} ${from ?? base}\`.`;
  if (kind === 'rebase' && work.rework?.hasOthersCommits)
    return blocked(
      'base-rewritten',
      `The pull request has commits that tflo did not make, and tflo never rewrites other people's commits. ${manualAdvice}`,
    );
  const message = titleFor(settings.titles.commit, work, `merge ${work.base}`);
  const holder = work.marker;
  const moved = await worktrees.combine({ kind, commit, onto: tip, from, message, holder, scope });
  if (failed(moved)) return moved;
  if ('commit' in moved) {
    const problem = await moveWorktree(context, commit, moved.commit);
    return problem ?? { type: 'base-followed', by: kind, baseCommit: tip };
  }
  // The base has moved again since the trial merge. The next check before the push will find the conflict.
  if (kind === 'merge') return { type: 'base-followed', by: kind, baseCommit: base };
  const conflicts = oneLine(moved.conflicts.join(', '), 500);
  return blocked('base-rewritten', `${manualAdvice} It conflicts in ${conflicts}.`);
};

/** Resets the worktree to `to`. Any edits made since the commit `from` are saved on a branch first. */
async function moveWorktree(context: EffectContext, from: string, to: string): Promise<Result> {
  const { repository } = context.services;
  const worktree = await heldWorktree(context);
  if (failed(worktree)) return worktree;
  const now = await worktree.snapshot();
  if (failed(now)) return now;
  const differences = await Promise.all(
    [from, to].map((commit) => repository.changedFiles(commit, now.tree)),
  );
  const isUntouched = differences.some((files) => !failed(files) && files.length === 0);
  const target = { head: to, tree: to };
  await expectChanges(context);
  const problem = await (isUntouched ? worktree.restore(target) : setAside(context, worktree, target));
  return problem ?? recordExpectedWorktree(context);
}
