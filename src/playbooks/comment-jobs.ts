// The one-step playbooks of the conductor's comment jobs, in which an agent reads an issue or a pull request
// and its answer is posted.
import type { CommentLabel } from '../model/labels.ts';
import type { Playbook, Step } from '../model/playbook.ts';

export const openIssuesFile = 'open-issues.md';

const steps = {
  triage: { role: 'triager', label: 'Triage', reads: [openIssuesFile], tier: 'fast' },
  enrich: { role: 'enricher', label: 'Enrich', reads: [] },
  plan: { role: 'planner', label: 'Split', reads: [openIssuesFile], tier: 'deep' },
  review: { role: 'reviewer', label: 'Review', reads: ['change.diff'] },
  security: { role: 'security', label: 'Security', reads: ['change.diff'], tier: 'deep' },
} satisfies Record<string, Pick<Step, 'role' | 'label' | 'reads' | 'tier'>>;

export type CommentJobName = keyof typeof steps;

const nameOfLabel: Record<CommentLabel, CommentJobName> = {
  'needs-triage': 'triage',
  'enrich-agent': 'enrich',
  'plan-agent': 'plan',
  'review-agent': 'review',
  'security-agent': 'security',
};

export const commentJobRoles = Object.values(steps).map(({ role }) => role);

export function commentJobPlaybook(label: CommentLabel): Playbook {
  const name = nameOfLabel[label];
  const step = { ...steps[name], id: steps[name].role, writes: false, posts: true };
  return { name, ending: 'comment', steps: [step], retryFrom: step.id };
}
