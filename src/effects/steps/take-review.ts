import { withReview } from '../../gate/gate.ts';
import { gatherCriteria, findReviewMistake } from '../../gate/rules/criteria.ts';
import { failed } from '../../model/failure.ts';
import type { Step } from '../../model/playbook.ts';
import type { Ticket } from '../../model/ticket.ts';
import { clarifier } from '../../playbooks/roles/clarifier.ts';
import { readReview } from '../../playbooks/roles/reviewer.ts';
import { criteriaOf } from '../../playbooks/story.ts';
import { nextGateRunNumber } from '../../workflow/reducers/gate.ts';
import type { EffectContext, EffectOutcome } from '../context.ts';
import { recordProof } from '../gate/proofs.ts';
import { readRoleAnswer, readProof, unreviewedProofFile } from '../stored-artifacts.ts';

/** Completes the proof with the reviewer's answer, after checking its citations against the commit. */
export async function takeReview(
  context: EffectContext,
  step: Step,
  ticket: Ticket,
  answer: unknown,
): Promise<EffectOutcome> {
  const { services, state, artifacts } = context;
  const read = readReview(answer);
  if ('problem' in read) return { type: 'step-malformed', problem: read.problem };
  const { review } = read;
  const proof = await readProof(artifacts, unreviewedProofFile(nextGateRunNumber(state)), state.commit);
  if (!proof)
    return {
      type: 'blocked',
      reason: 'undecided',
      detail: "The gate's results are gone from the ticket's folder.",
    };

  const criteria = criteriaOf(ticket, await readRoleAnswer(clarifier, state, artifacts));
  const evidence = await gatherCriteria(criteria, review, services.repository, proof.commit);
  if (failed(evidence)) return evidence;
  // A wrong citation is the reviewer's mistake, so it may correct that once before the developer loses an
  // attempt.
  const mistakes = evidence.flatMap((each, index) =>
    findReviewMistake(each) ? [`Criterion ${index + 1} ${findReviewMistake(each) ?? ''}.`] : [],
  );
  if (mistakes.length > 0 && state.steps[step.id]?.repair === undefined)
    return { type: 'step-malformed', problem: mistakes.join(' ') };
  return recordProof(context, withReview(proof, review, evidence, services.repository));
}
