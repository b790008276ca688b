// Validates an agent's answer, and only then stores it for the steps that follow.
import type { EffectResult } from '../../model/event.ts';
import { failed } from '../../model/failure.ts';
import { usesSideWorktree } from '../../model/steps.ts';
import { readAnswer } from '../../playbooks/answers.ts';
import { commonAnswer, type CommonAnswer } from '../../playbooks/roles/role.ts';
import { fingerprintOf } from '../../triage/drift.ts';
import { findUnresolvedConflicts } from '../base/conflicts.ts';
import { blocked, type EffectContext, type EffectOutcome } from '../context.ts';
import { gatherReplies } from '../pull-request/replies.ts';
import { answerFile, saveLearnings, finishStep } from '../stored-artifacts.ts';
import { criteriaFacts } from '../ticket/criteria.ts';
import { hooksForRole, type Assignment } from './role-hooks.ts';
import { commitPart } from './side-worktrees.ts';

export async function takeAnswer(
  context: EffectContext,
  assignment: Assignment,
  rawAnswer: unknown,
): Promise<EffectOutcome> {
  const { artifacts, state } = context;
  const { step, role, ticket } = assignment;
  const parsed = readAnswer(role, rawAnswer);
  if ('problem' in parsed) return { type: 'step-malformed', problem: parsed.problem };
  await saveLearnings(artifacts, step.id, parsed.answer.learnings);
  if (step.judges)
    return (await import('../gate/run-gate.ts')).takeReview(context, step, ticket, parsed.answer);
  if (parsed.answer.status !== 'done') return resultOfGivingUp(context, assignment, parsed.answer);

  const inspection = (await (await hooksForRole(step)).inspect?.(context, assignment, parsed.answer)) ?? {};
  if (failed(inspection)) return inspection;
  if ('problem' in inspection) return { type: 'step-malformed', problem: inspection.problem };
  const unresolved = await findUnresolvedConflicts(context, step);
  if (unresolved) return failed(unresolved) ? unresolved : { type: 'step-malformed', problem: unresolved };
  const replies = await gatherReplies(context, step, parsed.answer);
  if ('problem' in replies) return { type: 'step-malformed', problem: replies.problem };
  const { answer = parsed.answer, artifact = role.artifact?.(answer), facts, ran } = inspection;
  const problem = usesSideWorktree(state, step) ? await commitPart(context, step) : undefined;
  if (problem) return problem;

  // A later attempt builds on the earlier ones, so their assumptions still apply.
  const earlier = step.writes
    ? commonAnswer.safeParse(await artifacts.readJson(answerFile(step.id))).data
    : undefined;
  const assumptions = [...new Set([...(earlier?.assumptions ?? []), ...answer.assumptions])];
  await artifacts.writeJson(answerFile(step.id), { ...answer, assumptions, ...replies });
  return finishStep(context, step, {
    summary: role.headline(answer),
    artifact,
    assumptions: answer.assumptions,
    facts: { ...role.facts?.(answer), ...facts, ...(await criteriaFacts(context, ticket, answer)) },
    objection: role.objection?.(answer),
    ran,
  });
}

function resultOfGivingUp(
  { state }: EffectContext,
  { step, role, ticket }: Assignment,
  { status, summary: agentSummary }: CommonAnswer,
): EffectResult {
  const summary = role.isConfidential ? `Its reason is in steps/${step.id}.reply.json.` : agentSummary;
  if (state.steps[step.id]?.isForComments) return blocked('comment', summary);
  if (status === 'ambiguous' && step.mayAsk && !state.steps[step.id]?.hasAsked)
    return blocked('unclear', summary);
  // A run with no ticket cannot be given back. After its first step, a person is asked before work is lost.
  const mayGiveBack = state.work.card !== undefined || step.id === state.work.playbook.steps[0]?.id;
  return status === 'ambiguous' && mayGiveBack
    ? { type: 'given-back', reason: summary, fingerprint: fingerprintOf(ticket) }
    : blocked('impossible', summary);
}
