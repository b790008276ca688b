// The built-in playbooks, written in the same form as in tflo.json, and the choice of one for a ticket.
// docs/guides/custom-playbooks.md explains each key of a step, and the values of `unless` and `each`.
import { normalizeName } from '../model/lists.ts';
import type { PlaybookSetting, StepSetting } from '../model/playbook-settings.ts';
import type { Playbook } from '../model/playbook.ts';
import { isManual, type Settings } from '../model/settings.ts';
import { ticketTypes, type TicketType } from '../model/ticket.ts';
import { compilePlaybook, withPlanApproval, withReviewer } from './compile.ts';

const openingSteps: StepSetting[] = [
  { role: 'clarifier' },
  { role: 'researcher', unless: ['simple'], each: 'areas' },
];
const tester: StepSetting = {
  role: 'tester',
  reads: ['brief.md', 'architect-plan.md'],
  back: { to: 'architect', times: 1 },
};
const buildingSteps: StepSetting[] = [
  { action: 'story' },
  { role: 'developer', reads: ['story.md'], each: 'groups' },
];
const codePlaybook: PlaybookSetting = {
  steps: [...openingSteps, { role: 'architect' }, { ...tester, unless: ['simple'] }, ...buildingSteps],
};

const ideaFile = 'idea-brief.md';
const researchFile = 'research-brief.md';
const planFile = 'test-plan.md';
const resultsFile = 'test-results.md';

export const builtInPlaybooks: Record<TicketType | 'skill', PlaybookSetting> = {
  code: codePlaybook,
  feature: codePlaybook,
  bug: { steps: [...openingSteps, { role: 'architect' }, tester, ...buildingSteps] },
  refactor: { steps: [...openingSteps, { role: 'architect' }, ...buildingSteps] },
  // A discovery answers a question with a document.
  discovery: {
    steps: [
      ...openingSteps,
      { role: 'architect', label: 'Synthesis', produces: 'deliverable.md' },
      { action: 'deliver', reads: ['deliverable.md'] },
      // The architect only reads, so it cannot run the repository's formatter. The tidier does, once a check has failed.
      { role: 'tidier', reads: [], unless: ['checks-hold'] },
    ],
    retryFrom: 'architect',
  },
  design: { steps: [...openingSteps, { role: 'designer' }] },
  doc: { steps: [...openingSteps, { role: 'writer' }] },
  skill: {
    steps: [
      { id: 'idea', role: 'skill-ideator' },
      { id: 'approval', action: 'approve' },
      { id: 'research', role: 'skill-researcher' },
      { id: 'validate', role: 'skill-validator', back: { to: 'research', times: 2 } },
      { id: 'test-plan', role: 'skill-planner' },
      { id: 'create', role: 'skill-author' },
      { id: 'structure', action: 'check-skill', back: { to: 'create', times: 2, goesOn: true } },
      { id: 'test', action: 'test-skill' },
      { id: 'scenarios', role: 'skill-judge', reads: [planFile, resultsFile], unless: ['unsound'] },
      {
        id: 'check',
        role: 'skill-checker',
        reads: [ideaFile, researchFile, planFile, resultsFile],
        back: { to: 'create', times: 2 },
      },
      { id: 'document', role: 'skill-documenter', reads: [ideaFile, researchFile, resultsFile] },
      { id: 'recheck', label: 'Recheck', action: 'check-skill', back: { to: 'document', times: 2 } },
    ],
  },
};

type PlaybookSettings = Pick<Settings, 'playbooks'>;

/** The project's first playbook that has one of the labels, or else the playbook for the ticket's type. */
export function playbookFor(
  { playbooks }: PlaybookSettings,
  type: TicketType,
  labels: readonly string[] = [],
): Playbook {
  const normalized = labels.map(normalizeName);
  const [name, setting] = Object.entries(playbooks).find(([, each]) =>
    each.labels?.some((label) => normalized.includes(normalizeName(label))),
  ) ?? [type, playbooks[type] ?? builtInPlaybooks[type]];
  return withReviewer(compilePlaybook(name, setting, 'pull-request'));
}

/** The playbook for a request that the user typed. Its clarifier may ask the user one question. */
export function flowPlaybook(
  settings: PlaybookSettings,
  type: TicketType,
  ending: Playbook['ending'],
): Playbook {
  const playbook = playbookFor(settings, type);
  const steps = playbook.steps.map((step) => (step.role === 'clarifier' ? { ...step, mayAsk: true } : step));
  return { ...playbook, ending, steps };
}

/** `isAsked` is the command's own flag. A person who makes the change by hand has no plan to approve. */
export function withApprovalIfWanted(playbook: Playbook, settings: Settings, isAsked = false): Playbook {
  return (isAsked || settings.approvePlan) && !isManual(settings, playbook)
    ? withPlanApproval(playbook)
    : playbook;
}

export function skillPlaybook({ playbooks }: PlaybookSettings): Playbook {
  return compilePlaybook('skill', playbooks.skill ?? builtInPlaybooks.skill, 'branch');
}

export function rolesIn({ steps }: Pick<Playbook, 'steps'>): string[] {
  return [...new Set(steps.flatMap(({ role }) => role ?? []))];
}

/** Every role that any ticket could need. */
export function ticketRoles(settings: PlaybookSettings): string[] {
  const labelled = Object.values(settings.playbooks).map(({ labels }) =>
    playbookFor(settings, 'code', labels),
  );
  const all = [...ticketTypes.map((type) => playbookFor(settings, type)), ...labelled];
  return rolesIn({ steps: all.flatMap(({ steps }) => steps) });
}
