// Finds the mistakes in a project's roles and playbooks that the schema cannot. It runs when tflo.json is
// loaded.
import { maxTimesBack, type PlaybookSetting, type StepSetting } from '../model/playbook-settings.ts';
import { complexities, type Step } from '../model/playbook.ts';
import type { Settings } from '../model/settings.ts';
import { nearest } from '../support/text.ts';
import { builtInPlaybooks } from './catalogue.ts';
import { commentJobRoles } from './comment-jobs.ts';
import { compilePlaybook } from './compile.ts';
import { roleDefaults, defaultsFor } from './step-defaults.ts';

export interface Flaw {
  path: (string | number)[];
  problem: string;
  fix: string;
}

type PlaybookSettings = Pick<Settings, 'playbooks' | 'roles'>;

/** A failed check gives the setting's key, the problem and the fix. One that passes is false or undefined. */
type Check = false | undefined | [key: string, problem: string, fix: string];

const reservedArtifacts = ['pull-request', 'review-request', 'escalation', 'retro', 'summary', 'run-summary'];
const didYouMean = (word: string, names: readonly string[]) =>
  names.length > 0 ? `Did you mean "${nearest(word, names) ?? ''}"? ` : '';

export function findPlaybookFlaw(settings: PlaybookSettings): Flaw | undefined {
  return [
    ...Object.entries(settings.playbooks).flatMap(([name, each]) => playbookFlaws(name, each, settings)),
    ...Object.keys(settings.roles).flatMap((name) =>
      flaws(['roles', name], `the role "${name}"`, roleChecks(name, settings)),
    ),
  ][0];
}

function flaws(path: Flaw['path'], subject: string, checks: Check[]): Flaw[] {
  return checks.flatMap((check) =>
    check ? { path: [...path, check[0]], problem: `${subject} ${check[1]}.`, fix: check[2] } : [],
  );
}

function roleChecks(name: string, { roles, playbooks }: PlaybookSettings): Check[] {
  const isUsed = Object.values(playbooks).some(({ steps }) => steps.some(({ role }) => role === name));
  const names = [...new Set([...Object.keys(roleDefaults), ...commentJobRoles])];
  return [
    !names.includes(name) &&
      !isUsed && ['', 'is in no playbook', `${didYouMean(name, names)}tflo's roles are ${names.join(', ')}.`],
    roles[name]?.replace &&
      roles[name].instructions === undefined && [
        'replace',
        'has no instructions to replace its own with',
        'Add "instructions".',
      ],
  ];
}

function playbookFlaws(name: string, setting: PlaybookSetting, settings: PlaybookSettings): Flaw[] {
  const { steps, retryFrom } = compilePlaybook(name, setting, 'pull-request');
  const path = ['playbooks', name];
  const names = Object.keys(builtInPlaybooks);
  const ids = steps.map(({ id }) => id);
  const complexityWithoutWriter = complexities.find(
    (each) =>
      !steps.some(
        ({ writes, unless = [] }) => writes && !unless.includes(each) && !unless.includes('checks-hold'),
      ),
  );
  const isSkill = name === 'skill';
  const stepFlaws = steps.flatMap((step, index) => {
    const [given = {}, earlier] = [setting.steps[index], steps.slice(0, index)];
    return flaws([...path, 'steps', index], `step ${index + 1} of the playbook "${name}"`, [
      ...roleAndActionChecks(given, step, earlier, settings),
      ...artifactChecks(step, earlier),
      ...controlFlowChecks(given, step, earlier),
      !isSkill &&
        /skill/.test(defaultsFor(step) ? (step.role ?? step.action ?? '') : '') && [
          'role',
          'is for skills',
          'Use it only in the playbook "skill".',
        ],
    ]);
  });
  const overallFlaws = flaws(path, `the playbook "${name}"`, [
    !names.includes(name) &&
      !setting.labels?.length && [
        'labels',
        'would never be used',
        `Give it "labels", or name it after the one that it replaces: ${names.join(', ')}.`,
      ],
    isSkill && setting.labels && ['labels', 'is not for tickets', 'Remove its "labels".'],
    isSkill &&
      !steps.some(({ role }) => role === 'skill-author') && [
        'steps',
        'makes no skill',
        'Add the role skill-author.',
      ],
    complexityWithoutWriter !== undefined && [
      'steps',
      `has no step that writes for a ${complexityWithoutWriter} ticket, so it could deliver nothing`,
      'Add one, such as the developer.',
    ],
    !steps
      .slice(ids.includes(retryFrom) ? ids.indexOf(retryFrom) : ids.length)
      .some(({ writes }) => writes) && [
      'retryFrom',
      `has no step "${retryFrom}" that writes or comes before one that does`,
      `Its steps are ${ids.join(', ')}.`,
    ],
  ]);
  return [...stepFlaws, ...overallFlaws];
}

function roleAndActionChecks(
  given: StepSetting,
  step: Step,
  earlier: readonly Step[],
  { roles }: PlaybookSettings,
): Check[] {
  const { id, role, action, writes, produces } = step;
  const defaults = defaultsFor(step);
  return [
    (role === undefined) === (action === undefined) && [
      'role',
      'needs either a "role" or an "action"',
      'Give it one of the two.',
    ],
    (role === 'reviewer' || id === 'reviewer') && [
      'role',
      'names the reviewer, who is part of the gate',
      'Remove it: tflo reviews every ticket last.',
    ],
    !defaults &&
      roles[role ?? '']?.instructions === undefined && [
        'role',
        `has the role "${role ?? ''}", for which there are no instructions`,
        `${didYouMean(role ?? '', Object.keys(roleDefaults))}For a role of your own, set "roles.${role ?? ''}.instructions".`,
      ],
    earlier.some((each) => each.id === id) && [
      'id',
      `has the id "${id}" of an earlier one`,
      'Give it an "id" of its own.',
    ],
    defaults &&
      defaults.writes !== writes && [
        'writes',
        `cannot change whether "${role ?? action ?? ''}" writes`,
        'Remove "writes", or use a role of your own.',
      ],
    defaults &&
      given.produces !== undefined &&
      !defaults.produces && ['produces', `cannot produce ${given.produces}`, 'Remove "produces".'],
    !defaults &&
      !writes &&
      produces === undefined &&
      !step.back && ['produces', 'would leave nothing behind', 'Give it "produces", "writes" or "back".'],
    defaults?.requiresRole !== undefined &&
      !earlier.some((each) => each.role === defaults.requiresRole) && [
        'role',
        `needs the ${defaults.requiresRole} before it`,
        'Add that step.',
      ],
  ];
}

function artifactChecks({ reads, produces = '', action }: Step, earlier: readonly Step[]): Check[] {
  const produced = earlier.flatMap((step) => step.produces ?? []);
  const missing = reads.find((name) => !produced.includes(name));
  return [
    missing !== undefined && [
      'reads',
      `reads ${missing}, which no earlier step produces`,
      `${didYouMean(missing, produced)}Otherwise move or add the step that does.`,
    ],
    (action === 'approve' || action === 'deliver') &&
      reads.length === 0 && ['reads', `has nothing to ${action}`, 'Name an artifact under "reads".'],
    reservedArtifacts.includes(produces.replace(/\.md$/, '')) && [
      'produces',
      `produces ${produces}, which is tflo's own`,
      'Choose another name.',
    ],
    produced.includes(produces) &&
      !reads.includes(produces) && [
        'produces',
        `would overwrite ${produces} without reading it`,
        'Choose another name.',
      ],
  ];
}

function controlFlowChecks(given: StepSetting, step: Step, earlier: readonly Step[]): Check[] {
  const { back, each, unless, writes } = step;
  // Only a step that this one waits for is sure to have run by the time that it is split or skipped.
  const follows = (role: string) =>
    earlier.some(
      (other) =>
        other.role === role && (writes || back !== undefined || step.reads.includes(other.produces ?? '')),
    );
  const ids = earlier.map(({ id }) => id);
  return [
    back &&
      given.back?.times === undefined && [
        'back',
        'has a loop with no bound',
        `Add "times", from 1 to ${maxTimesBack}.`,
      ],
    back &&
      !ids.includes(back.to) && [
        'back',
        `goes back to "${back.to}", which is no earlier step`,
        `Those are: ${ids.join(', ') || 'none'}.`,
      ],
    back &&
      defaultsFor(step) &&
      !defaultsFor(step)?.canObject && [
        'back',
        'has a way back, but never objects',
        'Remove "back", or use a role of your own.',
      ],
    !back &&
      defaultsFor(step)?.canObject && [
        'back',
        'can object, but has no way back',
        'Add "back", with "to" and "times".',
      ],
    each &&
      (back !== undefined ||
        (defaultsFor(step) && step.role !== 'researcher' && step.role !== 'developer')) && [
        'each',
        'cannot be done in parts',
        'Only the researcher, the developer and your own roles can, and none with a way back.',
      ],
    each &&
      writes !== (each === 'groups') && [
        'each',
        `cannot be divided by ${each}`,
        'A step that writes takes "groups", and one that reads "areas".',
      ],
    each === 'groups' &&
      !follows('architect') && [
        'each',
        'needs a plan to take its groups from',
        'Put the architect before it.',
      ],
    (each === 'areas' || unless?.some((condition) => complexities.some((each) => each === condition))) &&
      !follows('clarifier') && [
        each ? 'each' : 'unless',
        "depends on the clarifier's brief",
        'Put the clarifier before it, and have it read brief.md.',
      ],
  ];
}
