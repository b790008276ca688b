// The step defaults for each built-in role and action. They are kept apart from the roles and their prompts,
// because every command loads this file to validate tflo.json.
import type { Action, Step } from '../model/playbook.ts';

interface StepDefaults extends Pick<Step, 'label' | 'produces' | 'writes' | 'tier'> {
  /** The step can ask for an earlier one to be redone, so it needs a `back` setting. */
  canObject?: boolean;
  /** A step with this role must come earlier in the playbook. */
  requiresRole?: string;
}

export const roleDefaults = {
  clarifier: { label: 'Brief', produces: 'brief.md', writes: false, tier: 'deep' },
  researcher: { label: 'Research', produces: 'research.md', writes: false },
  architect: { label: 'Plan', produces: 'architect-plan.md', writes: false, tier: 'deep' },
  tester: { label: 'Test plan', produces: 'test-plan.md', writes: false, canObject: true },
  developer: { label: 'Build', writes: true, tier: 'by-complexity' },
  designer: { label: 'Design', produces: 'design.md', writes: true },
  writer: { label: 'Write', writes: true },
  tidier: { label: 'Tidy', writes: true, tier: 'fast' },
  reviewer: { label: 'Review', writes: false },
  'skill-ideator': { label: 'Idea', produces: 'idea-brief.md', writes: false, tier: 'deep' },
  'skill-researcher': {
    label: 'Research',
    produces: 'research-brief.md',
    writes: false,
    requiresRole: 'skill-ideator',
  },
  'skill-validator': { label: 'Validate', produces: 'validation-report.md', writes: false, canObject: true },
  'skill-planner': { label: 'Test plan', produces: 'test-plan.md', writes: false },
  'skill-author': { label: 'Create', writes: true, tier: 'deep', requiresRole: 'skill-ideator' },
  'skill-judge': {
    label: 'Scenarios',
    produces: 'test-results.md',
    writes: false,
    requiresRole: 'skill-planner',
  },
  'skill-checker': {
    label: 'Check',
    produces: 'review-verdict.md',
    writes: false,
    canObject: true,
    tier: 'deep',
    requiresRole: 'skill-author',
  },
  'skill-documenter': { label: 'Document', writes: true, requiresRole: 'skill-author' },
} satisfies Record<string, StepDefaults>;

export type RoleName = keyof typeof roleDefaults;

const actionDefaults: Record<Action, StepDefaults> = {
  story: { label: 'Story', produces: 'story.md', writes: false },
  deliver: { label: 'Deliver', writes: true },
  approve: { label: 'Approval', writes: false },
  'check-skill': { label: 'Structure', writes: false, canObject: true, requiresRole: 'skill-author' },
  'test-skill': { label: 'Test', produces: 'test-results.md', writes: false, requiresRole: 'skill-author' },
};

export function isBuiltInRole(role: string): role is RoleName {
  return Object.hasOwn(roleDefaults, role);
}

/** Undefined for a role that the project defines. */
export function defaultsFor({ role = '', action }: Pick<Step, 'role' | 'action'>): StepDefaults | undefined {
  if (action) return actionDefaults[action];
  return isBuiltInRole(role) ? roleDefaults[role] : undefined;
}
