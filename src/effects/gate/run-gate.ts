import { runRules, withoutReview } from '../../gate/gate.ts';
import { reviewRequest } from '../../gate/review-request.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Proof } from '../../model/proof.ts';
import { maxDiffLength } from '../../playbooks/prompt-limits.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import { checkBaseTip, fetchBase, findBaseOf, mayHaveOtherBase } from '../base/changes.ts';
import type { EffectContext, EffectHandler, EffectOutcome } from '../context.ts';
import { watchGitConfig } from '../git-config-guard.ts';
import { readChangeDescription, readOverruledObjections, unreviewedProofFile } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { gateEnvironmentFor } from './environment.ts';
import { recordProof, checkTestCommandIsSet, ruleSelectionFor } from './proofs.ts';

/** Runs the gate's automatic rules on the run's commit. The review, if there is one, is a step of its own. */
export const runGate: EffectHandler<'run-gate'> = async (context) => {
  const { services, state, scope, artifacts, onActivity } = context;
  const { marker: holder, baseCommit } = state.work;
  const { commit = baseCommit } = state;
  const blocked = checkTestCommandIsSet(services.settings, state.work);
  if (blocked) return blocked;
  const base = await resolveBase(context, commit);
  if (typeof base !== 'string') return base;
  const worktree = await heldWorktree(context);
  // The checks run the agent's code, which can change the repository's hooks just as the agent can.
  const checkGitConfig = failed(worktree) ? worktree : await watchGitConfig(context, worktree, 'gate');
  if (failed(checkGitConfig)) return checkGitConfig;

  const logFile = (name: string) => artifacts.pathOf(`gate/${nextGateRunNumber(state)}/${name}.log`);
  const exceptions = {
    person: state.exceptions ?? [],
    developer: (await readChangeDescription(state, artifacts))?.exceptions ?? [],
  };
  const environment = gateEnvironmentFor(services, { holder, scope, logFile, onActivity });
  const proof = await runRules(environment, {
    ...ruleSelectionFor(context),
    base,
    commit,
    exceptions,
    approved: state.approvedCommit,
  });
  for (const text of failed(proof) ? [] : (proof.unusedExceptions ?? [])) context.notify(text);
  const problem = await services.worktrees.release('gate', holder);
  return (await checkGitConfig()) ?? (failed(proof) ? proof : (problem ?? prepareReview(context, proof)));
};

/** The base commit to prove against, or the result that says why the run cannot stay on its base. */
async function resolveBase(context: EffectContext, commit: string): Promise<Result<EffectResult | string>> {
  const base = context.state.work.baseCommit;
  if (!(await mayHaveOtherBase(context, commit))) return base;
  const tip = await fetchBase(context);
  const obstacle =
    tip === undefined || failed(tip) ? tip : await checkBaseTip(context, { base, commit, tip });
  return obstacle ?? findBaseOf(context, commit);
}

/** Writes the reviewer's inputs if the other rules passed. With no review to come, the proof is final. */
async function prepareReview(context: EffectContext, proof: Proof): Promise<EffectOutcome> {
  const { services, state, artifacts } = context;
  if (!proof.pass) return recordProof(context, proof);
  const reviewStep = state.work.playbook.steps.find(({ judges }) => judges);
  const hasReviewer = reviewStep !== undefined && (await services.agent(reviewStep.role)) !== undefined;
  if (!hasReviewer) return recordProof(context, withoutReview(proof, 'since the agent is manual'));

  const patch = await services.repository.patch(proof.base, proof.commit, maxDiffLength);
  if (failed(patch)) return patch;
  await artifacts.write(
    'review-request.md',
    reviewRequest(proof, await readOverruledObjections(state, artifacts)),
  );
  await artifacts.write('change.diff', patch);
  await artifacts.writeJson(unreviewedProofFile(nextGateRunNumber(state)), proof);
  return { type: 'rules-passed' };
}
