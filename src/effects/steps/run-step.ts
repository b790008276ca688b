import type { EffectResult } from '../../model/event.ts';
import { failed } from '../../model/failure.ts';
import { findStep, usesSideWorktree, type RunStep } from '../../model/steps.ts';
import { playedRoleFor } from '../../playbooks/roles/table.ts';
import { checkStepPushedNothing } from '../base/changes.ts';
import { withBaseCheck } from '../base/run-checks.ts';
import {
  blocked,
  type Obstacle,
  type EffectContext,
  type EffectHandler,
  type EffectOutcome,
} from '../context.ts';
import { checkTestCommandIsSet } from '../gate/proofs.ts';
import { memoryFor } from '../memory.ts';
import { checkFeedbackExists, isFeedbackStep } from '../pull-request/feedback.ts';
import { readInputs, type StepInput } from '../stored-artifacts.ts';
import { isTicket, readTicket } from '../ticket/read.ts';
import { commitHandEdits, noticeHandEdits } from '../worktree/hand-edits.ts';
import {
  checkForUnexpectedChanges,
  expectChanges,
  readExpectedWorktree,
  recordExpectedWorktree,
} from '../worktree/unexpected-changes.ts';
import { handOver, performAction } from './actions.ts';
import { askAgent } from './ask-agent.ts';
import { noteOwnResults } from './conversations.ts';
import { unlessDenied } from './denials.ts';
import { joinParts } from './join.ts';
import { resolveReadOnlyChanges } from './read-only.ts';
import { readSideRecord } from './side-worktrees.ts';
import { takeAnswer } from './take-answer.ts';

/** Runs one step of the playbook. The steps that need an agent end up in `askAgent` and then `takeAnswer`. */
export const runStep: EffectHandler<'run-step'> = async (context, effect) => {
  const { services, state } = context;
  const step = findStep(state, effect.step);
  if (!step) throw new Error(`The playbook has no step "${effect.step}".`);
  const obstacle =
    checkTestCommandIsSet(services.settings, state.work) ?? (await checkFeedbackExists(context, step));
  return obstacle ?? withBaseCheck(context, step, (current) => readAndDoStep(current, step));
};

async function readAndDoStep(context: EffectContext, step: RunStep): Promise<EffectOutcome> {
  const { state } = context;
  const inputs = await readInputs(context, step);
  if ('type' in inputs) return inputs;
  if (usesSideWorktree(state, step)) {
    const result = await doStep(context, step, inputs);
    const side = await readSideRecord(context, step.id);
    return failed(result) || !side || result.type === 'effect-failed'
      ? result
      : withObstacle(await checkStepPushedNothing(context, side.holder), result);
  }
  if (!usesWorktree(step)) return doStep(context, step, inputs);
  // Read-only parts share one worktree, so only the first of them checks it.
  const checksWorktree = !step.part?.index || step.writes;
  const withHandEdits = checksWorktree ? await noticeHandEdits(context, step) : context;
  if (failed(withHandEdits)) return withHandEdits;
  // An interrupted step is still `running`, and the changes may be its own.
  const changeCheck =
    checksWorktree && state.steps[step.id]?.status !== 'running'
      ? await checkForUnexpectedChanges(context)
      : {};
  if (failed(changeCheck) || 'type' in changeCheck) return changeCheck;
  return step.writes
    ? doEditingStep(withHandEdits, step, inputs)
    : doStep({ ...context, ...changeCheck }, step, inputs);
}

async function doEditingStep(
  context: EffectContext,
  step: RunStep,
  inputs: StepInput[],
): Promise<EffectOutcome> {
  // A message can cancel a review during which files changed. Undoing those later would undo this step's work too.
  const worktree = await context.services.worktrees.findHeld(context.state.work.marker);
  const undoProblem = worktree && (await resolveReadOnlyChanges(context, worktree));
  if (undoProblem) return undoProblem;
  const commitProblem =
    step.joins || step.role === undefined ? undefined : await commitHandEdits(context, step);
  if (commitProblem) return commitProblem;
  await expectChanges(context);
  const result = await doStep(context, step, inputs);
  // Record the worktree even if the step was stopped, to tell its edits from a person's later ones.
  if (failed(result) || result.type === 'effect-failed' || context.scope.signal.aborted) {
    void (await recordExpectedWorktree(context));
    return result;
  }
  // Record nothing: a person is about to edit, or may accept a git filter that changes the tree's id.
  if (result.type === 'handed-over' || (result.type === 'blocked' && result.reason === 'trust-changed'))
    return result;
  const obstacle = (await recordExpectedWorktree(context)) ?? (await checkStepPushedNothing(context));
  return withObstacle(obstacle, { ...result, worktreeSnapshot: await readExpectedWorktree(context) });
}

/** An obstacle replaces the step's result, but the step's cost still counts. */
function withObstacle(obstacle: Obstacle, result: EffectResult): EffectResult {
  if (!obstacle) return result;
  return {
    ...(failed(obstacle) ? { type: 'effect-failed', failure: obstacle } : obstacle),
    spent: result.spent,
  };
}

/** Whether to check the worktree first. The reviewer needs no check, since any change voids the proof. */
function usesWorktree(step: RunStep): boolean {
  return !step.judges && (step.writes || (step.role !== undefined && !step.joins));
}

async function doStep(context: EffectContext, step: RunStep, inputs: StepInput[]): Promise<EffectOutcome> {
  const { services, state } = context;
  if (step.joins) return joinParts(context, step);
  if (step.action) return performAction(context, step, step.action, inputs);

  const agent = await services.agent(step.role);
  if (!agent && step.judges)
    return blocked('undecided', 'The agent was changed to manual before its review.');
  if (!agent) return step.writes ? handOver(context) : { type: 'step-skipped' };
  const ticket = await readTicket(context);
  if (!isTicket(ticket)) return ticket;
  await context.emit({ type: 'step-started' });
  const memory = await memoryFor(context, step, ticket);
  const role = playedRoleFor(step, state.work, isFeedbackStep(state, step));
  const assignment = { agent, step, role, ticket, inputs, memory };
  const reply = await askAgent(context, assignment);
  if (failed(reply) || 'type' in reply) return reply;
  const result = await takeAnswer(context, assignment, reply.answer);
  if (failed(result)) return result;
  if (result.type === 'step-done' || result.type === 'step-objected') await noteOwnResults(context, step);
  // If the reviewer refuses the change, the comments stay unread, so that the developer is shown them next.
  const wereCommentsHandled = result.type !== 'step-malformed' && result.type !== 'gate-failed';
  const { spent, commentsRead, worktreeSnapshot } = reply;
  const outcome = {
    ...result,
    spent,
    commentsRead: wereCommentsHandled ? commentsRead : undefined,
    worktreeSnapshot,
  };
  return unlessDenied(context, step, outcome, reply.denials);
}
