// Decides in which conversation a step runs. On a simple or a standard ticket, one agent plays every role but the
// reviewer, so that it reads the code once and the model's service bills the earlier turns as cached.
import type { Step } from '../model/playbook.ts';
import { tiers, type Tier } from '../model/ports/agent.ts';
import { maxAttempts } from '../model/run.ts';
import { agentOf, type Settings } from '../model/settings.ts';
import type { RunSpec, State } from '../model/state.ts';
import type { RunStep } from '../model/steps.ts';
import { combinedSchemaOf } from './answers.ts';
import { tierOf } from './interpreter.ts';
import { playedRoleFor } from './roles/table.ts';
import { defaultsFor } from './step-defaults.ts';

export interface ConversationPlan {
  /** Steps whose plans have the same name continue each other's conversation. It is usable as a file name. */
  name: string;
  tier: Tier;
  /** The conversation goes on through roles, retries and reworks. Otherwise it ends when its step has answered. */
  isShared: boolean;
  /** Set on a last attempt, which must not continue a conversation that began before it. */
  lastAttempt?: string;
}

/** Whether the step is a turn in a conversation that lasts as long as the ticket. */
export function takesTurns(
  step: RunStep,
  { work, facts }: Pick<State, 'work' | 'facts'>,
  settings: Settings,
) {
  return (
    settings.effort !== 'thorough' &&
    (work.kind === 'ticket' || work.kind === 'flow') &&
    facts.complexity !== 'complex' &&
    !step.judges &&
    !step.part &&
    hasConversations(step, settings)
  );
}

function hasConversations({ role }: Step, settings: Settings): boolean {
  return !['command', 'manual'].includes(agentOf(settings, role).kind);
}

/** Undefined for a `command` agent, which gets a whole prompt every time, and for the conductor's comment jobs. */
export function planConversation(
  step: RunStep,
  state: State,
  settings: Settings,
): ConversationPlan | undefined {
  if (!hasConversations(step, settings) || step.posts) return undefined;
  if (!takesTurns(step, state, settings))
    return { name: `step-${step.id}`, tier: tierOf(step, state, settings), isShared: false };

  const { agent, tier: ownTier = tierSetInPlaybook(step, state, settings) } =
    settings.roles[step.role ?? ''] ?? {};
  const { attempt, failedAttempts, work } = state;
  const tiersUp = failedAttempts >= maxAttempts - 1 ? 1 : 0;
  return {
    name: (agent ?? ownTier) ? `role-${step.role ?? ''}` : 'main',
    tier: tiers[tiers.indexOf(ownTier ?? 'standard') + tiersUp] ?? 'deep',
    isShared: true,
    // A conversation that has failed twice is often stuck.
    lastAttempt: attempt === maxAttempts ? `${work.marker}/${failedAttempts}` : undefined,
  };
}

/** The tier that the project's own playbook gives the step, if that is not the role's usual one. */
function tierSetInPlaybook(step: RunStep, { facts }: State, settings: Settings): Tier | undefined {
  return step.tier === defaultsFor(step)?.tier
    ? undefined
    : tierOf(step, { facts, failedAttempts: 0 }, settings);
}

/** The answer schema of a shared conversation. It covers every turn that could come, so that it never changes. */
export function conversationSchemaOf(work: RunSpec): Record<string, unknown> {
  const steps = work.playbook.steps.filter(({ role, judges }) => role !== undefined && !judges);
  return combinedSchemaOf(steps.map((step) => playedRoleFor(step, work, true)));
}
