import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import { stepNamed, worksAside, type LiveStep } from '../../model/steps.ts';
import { withReplies } from '../../playbooks/roles/replies.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import { checkNothingEscaped } from '../base/changes.ts';
import { withBaseCheck } from '../base/run-checks.ts';
import type { EffectContext, EffectHandler } from '../context.ts';
import { missingTestCommand } from '../gate/proofs.ts';
import { checkFeedback, repliesToFeedback } from '../pull-request/feedback.ts';
import { isTicket, readTicket } from '../ticket/read.ts';
import { commitHandEdits, noticeHandEdits } from '../worktree/hand-edits.ts';
import { expectChanges, findStrays, noteWorktree } from '../worktree/unexpected-changes.ts';
import { handOver, performAction } from './actions.ts';
import { askAgent } from './ask-agent.ts';
import { readInputs, type Input } from './inputs.ts';
import { join } from './join.ts';
import { memoryFor } from './recall.ts';
import { sideOf } from './side-worktrees.ts';
import { takeAnswer } from './take-answer.ts';

export const runStep: EffectHandler<'run-step'> = async (context, effect) => {
  const { services, state } = context;
  const step = stepNamed(state, effect.step);
  if (!step) throw new Error(`The playbook has no step "${effect.step}".`);
  const blocked =
    missingTestCommand(services.settings, state.work) ??
    (await checkFeedback(state, step, context.artifacts));
  return blocked ?? withBaseCheck(context, step, () => readAndDoStep(context, step));
};

async function readAndDoStep(context: EffectContext, step: LiveStep): Promise<Result<EffectResult>> {
  const { state } = context;
  const inputs = await readInputs(context, step);
  if ('type' in inputs) return inputs;
  if (worksAside(state, step)) {
    const report = await doStep(context, step, inputs);
    const side = await sideOf(context, step.id);
    return failed(report) || !side || report.type === 'effect-failed'
      ? report
      : instead(await checkNothingEscaped(context, side.holder), report);
  }
  if (!concernsWorktree(step)) return doStep(context, step, inputs);
  const isFirstOfItsKind = !step.part?.index || step.writes;
  const informed = isFirstOfItsKind ? await noticeHandEdits(context, step) : context;
  if (failed(informed)) return informed;
  // The state is from before this run said that it had started.
  const strays =
    isFirstOfItsKind && state.steps[step.id]?.status !== 'running' ? await findStrays(context) : undefined;
  if (strays) return strays;
  return step.writes ? doWritingStep(informed, step, inputs) : doStep(context, step, inputs);
}

async function doWritingStep(
  context: EffectContext,
  step: LiveStep,
  inputs: Input[],
): Promise<Result<EffectResult>> {
  const unsaved = step.joins || step.role === undefined ? undefined : await commitHandEdits(context, step);
  if (unsaved) return unsaved;
  await expectChanges(context);
  const report = await doStep(context, step, inputs);
  // If the step was stopped, the note tells its edits from those that a person makes before it goes on.
  if (failed(report) || report.type === 'effect-failed' || context.scope.signal.aborted) {
    void (await noteWorktree(context));
    return report;
  }
  // Once a new filter is accepted, the same files may give another tree.
  if (report.type === 'handed-over' || (report.type === 'blocked' && report.reason === 'trust-changed'))
    return report;
  return instead((await noteWorktree(context)) ?? (await checkNothingEscaped(context)), report);
}

/** An obstacle replaces the step's report, but what the step cost still counts. */
function instead(obstacle: Result<EffectResult | undefined>, report: EffectResult): EffectResult {
  if (!obstacle) return report;
  return {
    ...(failed(obstacle) ? { type: 'effect-failed', failure: obstacle } : obstacle),
    spent: report.spent,
  };
}

/** A reviewer is left out, since any change by then voids the proof. */
function concernsWorktree(step: LiveStep): boolean {
  return !step.judges && (step.writes || (step.role !== undefined && !step.joins));
}

async function doStep(
  context: EffectContext,
  step: LiveStep,
  inputs: Input[],
): Promise<Result<EffectResult>> {
  const { services, state } = context;
  if (step.joins) return join(context, step);
  if (step.action) return performAction(context, step, step.action, inputs);

  const agent = await services.agent(step.role);
  if (!agent && step.judges)
    return {
      type: 'blocked',
      reason: 'undecided',
      detail: 'The agent was changed to manual before its review.',
    };
  if (!agent) return step.writes ? handOver(context) : { type: 'step-skipped' };
  const ticket = await readTicket(context);
  if (!isTicket(ticket)) return ticket;
  await context.emit({ type: 'step-started' });
  const memory = await memoryFor(context, step, ticket);
  const usual = roleFor(step, state.work.type);
  const role = repliesToFeedback(state, step) ? withReplies(usual) : usual;
  const assignment = { agent, step, role, ticket, inputs, memory };
  const reply = await askAgent(context, assignment);
  if (failed(reply) || 'type' in reply) return reply;
  const report = await takeAnswer(context, assignment, reply.answer);
  if (failed(report)) return report;
  // If the reviewer refuses the change, the comments stay unread, so that the developer is shown them next.
  const isDealtWith = report.type !== 'step-malformed' && report.type !== 'gate-failed';
  return { ...report, spent: reply.spent, commentsRead: isDealtWith ? reply.commentsRead : undefined };
}
