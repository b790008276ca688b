import { runRules, withoutReview } from '../../gate/gate.ts';
import { reviewRequest } from '../../gate/review-request.ts';
import { watchTrust } from '../git-config-guard.ts';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Proof } from '../../model/proof.ts';
import { maxDiffLength } from '../../playbooks/prompt-limits.ts';
import { nextGateRun } from '../../workflow/reducers/gate.ts';
import { checkKnownBase } from '../base/changes.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { accountOf, standingObjections, unreviewedFile } from '../stored-artifacts.ts';
import { heldWorktree } from '../worktree/acquire.ts';
import { forgetLook } from '../worktree/snapshot-cache.ts';
import { gateEnvironmentFor } from './environment.ts';
import { baseOf, keepProof, missingTestCommand, standardOf } from './proofs.ts';

export const runGateEffect: EffectHandler<'run-gate'> = async (context) => {
  const { services, state, scope, artifacts, onActivity } = context;
  const { marker: holder, baseCommit } = state.work;
  const { commit = baseCommit } = state;
  const blocked = missingTestCommand(services.settings, state.work) ?? (await checkKnownBase(context));
  if (blocked) return blocked;
  const worktree = await heldWorktree(context);
  // The checks run the agent's code, which can reach the repository's hooks just as the agent can.
  const trustChange = failed(worktree) ? worktree : await watchTrust(context, worktree, 'gate');
  if (failed(trustChange)) return trustChange;
  forgetLook(context);

  const base = await baseOf(commit, context);
  if (failed(base)) return base;
  const logFile = (name: string) => artifacts.pathOf(`gate/${nextGateRun(state)}/${name}.log`);
  const exceptions = {
    person: state.exceptions ?? [],
    developer: (await accountOf(state, artifacts))?.exceptions ?? [],
  };
  const environment = gateEnvironmentFor(services, { holder, scope, logFile, onActivity });
  const proof = await runRules(environment, {
    ...standardOf(context),
    base,
    commit,
    exceptions,
    approved: state.approvedCommit,
  });
  for (const text of failed(proof) ? [] : (proof.unusedExceptions ?? [])) context.notify(text);
  const problem = await services.worktrees.release('gate', holder);
  return (await trustChange()) ?? (failed(proof) ? proof : (problem ?? passOn(context, proof)));
};

/** The reviewer sees only a commit that passed the rest. */
async function passOn(context: EffectContext, proof: Proof): Promise<Result<EffectResult>> {
  const { services, state, artifacts } = context;
  if (!proof.pass) return keepProof(context, proof);
  const judge = state.work.playbook.steps.find(({ judges }) => judges);
  const hasReviewer = judge !== undefined && (await services.agent(judge.role)) !== undefined;
  if (!hasReviewer) return keepProof(context, withoutReview(proof, 'since the agent is manual'));

  const patch = await services.repository.patch(proof.base, proof.commit, maxDiffLength);
  if (failed(patch)) return patch;
  await artifacts.write(
    'review-request.md',
    reviewRequest(proof, await standingObjections(state, artifacts)),
  );
  await artifacts.write('change.diff', patch);
  await artifacts.writeJson(unreviewedFile(nextGateRun(state)), proof);
  return { type: 'rules-passed' };
}
