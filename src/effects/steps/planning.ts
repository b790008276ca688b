// The duties of the clarifier and the architect.
import { isByHand } from '../../model/settings.ts';
import { asPeopleSeeIt } from '../../playbooks/envelope.ts';
import { groupName, independentGroups } from '../../playbooks/parts.ts';
import { architect, type Plan } from '../../playbooks/roles/architect.ts';
import type { Brief } from '../../playbooks/roles/clarifier.ts';
import { criteriaOf, isEdited } from '../../playbooks/story.ts';
import { oneLine } from '../../support/text.ts';
import { answerOf } from '../stored-artifacts.ts';
import type { RoleHooks } from './duty.ts';
import { forgetParts } from './side-worktrees.ts';

export const clarifying: RoleHooks<Brief> = {
  // Later steps number the criteria by the brief, so the ticket's own stand there however they were copied.
  inspect: (_context, { ticket }, brief) =>
    Promise.resolve({ answer: { ...brief, criteria: criteriaOf(ticket, brief).map(asPeopleSeeIt) } }),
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

export const planning: RoleHooks<Plan> = {
  async inspect(context, _task, plan) {
    const { work, facts, steps, gateRuns } = context.state;
    const builder = work.playbook.steps.find(({ each }) => each === 'groups');
    // Mending a change that exists takes one developer who sees all of it.
    const mayDivide =
      builder !== undefined &&
      facts.complexity === 'complex' &&
      gateRuns.length === 0 &&
      !steps[builder.id]?.isWhole &&
      !isByHand(context.services.settings, work.playbook);
    const groups = mayDivide ? independentGroups(plan).map((group) => oneLine(groupName(group))) : [];
    return (await forgetParts(context)) ?? { facts: { groups } };
  },
  // The groups are those of the plan as the architect gave it.
  async reread({ state, artifacts }, text) {
    return isEdited(architect, await answerOf(architect, state, artifacts), text)
      ? { facts: { groups: [] } }
      : {};
  },
};
