// The two halves of the gate: `runGate` applies the automatic rules, and `takeReview` adds the reviewer's answer.
import type { GateEnvironment } from '../../gate/checks/types.ts';
import { runRules, withoutReview } from '../../gate/gate.ts';
import { reviewRequest } from '../../gate/review-request.ts';
import { withReview } from '../../gate/review.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Step } from '../../model/playbook.ts';
import type { Proof } from '../../model/proof.ts';
import type { Ticket } from '../../model/ticket.ts';
import { maxDiffLength } from '../../playbooks/prompt-limits.ts';
import { readReview } from '../../playbooks/roles/reviewer.ts';
import type { ChangeDescription } from '../../playbooks/roles/role.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import { checkBaseTip, fetchBase, findBaseOf, mayHaveOtherBaseCommit } from '../base/changes.ts';
import { showResolution } from '../base/conflicts.ts';
import { blocked, type EffectContext, type EffectHandler, type EffectOutcome } from '../context.ts';
import { watchTicketWorktree } from '../git-config-guard.ts';
import {
  readChangeDescription,
  readOverruledObjections,
  unreviewedProofFile,
  readProof,
} from '../stored-artifacts.ts';
import { readCriteriaWithOrigin } from '../ticket/criteria.ts';
import { readCounterexamples, saveCounterexamples } from './counterexamples.ts';
import { gateEnvironmentFor, screenshotsFor } from './environment.ts';
import { recordProof, checkTestCommandIsSet, ruleSelectionFor } from './proofs.ts';

/** Runs the gate's automatic rules on the run's commit. The review, if there is one, is a step of its own. */
export const runGate: EffectHandler<'run-gate'> = async (context) => {
  const { services, state, artifacts } = context;
  const { commit = state.work.baseCommit } = state;
  const question = checkTestCommandIsSet(services.settings, state.work);
  if (question) return question;
  const base = await resolveBase(context, commit);
  if (typeof base !== 'string') return base;
  const description = await readChangeDescription(state, artifacts);
  const candidate = {
    ...ruleSelectionFor(context),
    base,
    commit,
    exceptions: { person: state.exceptions ?? [], developer: description?.exceptions ?? [] },
    approved: state.approvedCommit,
    counterexamples: await readCounterexamples(artifacts),
    screenshots: screenshotsFor(services, artifacts, nextGateRunNumber(state), description?.pages),
  };
  const ran = await inGateWorktree(context, 'gate', (environment) => runRules(environment, candidate));
  if (failed(ran) || 'type' in ran) return ran;
  for (const text of ran.result.unusedExceptions ?? []) context.notify(text);
  return prepareReview(context, ran.result, description);
};

/** The checks run the agent's code, which can change the repository's hooks just as the agent can. */
async function inGateWorktree<T>(
  context: EffectContext,
  watchName: string,
  work: (environment: GateEnvironment) => Promise<Result<T>>,
): Promise<Result<EffectResult | { result: T }>> {
  const { services, state, scope, artifacts, onActivity } = context;
  const holder = state.work.marker;
  const checkGitConfig = await watchTicketWorktree(context, watchName);
  if (failed(checkGitConfig)) return checkGitConfig;
  const logFile = (name: string) => artifacts.pathOf(`gate/${nextGateRunNumber(state)}/${name}.log`);
  const result = await work(gateEnvironmentFor(services, { holder, scope, logFile, onActivity }));
  const problem = await services.worktrees.release('gate', holder);
  return (await checkGitConfig()) ?? (failed(result) ? result : (problem ?? { result }));
}

/** The base commit to prove against, or the result that says why the run cannot stay on its base. */
async function resolveBase(context: EffectContext, commit: string): Promise<Result<EffectResult | string>> {
  const base = context.state.work.baseCommit;
  if (!(await mayHaveOtherBaseCommit(context, commit))) return base;
  const tip = await fetchBase(context);
  const obstacle =
    tip === undefined || failed(tip) ? tip : await checkBaseTip(context, { base, commit, tip });
  return obstacle ?? findBaseOf(context, commit);
}

/** Writes the reviewer's inputs if the other rules passed. With no review to come, the proof is final. */
async function prepareReview(
  context: EffectContext,
  proof: Proof,
  claims?: ChangeDescription,
): Promise<EffectOutcome> {
  const { services, state, artifacts } = context;
  if (!proof.pass) return recordProof(context, proof);
  const reviewStep = state.work.playbook.steps.find(({ judges }) => judges);
  const hasReviewer = reviewStep !== undefined && (await services.agent(reviewStep.role)) !== undefined;
  if (!hasReviewer) return recordProof(context, withoutReview(proof, 'since the agent is manual'));

  const patch = await services.repository.patch(proof.base, proof.commit, maxDiffLength);
  if (failed(patch)) return patch;
  const objections = await readOverruledObjections(state, artifacts);
  const resolution = await showResolution(context, proof.commit);
  if (failed(resolution)) return resolution;
  await artifacts.write(
    'review-request.md',
    reviewRequest(proof, { folder: artifacts.pathOf('.'), claims, objections, resolution }),
  );
  await artifacts.write('change.diff', patch);
  await artifacts.writeJson(unreviewedProofFile(nextGateRunNumber(state)), proof);
  return { type: 'rules-passed' };
}

/** Completes the proof with the reviewer's answer, after running its challenges and checking its citations. */
export async function takeReview(
  context: EffectContext,
  step: Step,
  ticket: Ticket,
  answer: unknown,
): Promise<EffectOutcome> {
  const { state, artifacts } = context;
  const parsed = readReview(answer);
  if ('problem' in parsed) return { type: 'step-malformed', problem: parsed.problem };
  const { review } = parsed;
  const proof = await readProof(artifacts, unreviewedProofFile(nextGateRunNumber(state)), state.commit);
  if (!proof) return blocked('undecided', "The gate's results are gone from the ticket's folder.");

  const input = {
    ...ruleSelectionFor(context),
    review,
    criteria: await readCriteriaWithOrigin(context, ticket),
    mayRepair: state.steps[step.id]?.repair === undefined,
  };
  const ran = await inGateWorktree(context, 'challenges', (environment) =>
    withReview(environment, proof, input),
  );
  if (failed(ran) || 'type' in ran) return ran;
  if ('problem' in ran.result) return { type: 'step-malformed', problem: ran.result.problem };
  await saveCounterexamples(artifacts, ran.result);
  return recordProof(context, ran.result);
}
