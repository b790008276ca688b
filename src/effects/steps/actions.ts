// The playbook steps that tflo performs itself, without an agent.
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Action } from '../../model/playbook.ts';
import type { RunStep } from '../../model/steps.ts';
import { architect } from '../../playbooks/roles/architect.ts';
import { clarifier } from '../../playbooks/roles/clarifier.ts';
import type { CommonAnswer, Role } from '../../playbooks/roles/role.ts';
import { roleFor } from '../../playbooks/roles/table.ts';
import { tester } from '../../playbooks/roles/tester.ts';
import { assembleStory, criteriaInStory, criteriaOf, isEdited } from '../../playbooks/story.ts';
import { blocked, type EffectContext, type EffectOutcome } from '../context.ts';
import { readRoleAnswer, finishStep, type StepInput, type StepResult } from '../stored-artifacts.ts';
import { isTicket, readTicket } from '../ticket/read.ts';
import { noteAssembled } from './conversations.ts';
import { hooksForRole, type Inspection } from './role-hooks.ts';

type ActionResult = Promise<Result<StepResult | EffectResult>>;
type ActionHandler = (context: EffectContext, inputs: readonly StepInput[], step: RunStep) => ActionResult;

/** The story before a person could edit it. */
const assembledStoryFile = 'steps/story.assembled.md';

const actionHandlers: Record<Action, ActionHandler> = {
  story: buildStory,
  // There is no document if its author was the agent `manual`, so a person must write it.
  deliver: async (context, inputs) => {
    const document = inputs.at(-1);
    return document
      ? (await import('./documents.ts')).deliverDocument(context, document.text)
      : handOver(context);
  },
  approve,
  'check-skill': async (context) => (await import('./skills/testing.ts')).checkSkill(context),
  'test-skill': async (context) => (await import('./skills/testing.ts')).testSkill(context),
};

export async function performAction(
  context: EffectContext,
  step: RunStep,
  action: Action,
  inputs: readonly StepInput[],
): Promise<EffectOutcome> {
  if (action !== 'approve') await context.emit({ type: 'step-started' });
  const result = await actionHandlers[action](context, inputs, step);
  if (failed(result) || 'type' in result) return result;
  // The story only writes in the ticket's folder, so the previous step's snapshot is still valid.
  const worktreeSnapshot = action === 'story' ? context.worktreeSnapshot : undefined;
  return { ...(await finishStep(context, step, result)), worktreeSnapshot };
}

async function buildStory(context: EffectContext, inputs: readonly StepInput[] = []): ActionResult {
  const { state, artifacts } = context;
  const ticket = await readTicket(context);
  if (!isTicket(ticket)) return ticket;
  const edited: StepInput[] = [];
  const answerUnlessEdited = async <Answer extends CommonAnswer>(role: Role<Answer>) => {
    const step = state.work.playbook.steps.findLast(
      (each) => each.role && roleFor(each, state.work.type) === role,
    );
    const input = inputs.find(({ name }) => name === step?.produces);
    const answer = await readRoleAnswer(role, state, artifacts);
    if (!input || !isEdited(role, answer, input.text)) return answer;
    edited.push(input);
    return undefined;
  };
  const plans = {
    brief: await answerUnlessEdited(clarifier),
    plan: await answerUnlessEdited(architect),
    testPlan: await answerUnlessEdited(tester),
  };
  // The reviewer checks the criteria as the clarifier gave them, so the story must use the same numbering.
  const texts = criteriaOf(ticket, await readRoleAnswer(clarifier, state, artifacts));
  const criteria = texts.map((text) => ({ text, done: false }));
  const { text, headline } = assembleStory({ ...ticket, criteria }, { ...plans, edited });
  await noteAssembled(context, text, inputs);
  if (state.work.playbook.steps.some(({ action }) => action === 'approve'))
    await artifacts.write(assembledStoryFile, text);
  return { summary: headline, artifact: text };
}

/** Leaves the change to a person, who gets a story to work from even if the playbook has no story step. */
export async function handOver(context: EffectContext): Promise<EffectOutcome> {
  const hasStory = context.state.work.playbook.steps.some(({ action }) => action === 'story');
  const story = hasStory ? undefined : await buildStory(context);
  if (failed(story) || (story && 'type' in story)) return story;
  if (story?.artifact) await context.artifacts.write('story.md', story.artifact);
  return { type: 'handed-over' };
}

async function approve(context: EffectContext, inputs: readonly StepInput[], step: RunStep): ActionResult {
  const { work, steps } = context.state;
  const artifact = inputs.at(-1);
  if (!artifact) return { type: 'step-skipped' };
  const requestApproval = (detail: string) => blocked('approval', detail, { toRead: artifact.name });
  if (!steps[step.id]?.isApproved) return requestApproval(`${artifact.name} is ready.`);
  const author = work.playbook.steps.find(({ produces }) => produces === artifact.name);
  const inspection =
    author?.action === 'story'
      ? await readStoryEdits(context, artifact.text)
      : ((await (await hooksForRole(author ?? {})).afterApproval?.(context, artifact.text)) ?? {});
  if (failed(inspection)) return inspection;
  return 'problem' in inspection
    ? requestApproval(`${artifact.name} must be fixed first. ${inspection.problem}`)
    : { summary: `Approved ${artifact.name}`, facts: inspection.facts };
}

/** The reviewer holds the change to the criteria as a person left them. An edited story is not built in parts. */
async function readStoryEdits({ artifacts }: EffectContext, story: string): Promise<Inspection> {
  const assembled = (await artifacts.read(assembledStoryFile)) ?? '';
  const asWords = (text: string) => text.trim().replace(/\s+/g, ' ');
  if (asWords(story) === asWords(assembled)) return { facts: { editedCriteria: undefined } };
  const [criteria, before] = [criteriaInStory(story), criteriaInStory(assembled)];
  if (criteria.length === 0 && before.length > 0)
    return { problem: 'It needs a list of at least one item under the heading "Acceptance Criteria".' };
  const areEdited = criteria.join('\n') !== before.join('\n');
  return { facts: { groups: [], editedCriteria: areEdited ? criteria : undefined } };
}
