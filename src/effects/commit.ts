import { proofOfHookRefusal } from '../gate/gate.ts';
import { watchTrust } from './git-config-guard.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Worktree } from '../model/ports/worktrees.ts';
import { hasFailed } from '../model/proof.ts';
import { checkHookOnBase } from './base/commit-hook.ts';
import type { EffectContext, EffectHandler } from './context.ts';
import { keepProof, standardOf, unpushedSecrets } from './gate/proofs.ts';
import { roundSummary, titleFor } from './pull-request/titles.ts';
import { settleStrayChanges } from './steps/read-only.ts';
import { accountOf } from './stored-artifacts.ts';
import { readyWorktree } from './worktree/acquire.ts';
import { askAboutSubmodules } from './worktree/submodules.ts';
import { expectChanges, findStrays, noteWorktree } from './worktree/unexpected-changes.ts';

export const commit: EffectHandler<'commit'> = async (context) => {
  const { services, state, scope, artifacts } = context;
  const { work } = state;
  // What changed after the gate had passed voided the proof, and is now proven in its turn.
  const strays = state.voids === 0 && !state.isUnproven ? await findStrays(context) : undefined;
  if (strays) return strays;
  await expectChanges(context);
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const question = await askAboutSubmodules(worktree);
  if (question) return question;
  const problem = await prepareHistory(context, worktree);
  if (problem) return problem;
  const account = await accountOf(state, artifacts);
  const summary = work.rework ? roundSummary(work.rework) : account?.summary;
  const message = titleFor(services.settings.titles.commit, work, summary);
  // Hooks such as `npm test` run the agent's code. A draft's commit runs none.
  const trustChange = state.isUnproven ? undefined : await watchTrust(context, worktree, 'commit');
  if (failed(trustChange)) return trustChange;
  const result = await worktree.commit(message, {
    scope,
    rescue: state.isUnproven,
    keepsCommits: state.byHand !== undefined,
  });
  const changed = await trustChange?.();
  if (changed) return changed;
  if (failed(result)) return result;
  const unnoted = state.byHand
    ? undefined
    : await noteWorktree(context, 'left' in result ? result.left : undefined);
  if (unnoted) return unnoted;
  if ('commit' in result) return { type: 'committed', commit: result.commit };

  const notTheChange = await checkHookOnBase(context, result);
  if (notTheChange) return notTheChange;
  const head = (await services.repository.branchHead(work.branch)) ?? work.baseCommit;
  return keepProof(
    context,
    proofOfHookRefusal(
      { ...standardOf(context), base: work.baseCommit, commit: head },
      result.refusedBy,
      result.output,
    ),
  );
};

async function prepareHistory(context: EffectContext, worktree: Worktree): Promise<Result> {
  const { work, gateRuns } = context.state;
  const problem = await settleStrayChanges(context, worktree);
  if (problem) return problem;
  // A credential must leave the history too, so the next commit stands for all that are not yet pushed.
  if (!hasFailed(gateRuns.at(-1), 'secrets') && !context.state.isUnproven) return undefined;
  const leaks = await unpushedSecrets(
    context,
    (await context.services.repository.branchHead(work.branch)) ?? work.baseCommit,
  );
  if (failed(leaks)) return leaks;
  return leaks.findings.length > 0 ? worktree.uncommit(leaks.from) : undefined;
}
