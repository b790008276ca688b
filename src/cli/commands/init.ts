// `tflo init`: detects what the project has, shows the resulting tflo.json, and writes it once the user agrees.
import {
  addAgentSkills,
  createLabels,
  detectSetup,
  draftSetup,
  missingAgentSkills,
  writeSetup,
  type WorkflowDraft,
} from '../../api/onboarding.ts';
import { failed } from '../../model/failure.ts';
import { localSource } from '../../model/ticket.ts';
import { indent, plain } from '../../support/text.ts';
import type { HandlerResult, ProjectContext } from '../context.ts';
import { confirm } from '../prompts.ts';
import { declinedReply } from '../render/run.ts';
import { exitCodes } from '../reply.ts';
import { lines, yellow } from '../style.ts';
import { columns } from '../table.ts';
import { askChoices, personasFound, type InitFlags } from './init-questions.ts';

const skillsOffer = '/tflo, /handoff and /handoff-receive, as skills for your agent';

export async function init(context: ProjectContext, flags: InitFlags): HandlerResult {
  const { project, terminal } = context;
  const { yes, skills } = flags;
  const found = await detectSetup(project);
  if (failed(found)) return found;
  const choices = await askChoices(context, found, flags);
  if (!choices) return declinedReply(terminal, {});
  if (failed(choices)) return choices;
  const draft = await draftSetup(project, choices);
  if (failed(draft)) return draft;
  const { file, isChanged, settings, workflow } = draft;
  const shown = indent(plain(draft.text).trimEnd());
  const newWorkflow = workflow?.state === 'new' ? workflow : undefined;
  const preview = lines(
    isChanged && lines(`${file} would be:`, shown),
    newWorkflow && lines(`${newWorkflow.file} would be:`, indent(plain(newWorkflow.text).trimEnd())),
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

  const configured = { ...project, settings };
  const labels = await createLabels(configured, draft.labels.plan);
  const warnings = [...found.warnings, ...draft.warnings, ...labels.warnings];
  const lacksSkills = (await missingAgentSkills(configured)).length > 0;
  const mayAskSkills =
    lacksSkills && !skills && terminal.isInteractive && !yes && settings.agent.kind !== 'manual';
  const wantsSkills =
    skills === true || (mayAskSkills && (await confirm(terminal, '', `Add ${skillsOffer}?`)));
  const added = wantsSkills ? await addAgentSkills(configured) : [];
  if (failed(added)) return added;

  const { tracker, agent, checks, build, titles, conductor, shared } = settings;
  const wasAsked = terminal.isInteractive && !yes;
  const text = lines(
    isChanged ? `Wrote ${file}${yes ? `:\n${shown}` : '.'}` : `${file} needs nothing more.`,
    newWorkflow && `Wrote ${newWorkflow.file}.`,
    labelsText('Created these labels', labels.names),
    '',
    checks.test === undefined &&
      yellow('No test command was found. Set "checks.test" in tflo.json: tflo proves nothing without one.'),
    ...warnings.map(yellow),
    added.length > 0 && `Added ${skillsOffer}. Commit them to share them.`,
    lacksSkills &&
      !wantsSkills &&
      !mayAskSkills &&
      agent.kind !== 'manual' &&
      `\`tflo init --skills\` adds ${skillsOffer}.`,
    Object.keys(found.personas).length > 0 && !wasAsked && personasText(found.personas),
    agent.kind === 'manual'
      ? 'With the agent "manual", you do the implementing and tflo does the rest.'
      : 'The agent runs commands as you, with no sandbox. It gets no tracker or forge token from tflo.',
    tracker.kind === localSource &&
      'Write a ticket as tickets/1-its-name.md: a "# Title", what is wanted, and "- [ ]" lines as criteria.',
    workflow && workflowSteps(workflow),
    choices.conductor
      ? 'Then run `tflo doctor`, and `tflo sync --dry-run` to see what the conductor would do.'
      : 'Then run `tflo doctor`, and `tflo start`.',
  );
  return {
    exitCode: exitCodes.done,
    json: {
      file,
      changed: isChanged,
      settings: { tracker, agent, checks, build, titles, conductor, shared },
      labels: labels.names,
      workflow: workflow ? { file: workflow.file, state: workflow.state, needs: workflow.needs } : null,
      personas: found.personas,
      skills: added,
      warnings,
    },
    text,
  };
}

function personasText(personas: Record<string, string>): string {
  const [role, file] = Object.entries(personas)[0] ?? [];
  return lines(
    personasFound(personas),
    'They were not added. To use them, run `tflo init` in a terminal, or name each in tflo.json:',
    indent(`"roles": { "${role}": { "instructions": "${file}" } }`),
    '',
  );
}

function labelsText(heading: string, names: string[]): string | undefined {
  return names.length > 0 ? `${heading}: ${plain(names.join(', '))}.` : undefined;
}

function workflowSteps({ needs }: WorkflowDraft): string {
  return lines(
    "In the repository's settings on GitHub, under Secrets and variables, Actions, set:",
    indent(columns(needs.map(({ kind, name, holds }) => [kind, name, holds]))),
    'Commit tflo.json and the workflow to the default branch, which starts the conductor there.',
    "Whoever can read the repository can then read tflo's journals, under refs/tflo/.",
  );
}
