// Finds the mistakes in a project's roles and playbooks that the schema cannot. It runs when tflo.json loads.
import { maxTimesBack, type PlaybookSetting, type StepSetting } from '../model/playbook-settings.ts';
import { complexities, type Playbook, type Step } from '../model/playbook.ts';
import type { Settings } from '../model/settings.ts';
import { nearest } from '../support/text.ts';
import { builtInPlaybooks } from './catalogue.ts';
import { commentJobRoles } from './comment-jobs.ts';
import { compilePlaybook } from './compile.ts';
import { roleDefaults, defaultsFor } from './step-defaults.ts';

interface Flaw {
  path: (string | number)[];
  problem: string;
  fix: string;
}

type PlaybookSettings = Pick<Settings, 'playbooks' | 'roles'>;

/** Each mistake has the key of the setting at fault, the problem and the fix. */
type Mistakes = Iterable<[key: string, problem: string, fix: string]>;

const reservedArtifacts = ['pull-request', 'review-request', 'escalation', 'retro', 'summary', 'run-summary'];
const didYouMean = (word: string, names: readonly string[]) =>
  names.length > 0 ? `Did you mean "${nearest(word, names) ?? ''}"? ` : '';

export function findPlaybookFlaw(settings: PlaybookSettings): Flaw | undefined {
  return [
    ...Object.entries(settings.playbooks).flatMap(([name, each]) => playbookFlaws(name, each, settings)),
    ...Object.keys(settings.roles).flatMap((name) =>
      toFlaws(['roles', name], `the role "${name}"`, roleMistakes(name, settings)),
    ),
  ][0];
}

function toFlaws(path: Flaw['path'], subject: string, mistakes: Mistakes): Flaw[] {
  return [...mistakes].map(([key, problem, fix]) => ({
    path: [...path, key],
    problem: `${subject} ${problem}.`,
    fix,
  }));
}

function* roleMistakes(name: string, { roles, playbooks }: PlaybookSettings): Mistakes {
  const isUsed = Object.values(playbooks).some(({ steps }) => steps.some(({ role }) => role === name));
  const names = [...new Set([...Object.keys(roleDefaults), ...commentJobRoles])];
  if (!names.includes(name) && !isUsed)
    yield ['', 'is in no playbook', `${didYouMean(name, names)}tflo's roles are ${names.join(', ')}.`];
  if (roles[name]?.replace && roles[name].instructions === undefined)
    yield ['replace', 'has no instructions to replace its own with', 'Add "instructions".'];
}

function playbookFlaws(name: string, setting: PlaybookSetting, settings: PlaybookSettings): Flaw[] {
  const playbook = compilePlaybook(name, setting, 'pull-request');
  const path = ['playbooks', name];
  const stepFlaws = playbook.steps.flatMap((step, index) => {
    const [given = {}, earlier] = [setting.steps[index], playbook.steps.slice(0, index)];
    return toFlaws([...path, 'steps', index], `step ${index + 1} of the playbook "${name}"`, [
      ...roleAndActionMistakes(given, step, earlier, settings),
      ...artifactMistakes(step, earlier),
      ...controlFlowMistakes(given, step, earlier),
      ...skillStepMistakes(name, step),
    ]);
  });
  return [...stepFlaws, ...toFlaws(path, `the playbook "${name}"`, overallMistakes(playbook, setting))];
}

function* overallMistakes({ name, steps, retryFrom }: Playbook, { labels }: PlaybookSetting): Mistakes {
  const names = Object.keys(builtInPlaybooks);
  if (!names.includes(name) && !labels?.length) {
    const fix = `Give it "labels", or name it after the one that it replaces: ${names.join(', ')}.`;
    yield ['labels', 'would never be used', fix];
  }
  if (name === 'skill' && labels) yield ['labels', 'is not for tickets', 'Remove its "labels".'];
  if (name === 'skill' && !steps.some(({ role }) => role === 'skill-author'))
    yield ['steps', 'makes no skill', 'Add the role skill-author.'];
  const writing = steps.filter(({ writes, unless }) => writes && !unless?.includes('checks-hold'));
  const complexityWithoutWriter = complexities.find((each) =>
    writing.every(({ unless }) => unless?.includes(each)),
  );
  if (complexityWithoutWriter) {
    const problem = `has no step that writes for a ${complexityWithoutWriter} ticket, so it could deliver nothing`;
    yield ['steps', problem, 'Add one, such as the developer.'];
  }
  const ids = steps.map(({ id }) => id);
  if (!ids.includes(retryFrom) || !steps.slice(ids.indexOf(retryFrom)).some(({ writes }) => writes)) {
    const problem = `has no step "${retryFrom}" that writes or comes before one that does`;
    yield ['retryFrom', problem, `Its steps are ${ids.join(', ')}.`];
  }
}

function* skillStepMistakes(playbook: string, step: Step): Mistakes {
  if (playbook !== 'skill' && defaultsFor(step) && (step.role ?? step.action)?.includes('skill'))
    yield ['role', 'is for skills', 'Use it only in the playbook "skill".'];
}

function* roleAndActionMistakes(
  given: StepSetting,
  step: Step,
  earlier: Step[],
  { roles }: PlaybookSettings,
): Mistakes {
  const { id, role = '', action, writes, produces } = step;
  const defaults = defaultsFor(step);
  if ((step.role === undefined) === (action === undefined))
    yield ['role', 'needs either a "role" or an "action"', 'Give it one of the two.'];
  if (role === 'reviewer' || id === 'reviewer')
    yield [
      'role',
      'names the reviewer, who is part of the gate',
      'Remove it: tflo reviews every ticket last.',
    ];
  if (!defaults && roles[role]?.instructions === undefined) {
    const fix = `${didYouMean(role, Object.keys(roleDefaults))}For a role of your own, set "roles.${role}.instructions".`;
    yield ['role', `has the role "${role}", for which there are no instructions`, fix];
  }
  if (earlier.some((each) => each.id === id))
    yield ['id', `has the id "${id}" of an earlier one`, 'Give it an "id" of its own.'];
  if (defaults && defaults.writes !== writes) {
    const problem = `cannot change whether "${step.role ?? action ?? ''}" writes`;
    yield ['writes', problem, 'Remove "writes", or use a role of your own.'];
  }
  if (defaults && given.produces !== undefined && !defaults.produces)
    yield ['produces', `cannot produce ${given.produces}`, 'Remove "produces".'];
  if (!defaults && !writes && produces === undefined && !step.back)
    yield ['produces', 'would leave nothing behind', 'Give it "produces", "writes" or "back".'];
  if (defaults?.requiresRole !== undefined && !earlier.some((each) => each.role === defaults.requiresRole))
    yield ['role', `needs the ${defaults.requiresRole} before it`, 'Add that step.'];
}

function* artifactMistakes({ reads, produces = '', action }: Step, earlier: Step[]): Mistakes {
  const produced = earlier.flatMap((step) => step.produces ?? []);
  const missing = reads.find((name) => !produced.includes(name));
  if (missing !== undefined) {
    const fix = `${didYouMean(missing, produced)}Otherwise move or add the step that does.`;
    yield ['reads', `reads ${missing}, which no earlier step produces`, fix];
  }
  if ((action === 'approve' || action === 'deliver') && reads.length === 0)
    yield ['reads', `has nothing to ${action}`, 'Name an artifact under "reads".'];
  if (reservedArtifacts.includes(produces.replace(/\.md$/, '')))
    yield ['produces', `produces ${produces}, which is tflo's own`, 'Choose another name.'];
  if (produced.includes(produces) && !reads.includes(produces))
    yield ['produces', `would overwrite ${produces} without reading it`, 'Choose another name.'];
}

function* controlFlowMistakes(given: StepSetting, step: Step, earlier: Step[]): Mistakes {
  const { role, reads, back, each, unless, writes } = step;
  const defaults = defaultsFor(step);
  const ids = earlier.map(({ id }) => id);
  if (back && given.back?.times === undefined)
    yield ['back', 'has a loop with no bound', `Add "times", from 1 to ${maxTimesBack}.`];
  if (back && !ids.includes(back.to)) {
    const fix = `Those are: ${ids.join(', ') || 'none'}.`;
    yield ['back', `goes back to "${back.to}", which is no earlier step`, fix];
  }
  if (back && defaults && !defaults.canObject)
    yield ['back', 'has a way back, but never objects', 'Remove "back", or use a role of your own.'];
  if (!back && defaults?.canObject)
    yield ['back', 'can object, but has no way back', 'Add "back", with "to" and "times".'];
  if (each && (back || (defaults && role !== 'researcher' && role !== 'developer'))) {
    const fix = 'Only the researcher, the developer and your own roles can, and none with a way back.';
    yield ['each', 'cannot be done in parts', fix];
  }
  if (each && writes !== (each === 'groups')) {
    const fix = 'A step that writes takes "groups", and one that reads "areas".';
    yield ['each', `cannot be divided by ${each}`, fix];
  }
  // Only a step that this one waits for is sure to have run by the time that it is split or skipped.
  const awaited = earlier.filter(
    ({ produces = '' }) => writes || back !== undefined || reads.includes(produces),
  );
  const follows = (wanted: string) => awaited.some((other) => other.role === wanted);
  if (each === 'groups' && !follows('architect'))
    yield ['each', 'needs a plan to take its groups from', 'Put the architect before it.'];
  const needsBrief = each === 'areas' || complexities.some((complexity) => unless?.includes(complexity));
  if (needsBrief && !follows('clarifier')) {
    const fix = 'Put the clarifier before it, and have it read brief.md.';
    yield [each ? 'each' : 'unless', "depends on the clarifier's brief", fix];
  }
}
