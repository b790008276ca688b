// A proof covers only the base commit that the work started from. If the base has gained commits since, this
// runs the checks on a temporary merge with them before the push.
import { runRules } from '../../gate/gate.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { blockingFindings } from '../../model/proof.ts';
import { oneLine, shortId } from '../../support/text.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import type { EffectContext } from '../context.ts';
import { gateEnvironmentFor } from '../gate/environment.ts';
import { watchGitConfig } from '../git-config-guard.ts';
import { heldWorktree } from '../worktree/acquire.ts';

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
  const merged = await services.worktrees.combine({
    kind: 'merge',
    commit: tip,
    onto: commit,
    holder,
    scope,
    isTrial: true,
  });
  if (failed(merged)) return merged;
  if ('conflicts' in merged)
    return {
      note: `${moved}, and the change conflicts with it in ${oneLine(merged.conflicts.join(', '), 500)}.`,
      isWarning: true,
    };
  const added = await services.repository.changedFiles(tip, merged.commit);
  if (failed(added)) return added;
  if (added.length === 0)
    return { type: 'blocked', reason: 'reached-base', detail: `${moved}, and already has the whole change.` };
  if (Object.keys(services.settings.checks).length === 0)
    return { note: `${moved}. The change merges with it cleanly.` };

  const worktree = await heldWorktree(context);
  const findConfigChange = failed(worktree) ? worktree : await watchGitConfig(context, worktree, 'trial');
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
