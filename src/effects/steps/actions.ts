// The steps that tflo does itself.
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Action } from '../../model/playbook.ts';
import type { LiveStep } from '../../model/steps.ts';
import { architect } from '../../playbooks/roles/architect.ts';
import { clarifier } from '../../playbooks/roles/clarifier.ts';
import type { BaseAnswer, Role } from '../../playbooks/roles/role.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import { tester } from '../../playbooks/roles/tester.ts';
import { assembleStory, criteriaOf, isEdited } from '../../playbooks/story.ts';
import type { EffectContext } from '../context.ts';
import { answerOf } from '../stored-artifacts.ts';
import { isTicket, readTicket } from '../ticket/read.ts';
import { hooksForRole } from './duties.ts';
import { finishStep, type StepResult } from './finish.ts';
import type { Input } from './inputs.ts';

type Doer = (
  context: EffectContext,
  inputs: readonly Input[],
  step: LiveStep,
) => Promise<Result<StepResult | EffectResult>>;

const doers: Record<Action, Doer> = {
  story,
  // With nothing to deliver, its author was the agent `manual`.
  deliver: async (context, inputs) => {
    const document = inputs.at(-1);
    return document ? (await import('./documents.ts')).deliver(context, document.text) : handOver(context);
  },
  approve,
  'check-skill': async (context) => (await import('./skills/testing.ts')).checkSkill(context),
  'test-skill': async (context) => (await import('./skills/testing.ts')).testSkill(context),
};

export async function performAction(
  context: EffectContext,
  step: LiveStep,
  action: Action,
  inputs: readonly Input[],
): Promise<Result<EffectResult>> {
  if (action !== 'approve') await context.emit({ type: 'step-started' });
  const result = await doers[action](context, inputs, step);
  return failed(result) || 'type' in result ? result : finishStep(context, step, result);
}

async function story(context: EffectContext, inputs: readonly Input[] = []): ReturnType<Doer> {
  const { state, artifacts } = context;
  const ticket = await readTicket(context);
  if (!isTicket(ticket)) return ticket;
  const edited: Input[] = [];
  const unlessEdited = async <Answer extends BaseAnswer>(role: Role<Answer>) => {
    const step = state.work.playbook.steps.findLast(
      (each) => each.role && roleFor(each, state.work.type) === role,
    );
    const input = inputs.find(({ name }) => name === step?.produces);
    const answer = await answerOf(role, state, artifacts);
    if (!input || !isEdited(role, answer, input.text)) return answer;
    edited.push(input);
    return undefined;
  };
  const plans = {
    brief: await unlessEdited(clarifier),
    plan: await unlessEdited(architect),
    testPlan: await unlessEdited(tester),
  };
  // The reviewer is held to the criteria as the clarifier gave them, so the story must number those.
  const criteria = criteriaOf(ticket, await answerOf(clarifier, state, artifacts)).map((text) => ({
    text,
    done: false,
  }));
  const { text, headline } = assembleStory({ ...ticket, criteria }, { ...plans, edited });
  return { summary: headline, artifact: text };
}

/** A person gets a story to work from, whether or not the playbook has one. */
export async function handOver(context: EffectContext): Promise<Result<EffectResult>> {
  const hasStory = context.state.work.playbook.steps.some(({ action }) => action === 'story');
  const told = hasStory ? undefined : await story(context);
  if (failed(told) || (told && 'type' in told)) return told;
  if (told?.artifact) await context.artifacts.write('story.md', told.artifact);
  return { type: 'handed-over' };
}

async function approve(context: EffectContext, inputs: readonly Input[], step: LiveStep): ReturnType<Doer> {
  const { work, steps } = context.state;
  const subject = inputs.at(-1);
  if (!subject) return { type: 'step-skipped' };
  const ask = (detail: string): EffectResult => ({
    type: 'blocked',
    reason: 'approval',
    detail,
    toRead: subject.name,
  });
  if (!steps[step.id]?.isApproved) return ask(`${subject.name} is ready.`);
  const author = work.playbook.steps.find(({ produces }) => produces === subject.name);
  const found = (await (await hooksForRole(author ?? {})).reread?.(context, subject.text)) ?? {};
  if (failed(found)) return found;
  return 'problem' in found
    ? ask(`${subject.name} needs mending first. ${found.problem}`)
    : { summary: `Approved ${subject.name}`, facts: found.facts };
}
