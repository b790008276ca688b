// Role hooks (not git's) let a role add lines to its prompt and check its answer against the files. This file has their
// interface, the hooks of the clarifier and the architect, and the table of all hooks.
import type { FailedCommand } from '../../model/escalation.ts';
import type { Result } from '../../model/failure.ts';
import type { Facts, Step } from '../../model/playbook.ts';
import type { Agent } from '../../model/ports/agent.ts';
import { isManual } from '../../model/settings.ts';
import type { RunStep } from '../../model/steps.ts';
import type { Ticket } from '../../model/ticket.ts';
import { takesTurns } from '../../playbooks/conversations.ts';
import { withoutHiddenText } from '../../playbooks/envelope.ts';
import { groupName, independentGroups } from '../../playbooks/parts.ts';
import { architect, type Plan } from '../../playbooks/roles/architect.ts';
import type { Brief } from '../../playbooks/roles/clarifier.ts';
import type { CommonAnswer, Role } from '../../playbooks/roles/role.ts';
import { isBuiltInRole, type RoleName } from '../../playbooks/step-defaults.ts';
import { criteriaOf, isEdited } from '../../playbooks/story.ts';
import { oneLine } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { readRoleAnswer, type StepInput } from '../stored-artifacts.ts';
import { discardParts } from './side-worktrees.ts';

/** Everything that an agent needs to do one step. */
export interface Assignment {
  agent: Agent;
  step: RunStep;
  role: Role;
  ticket: Ticket;
  inputs: readonly StepInput[];
  /** Notes from earlier tickets. */
  memory: readonly StepInput[];
}

/** A `problem` gives the agent one chance to correct its answer. Other fields amend the step's result. */
export type Inspection =
  { problem: string } | { answer?: CommonAnswer; artifact?: string; facts?: Facts; ran?: FailedCommand };

/** What a role needs beyond its prompt and its schema. Hooks never decide which step comes next. */
export interface RoleHooks<Answer extends CommonAnswer = CommonAnswer> {
  /** Extra lines for the prompt. They are not marked as data, so they must hold only tflo's own words. */
  briefing?(context: EffectContext, step: RunStep): string[];
  /** Checks an answer that fits the schema against the actual files. */
  inspect?(
    context: EffectContext,
    task: { step: RunStep; ticket: Ticket },
    answer: Answer,
  ): Promise<Result<Inspection>>;
  /** Reads the role's artifact again after approval, because the person may have edited it. */
  afterApproval?(context: EffectContext, artifact: string): Promise<Result<Inspection>>;
}

const clarifierHooks: RoleHooks<Brief> = {
  inspect({ state, services }, { ticket }, brief) {
    const facts = { ...state.facts, complexity: brief.complexity };
    const researchStep = state.work.playbook.steps.find(({ each }) => each === 'areas');
    const isOneStep = researchStep && takesTurns(researchStep, { ...state, facts }, services.settings);
    return Promise.resolve({
      // Later steps number the criteria by the brief, so it must have the ticket's own wording.
      answer: { ...brief, criteria: criteriaOf(ticket, brief).map(withoutHiddenText) },
      facts: isOneStep ? { areas: [] } : undefined,
    });
  },
  briefing({ state }, { id, mayAsk }) {
    if (state.work.adopted)
      return [
        'A person has begun this ticket by hand. Their work is in the worktree, and `adopted.diff` shows it. Write the brief for what the ticket asks, not for what they did, and say in `summary` what seems done and what does not.',
      ];
    if (!mayAsk) return [];
    return [
      state.steps[id]?.hasAsked
        ? 'The ticket is a request that its owner typed, and they have had their one question. Take the best reading now: `ambiguous` would end the work.'
        : 'The ticket is a request that its owner typed, and tflo may put one question to them. Ask it, with the status `ambiguous` and the question as your `summary`, only if the request has no action, contradicts itself, or has readings with no way to choose.',
    ];
  },
};

const architectHooks: RoleHooks<Plan> = {
  async inspect(context, _task, plan) {
    const { work, facts, steps, gateRuns } = context.state;
    const buildStep = work.playbook.steps.find(({ each }) => each === 'groups');
    // The work is split only on the first try. Fixing a change needs one developer who sees all of it.
    const maySplit =
      buildStep !== undefined &&
      facts.complexity === 'complex' &&
      gateRuns.length === 0 &&
      !steps[buildStep.id]?.isWhole &&
      !isManual(context.services.settings, work.playbook);
    const groups = maySplit ? independentGroups(plan).map((group) => oneLine(groupName(group))) : [];
    return (await discardParts(context)) ?? { facts: { groups } };
  },
  // The groups come from the architect's own plan, so the work is not split if a person has edited that.
  async afterApproval({ state, artifacts }, text) {
    return isEdited(architect, await readRoleAnswer(architect, state, artifacts), text)
      ? { facts: { groups: [] } }
      : {};
  },
};

const documents = () => import('./documents.ts');
const skillWriting = () => import('./skills/writing.ts');
const skillTesting = () => import('./skills/testing.ts');

const hooksByRole: Partial<Record<RoleName, () => RoleHooks | Promise<RoleHooks>>> = {
  clarifier: () => clarifierHooks,
  architect: () => architectHooks,
  designer: async () => (await documents()).designerHooks,
  writer: async () => (await documents()).writerHooks,
  'skill-ideator': async () => (await skillWriting()).ideatorHooks,
  'skill-researcher': async () => (await skillWriting()).researcherHooks,
  'skill-author': async () => (await skillWriting()).authorHooks,
  'skill-judge': async () => (await skillTesting()).judgeHooks,
  'skill-checker': async () => (await skillTesting()).checkerHooks,
  'skill-documenter': async () => (await skillWriting()).documenterHooks,
};

export async function hooksForRole({ role = '' }: Pick<Step, 'role'>): Promise<RoleHooks> {
  return (isBuiltInRole(role) ? hooksByRole[role]?.() : undefined) ?? {};
}
