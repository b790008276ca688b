// `tflo init`: detects what the project has, asks about the rest, shows the resulting tflo.json, and writes it once
// the user agrees.
import {
  addAgentSkills,
  conductorSwitches,
  createLabels,
  detectSetup,
  draftSetup,
  missingAgentSkills,
  readSettingsText,
  trySandbox,
  writeSetup,
  type Choices,
  type ConductorChoice,
  type Findings,
  type WorkflowDraft,
} from '../../api/onboarding.ts';
import { trackerProviders } from '../../integrations/providers.ts';
import { failed, type Result } from '../../model/failure.ts';
import { isSandboxOn } from '../../model/project.ts';
import type { WithTracker } from '../../model/provider.ts';
import { localSource } from '../../model/ticket.ts';
import { indent, oneLine, plain } from '../../support/text.ts';
import { declinedReply } from '../render/run.ts';
import { exitCodes, type HandlerResult, type ProjectContext } from '../reply.ts';
import { lines, yellow } from '../style.ts';
import { columns } from '../table.ts';
import { choose, confirm } from '../terminal.ts';

interface InitFlags extends ConductorChoice {
  yes?: boolean;
  skills?: boolean;
  conductor?: boolean;
  actions?: boolean;
}

const skillsOffer = '/tflo, /handoff and /handoff-receive, as skills for your agent';

export async function init(context: ProjectContext, flags: InitFlags): HandlerResult {
  const { project, terminal } = context;
  const { yes, skills } = flags;
  const mayAsk = terminal.isInteractive && !yes;
  const detected = await detectSetup(project);
  if (failed(detected)) return detected;
  const choices = await askChoices(context, detected, flags);
  if (!choices) return declinedReply(terminal, {});
  if (failed(choices)) return choices;
  const draft = await draftSetup(project, choices);
  if (failed(draft)) return draft;
  const { file, isChanged, settings, workflow } = draft;
  const shown = (text: string) => indent(plain(text).trimEnd());
  const newWorkflow = workflow?.state === 'new' ? workflow : undefined;
  const preview = lines(
    isChanged && lines(`${file} would be:`, shown(draft.text)),
    newWorkflow && lines(`${newWorkflow.file} would be:`, shown(newWorkflow.text)),
    labelsText('These labels would be created', draft.labels.names),
  );
  if (
    preview !== '' &&
    !yes &&
    !(await confirm(terminal, lines(preview, ...draft.warnings.map(yellow)), 'Go ahead?'))
  ) {
    const planned = { file, text: draft.text, labels: draft.labels.names, workflow: newWorkflow?.text };
    return declinedReply(terminal, planned);
  }
  const problem = await writeSetup(project, draft);
  if (problem) return problem;

  const configuredProject = { ...project, settings };
  const labels = await createLabels(configuredProject, draft.labels.plan);
  const warnings = [...detected.warnings, ...draft.warnings, ...labels.warnings];
  const lacksSkills = (await missingAgentSkills(configuredProject)).length > 0;
  const mayAskSkills = lacksSkills && !skills && mayAsk && settings.agent.kind !== 'manual';
  const wantsSkills =
    skills === true || (mayAskSkills && (await confirm(terminal, '', `Add ${skillsOffer}?`)));
  const addedSkills = wantsSkills ? await addAgentSkills(configuredProject) : [];
  if (failed(addedSkills)) return addedSkills;
  const proposed = Object.keys(settings.checks).filter((name) => !(name in project.settings.checks));
  warnings.push(...(await trySandbox(configuredProject, { allow: yes, proposed })));
  const final = await project.reopen();
  if (failed(final)) return final;

  const {
    tracker,
    agent,
    checks,
    build,
    setup,
    preview: site,
    titles,
    conductor,
    shared,
    sandbox,
  } = final.settings;
  const text = lines(
    isChanged
      ? `Wrote ${file}${yes ? `:\n${shown((await readSettingsText(final)).text)}` : '.'}`
      : `${file} needs nothing more.`,
    newWorkflow && `Wrote ${newWorkflow.file}.`,
    labelsText('Created these labels', labels.names),
    '',
    checks.test === undefined &&
      yellow(
        'No test command was found. Set "checks.test" in tflo.json to the command, or to false if the project has no tests.',
      ),
    ...warnings.map(plain).map(yellow),
    addedSkills.length > 0 && `Added ${skillsOffer}. Commit them to share them.`,
    lacksSkills &&
      !wantsSkills &&
      !mayAskSkills &&
      agent.kind !== 'manual' &&
      `\`tflo init --skills\` adds ${skillsOffer}.`,
    Object.keys(detected.personas).length > 0 && !mayAsk && unusedPersonasText(detected.personas),
    agent.kind === 'manual'
      ? 'With the agent "manual", you do the implementing and tflo does the rest.'
      : isSandboxOn(final)
        ? 'The agent and your checks run in a sandbox, which keeps them from your credentials and your other files.'
        : 'The sandbox is off, so the agent runs commands as you. It gets no tracker or forge token from tflo.',
    tracker.kind === localSource &&
      'Write a ticket as tickets/1-its-name.md: a "# Title", what is wanted, and "- [ ]" lines as criteria.',
    workflow && workflowInstructions(workflow),
    choices.conductor
      ? 'Then run `tflo doctor`, and `tflo sync --dry-run` to see what the conductor would do.'
      : 'Then run `tflo doctor`, and `tflo start`.',
  );
  return {
    exitCode: exitCodes.done,
    json: {
      file,
      changed: isChanged,
      settings: { tracker, agent, checks, build, setup, preview: site, titles, conductor, shared, sandbox },
      labels: labels.names,
      workflow: workflow ? { file: workflow.file, state: workflow.state, needs: workflow.needs } : null,
      personas: detected.personas,
      skills: addedSkills,
      warnings,
    },
    text,
  };
}

function unusedPersonasText(personas: Record<string, string>): string {
  const [role, file] = Object.entries(personas)[0] ?? [];
  return lines(
    personasListText(personas),
    'They were not added. To use them, run `tflo init` in a terminal, or name each in tflo.json:',
    indent(`"roles": { "${role}": { "instructions": "${file}" } }`),
    '',
  );
}

function labelsText(heading: string, names: string[]): string | undefined {
  return names.length > 0 ? `${heading}: ${plain(names.join(', '))}.` : undefined;
}

function workflowInstructions({ needs }: WorkflowDraft): string {
  return lines(
    "In the repository's settings on GitHub, under Secrets and variables, Actions, set:",
    indent(columns(needs.map(({ kind, name, holds: contents }) => [kind, name, contents]))),
    'Commit tflo.json and the workflow to the default branch, which starts the conductor there.',
    "Whoever can read the repository can then read tflo's journals, under refs/tflo/.",
  );
}

const switchQuestions = {
  dispatch: 'May it start work on new issues by itself? Labels that you apply start work either way.',
  merge: 'May it merge pull requests that are approved and green?',
};

/** Without a terminal, it asks nothing and takes what was detected. Returns undefined if the user cancels. */
async function askChoices(
  context: ProjectContext,
  detected: Findings,
  flags: InitFlags,
): Promise<Result<Choices | undefined>> {
  const { actions, dispatch, merge } = flags;
  const wantsConductor = [flags.conductor, actions, dispatch, merge].includes(true);
  const actionsTracker = actions
    ? trackerProviders().find(({ tracker }) => tracker.triggersActions)
    : undefined;
  const choices: Choices = {
    ...detected.proposal,
    ...(actionsTracker && detected.proposal.tracker && { tracker: { kind: actionsTracker.kind } }),
    conductor: wantsConductor ? { dispatch, merge } : undefined,
    actions,
  };
  if (!context.terminal.isInteractive || flags.yes) return choices;

  // GitHub Actions cannot keep changes to files, so the local board is not offered for it.
  const offered = actionsTracker
    ? [actionsTracker, ...detected.trackers.filter((each) => each !== actionsTracker && !each.tracker.folder)]
    : detected.trackers.toSorted((a, b) => Number(!a.tracker.listBoards) - Number(!b.tracker.listBoards));
  const isTrackerUndecided =
    detected.proposal.tracker && (actions || detected.proposal.tracker.kind === localSource);
  if (isTrackerUndecided && offered.length > 1) {
    const tracker = await askForTracker(context, offered);
    if (!tracker || failed(tracker)) return tracker;
    choices.tracker = tracker;
  }
  if (choices.checks && choices.checks.test === undefined) {
    const hasNoTests = await askNoOrYes('No test command was found. Is this a project without tests?');
    if (hasNoTests === undefined) return undefined;
    if (hasNoTests) choices.checks = { ...choices.checks, test: false };
  }
  if (Object.keys(detected.personas).length > 0) {
    context.terminal.say(personasListText(detected.personas));
    const adds = await askNoOrYes("Add each to its role's prompt?");
    if (adds === undefined) return undefined;
    if (adds) choices.personas = detected.personas;
  }
  if (!choices.conductor && !detected.conductor) {
    const setsUp = await askNoOrYes('Set up the conductor, which carries issues to a merge by their labels?');
    if (setsUp === undefined) return undefined;
    if (setsUp) choices.conductor = {};
  }
  for (const key of conductorSwitches) {
    if (!choices.conductor || (choices.conductor[key] ?? detected.conductor?.[key]) !== undefined) continue;
    choices.conductor[key] = await askNoOrYes(switchQuestions[key]);
    if (choices.conductor[key] === undefined) return undefined;
  }
  return choices;
}

function personasListText(personas: Record<string, string>): string {
  return lines('This project has BMAD personas for these roles:', indent(columns(Object.entries(personas))));
}

/** Enter alone says no. Returns undefined if the user cancels. */
async function askNoOrYes(question: string): Promise<boolean | undefined> {
  const answer = await choose(question, [
    { value: 'no', label: 'No' },
    { value: 'yes', label: 'Yes' },
  ]);
  return answer === undefined ? undefined : answer === 'yes';
}

/** A tracker that has several boards gets one option for each. */
async function askForTracker(
  { project }: ProjectContext,
  offered: WithTracker[],
): Promise<Result<Choices['tracker']>> {
  const options: { label: string; tracker: Choices['tracker'] }[] = [];
  for (const { kind, name: service, tracker } of offered) {
    const boards = await tracker.listBoards?.(project.host.env);
    if (failed(boards)) return boards;
    if (!boards)
      options.push({ label: tracker.choice.terminalLabel ?? tracker.choice.label, tracker: { kind } });
    for (const { board, name } of boards ?? [])
      options.push({ label: `${service}: ${oneLine(name, 60)}`, tracker: { kind, board } });
  }
  const chosen = await choose(
    'Where are the tickets?',
    options.map(({ label }, index) => ({ value: String(index), label })),
  );
  return chosen === undefined ? undefined : options[Number(chosen)]?.tracker;
}
