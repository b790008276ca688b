// Compiles a playbook as written in tflo.json into the form that the journal stores, with all defaults.
import type { PlaybookSetting, StepSetting } from '../model/playbook-settings.ts';
import type { Playbook, Step } from '../model/playbook.ts';
import { roleDefaults, defaultsFor } from './step-defaults.ts';

/** The artifacts that the gate writes for the reviewer. */
const gateArtifacts = ['review-request.md', 'change.diff'];

export const reviewStep: Step = {
  id: 'reviewer',
  role: 'reviewer',
  ...roleDefaults.reviewer,
  reads: gateArtifacts,
  judges: true,
};

export function compilePlaybook(
  name: string,
  setting: PlaybookSetting,
  ending: Playbook['ending'],
): Playbook {
  const steps = setting.steps.reduce<Step[]>((earlier, each) => [...earlier, compileStep(each, earlier)], []);
  const retryFrom = setting.retryFrom ?? steps.find(({ writes }) => writes)?.id ?? '';
  return { name, ending, steps, retryFrom };
}

function compileStep({ back, ...given }: StepSetting, earlier: readonly Step[]): Step {
  const name = given.role ?? given.action ?? '';
  const label = name.charAt(0).toUpperCase() + name.slice(1);
  const { canObject, requiresRole, ...defaults } = defaultsFor(given) ?? { label, writes: false };
  const reads = [...new Set(earlier.flatMap(({ produces }) => produces ?? []))];
  return { id: name, reads, ...defaults, ...given, ...(back && { back: { times: 0, ...back } }) };
}

/** Appends the review. It is part of the gate, so no ticket's playbook can leave it out. */
export function withReviewer(playbook: Playbook): Playbook {
  const producedBy = (wanted: string) =>
    playbook.steps.find(({ role, action }) => (role ?? action) === wanted)?.produces;
  const criteriaFile = producedBy('story') ?? producedBy('clarifier');
  const reads = criteriaFile === undefined ? gateArtifacts : [criteriaFile, ...gateArtifacts];
  return { ...playbook, steps: [...playbook.steps, { ...reviewStep, reads }] };
}

/** Adds a stop for a person's approval: after the story, or if there is none, before the change is made. */
export function withPlanApproval(playbook: Playbook): Playbook {
  const { steps, retryFrom } = playbook;
  const storyIndex = steps.findIndex(({ action }) => action === 'story');
  const index = storyIndex >= 0 ? storyIndex + 1 : steps.findIndex(({ id }) => id === retryFrom);
  const earlier = steps.slice(0, index);
  const plan = earlier.findLast(({ produces, unless }) => produces && !unless)?.produces;
  if (plan === undefined || steps[index]?.action === 'approve') return playbook;
  const approval = compileStep({ id: 'plan-approval', action: 'approve', reads: [plan] }, earlier);
  return { ...playbook, steps: steps.toSpliced(index, 0, approval) };
}
