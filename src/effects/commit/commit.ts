import { proofOfHookRefusal } from '../../gate/gate.ts';
import { relevantOutput } from '../../gate/relevant-output.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Worktree } from '../../model/ports/worktrees.ts';
import { hasFailed } from '../../model/proof.ts';
import { deliveredBranchOf } from '../../model/run.ts';
import { isAncestor } from '../base/changes.ts';
import { checkpointsFor } from '../checkpoints.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { recordProof, ruleSelectionFor, findUnpushedSecrets } from '../gate/proofs.ts';
import { watchGitConfig } from '../git-config-guard.ts';
import { findCommitLeftAsItWas } from '../pull-request/replies.ts';
import { resolveReadOnlyChanges } from '../steps/read-only.ts';
import { readyWorktree } from '../worktree/acquire.ts';
import { askAboutSubmodules } from '../worktree/submodules.ts';
import {
  expectChanges,
  checkForUnexpectedChanges,
  recordExpectedWorktree,
} from '../worktree/unexpected-changes.ts';
import { checkHookOnBase } from './hook-trial.ts';
import { commitMessage } from './message.ts';

/** Commits the worktree for the gate to prove. A hook's refusal counts as a gate failure. */
export const commit: EffectHandler<'commit'> = async (context) => {
  const { services, state, scope } = context;
  const { work } = state;
  // Changes made after a proof (counted in `voids`) are already known, and go through the gate too.
  const changeCheck = state.voids === 0 && !state.isUnproven ? await checkForUnexpectedChanges(context) : {};
  if (failed(changeCheck) || 'type' in changeCheck) return changeCheck;
  const provenCommit = await findCommitLeftAsItWas({ ...context, ...changeCheck });
  if (provenCommit) return failed(provenCommit) ? provenCommit : { type: 'unchanged', commit: provenCommit };
  await expectChanges(context);
  const worktree = await readyWorktree(context);
  if (failed(worktree)) return worktree;
  const question = await askAboutSubmodules(worktree);
  if (question) return question;
  const problem = (await prepareHistory(context, worktree)) ?? (await undoEarlierAttempt(context, worktree));
  if (problem) return problem;
  const parent = await services.repository.branchHead(work.branch);
  const message = await commitMessage(context);
  // Hooks such as `npm test` run the agent's code, which could change git's config. An unproven draft skips them.
  const checkGitConfig = state.isUnproven ? undefined : await watchGitConfig(context, worktree, 'commit');
  if (failed(checkGitConfig)) return checkGitConfig;
  const keepsCommits = state.byHand !== undefined;
  const result = await worktree.commit(message, { scope, rescue: state.isUnproven, keepsCommits });
  const gitConfigChange = await checkGitConfig?.();
  if (gitConfigChange) return gitConfigChange;
  if (failed(result)) return result;
  const recordFailure = state.byHand
    ? undefined
    : await recordExpectedWorktree(context, 'snapshot' in result ? result.snapshot : undefined);
  if (recordFailure) return recordFailure;
  if ('commit' in result) {
    if (parent !== undefined && !keepsCommits && (await isOnlyCommitAfter(context, parent, result.commit)))
      await checkpointsFor(context).attemptCommit.write({ commit: result.commit, parent });
    return { type: 'committed', commit: result.commit };
  }

  const hookProblem = await checkHookOnBase(context, result);
  if (failed(hookProblem)) return hookProblem;
  const ran = { command: 'git commit', exitCode: 1, output: relevantOutput(result.output) };
  const run = {
    kind: 'git-hook',
    denials: result.denials ?? [],
    ran,
    needsPerson: hookProblem !== undefined,
  } as const;
  const obstacle = (await services.denials.explain(run)) ?? hookProblem;
  if (obstacle) return obstacle;
  const head = (await services.repository.branchHead(work.branch)) ?? work.baseCommit;
  const candidate = { ...ruleSelectionFor(context), base: work.baseCommit, commit: head };
  return recordProof(context, proofOfHookRefusal(candidate, result.refusedBy, result.output));
};

async function prepareHistory(context: EffectContext, worktree: Worktree): Promise<Result> {
  const { work, gateRuns } = context.state;
  const problem = await resolveReadOnlyChanges(context, worktree);
  if (problem) return problem;
  // A leaked credential must leave the history too, so the unpushed commits are squashed into the next one.
  if (!hasFailed(gateRuns.at(-1), 'secrets') && !context.state.isUnproven) return undefined;
  const head = (await context.services.repository.branchHead(work.branch)) ?? work.baseCommit;
  const leaks = await findUnpushedSecrets(context, head);
  if (failed(leaks)) return leaks;
  return leaks.findings.length > 0 ? worktree.uncommit(leaks.from) : undefined;
}

async function isOnlyCommitAfter(
  { services }: EffectContext,
  parent: string,
  commit: string,
): Promise<boolean> {
  const added = await services.repository.history(commit, [parent]);
  return !failed(added) && added.length === 1;
}

/**
 * Takes back tflo's commit of a failed attempt, so that all attempts become one commit. A commit stays if it has been
 * pushed, if a person has approved it or works on top of it, or if any other commit follows it.
 */
async function undoEarlierAttempt(context: EffectContext, worktree: Worktree): Promise<Result> {
  const { services, state } = context;
  const { repository } = services;
  const { work, gateRuns, byHand, approvedCommit, isUnproven } = state;
  const { commit, pass } = gateRuns.at(-1) ?? {};
  if (commit === undefined || pass || byHand || isUnproven || approvedCommit === commit) return undefined;
  const made = await checkpointsFor(context).attemptCommit.read();
  if (made?.commit !== commit || (await repository.branchHead(work.branch)) !== commit) return undefined;
  const pushed = await repository.pushedHead(deliveredBranchOf(work));
  return pushed !== undefined && (await isAncestor(repository, commit, pushed))
    ? undefined
    : worktree.uncommit(made.parent);
}
