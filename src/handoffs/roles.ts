// Who takes a ticket over. Pure.
import type { Phase, State } from '../model/state.ts';
import { currentStep, stepsOf } from '../model/steps.ts';
import { isDelivered } from '../model/work.ts';
import { asRole } from './names.ts';

/** The names that people, and BMAD, give to whoever works in a phase. */
const rolesOfPhase: Record<Phase, string[]> = {
  idle: [],
  implementing: ['developer', 'dev'],
  verifying: ['reviewer', 'tester', 'qa', 'tea'],
  'pr-ready': ['reviewer'],
  escalated: ['owner', 'pm', 'sm'],
};

export function nextRole(state: State): string {
  const { phase, outcome, byHand, work } = state;
  if (phase === 'escalated') return 'owner';
  if (phase === 'verifying' || phase === 'pr-ready' || isDelivered(outcome)) return 'reviewer';
  const steps = stepsOf(state);
  const from = outcome || byHand ? work.playbook.retryFrom : currentStep(state);
  const index = steps.findIndex(({ id }) => id === from);
  return asRole(steps.slice(Math.max(index, 0)).find(({ role }) => role)?.role ?? 'developer');
}

/** The best fit comes first. */
export function rolesThatFit(state: State): string[] {
  return [nextRole(state), ...rolesOfPhase[state.phase]];
}
