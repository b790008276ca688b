// Validates an agent's answer, and only then stores it for the steps that follow.
import type { EffectResult } from '../../model/event.ts';
import { failed } from '../../model/failure.ts';
import { usesSideWorktree } from '../../model/steps.ts';
import { readAnswer } from '../../playbooks/answers.ts';
import { baseAnswer, type BaseAnswer } from '../../playbooks/roles/role.ts';
import { fingerprintOf } from '../../triage/drift.ts';
import { blocked, type EffectContext, type EffectOutcome } from '../context.ts';
import { answerFile, saveLearnings, finishStep } from '../stored-artifacts.ts';
import { hooksForRole, type Assignment } from './role-hooks.ts';
import { commitPart } from './side-worktrees.ts';

export async function takeAnswer(
  context: EffectContext,
  assignment: Assignment,
  given: unknown,
): Promise<EffectOutcome> {
  const { artifacts, state } = context;
  const { step, role, ticket } = assignment;
  const read = readAnswer(role, given);
  if ('problem' in read) return { type: 'step-malformed', problem: read.problem };
  await saveLearnings(artifacts, step.id, read.answer.learnings);
  if (step.judges)
    return (await import('../gate/run-gate.ts')).takeReview(context, step, ticket, read.answer);
  if (read.answer.status !== 'done') return resultOfGivingUp(context, assignment, read.answer);

  const found = (await (await hooksForRole(step)).inspect?.(context, assignment, read.answer)) ?? {};
  if (failed(found)) return found;
  if ('problem' in found) return { type: 'step-malformed', problem: found.problem };
  const { answer = read.answer, artifact = role.artifact?.(answer), facts, ran } = found;
  const problem = usesSideWorktree(state, step) ? await commitPart(context, step) : undefined;
  if (problem) return problem;

  // A later attempt builds on the earlier ones, so their assumptions still apply.
  const earlier = step.writes
    ? baseAnswer.safeParse(await artifacts.readJson(answerFile(step.id))).data
    : undefined;
  const assumptions = [...new Set([...(earlier?.assumptions ?? []), ...answer.assumptions])];
  await artifacts.writeJson(answerFile(step.id), { ...answer, assumptions });
  return finishStep(context, step, {
    summary: role.headline(answer),
    artifact,
    assumptions: answer.assumptions,
    facts: { ...role.facts?.(answer), ...facts },
    objection: role.objection?.(answer),
    ran,
  });
}

function resultOfGivingUp(
  { state }: EffectContext,
  { step, role, ticket }: Assignment,
  { status, summary: agentSummary }: BaseAnswer,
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
