// The Set Up command. It asks a few questions, and offers what it detected as the default answers. Escape
// changes nothing.
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import {
  addAgentSkills,
  addFirstTicket,
  createLabels,
  detectSetup,
  draftSetup,
  hasLocalTickets,
  missingAgentSkills,
  trySandbox,
  writeSetup,
  type Choices,
} from '../../../api/onboarding.ts';
import { findTracker, providers } from '../../../integrations/providers.ts';
import { cancelled, failed, type Result } from '../../../model/failure.ts';
import { isSandboxOn, type Project } from '../../../model/project.ts';
import { localSource } from '../../../model/ticket.ts';
import { failureText, inEditorWords } from '../../advice.ts';
import { runCommand, showFailure, showMessage } from '../../messages.ts';
import type { Folder } from '../../workspace/folder.ts';
import { chooseFolder, type Command, type Editor } from '../command.ts';
import { steps } from './questions.ts';
import { answersFor, askSteps, type SetupState } from './steps.ts';
import { Wizard } from './wizard.ts';

export const setup: Command = async (editor, args) => {
  const folder = await chooseFolder(editor.workspace, args, { orAny: true });
  if (!folder || failed(folder)) return folder;
  const wizard = new Wizard('Set Up tflo');
  const state = await askQuestions(editor, folder, wizard).finally(() => wizard.hide());
  if (failed(state)) return wizard.signal.aborted ? cancelled() : state;
  // The progress is shown in the status bar, because the editor shows only three notifications in quick
  // succession.
  const progress = { location: vscode.ProgressLocation.Window, title: 'Setting tflo up' };
  const written = await vscode.window.withProgress(progress, () => applyAnswers(editor, state));
  await folder.refresh();
  if (failed(written)) return written;

  const { draft, ticketFile, warnings } = written;
  const target = { folder: folder.path };
  if (ticketFile) await vscode.window.showTextDocument(vscode.Uri.file(ticketFile));
  warnings.push(...(await trySandboxIn(editor, folder, Object.keys(state.answers.checks ?? {}))));
  if (warnings.length > 0) showMessage('Warning', inEditorWords(warnings.join(' ')));
  await offerSkills({ ...state.project, settings: draft.settings });
  const next = ticketFile
    ? 'Add any details to the ticket and save it, then start it.'
    : 'Start takes the top ticket.';
  showMessage('Information', `tflo is set up in ${folder.name}. ${next}`, {
    Start: () => runCommand('start', target),
    ...(state.answers.conductor && { 'Preview a Sync': () => runCommand('previewSync', target) }),
    Doctor: () => runCommand('doctor', target),
    'Open tflo.json': () => runCommand('openSettings', target),
  });
  return choicesOf(state);
};

async function askQuestions({ hosts }: Editor, folder: Folder, wizard: Wizard): Promise<Result<SetupState>> {
  wizard.showBusy('Looking for your agents and checks…');
  const project = await hosts.openProject(folder.path, { signal: wizard.signal });
  if (failed(project)) return project;
  const detected = await detectSetup(project);
  if (failed(detected)) return detected;
  const answers = { providers: {}, conductor: detected.conductor };
  const state = { wizard, project, detected, answers, hasLocalTickets: await hasLocalTickets(project) };
  return (await askSteps(steps, state)) ?? state;
}

/** Cancelling the trial changes nothing, so it is no problem to report. */
async function trySandboxIn({ tasks }: Editor, folder: Folder, proposed: string[]): Promise<string[]> {
  if (!folder.project || !isSandboxOn(folder.project)) return [];
  const problems = await tasks.runIn(
    folder,
    'Trying the agent and the checks in the sandbox',
    async (project) => {
      const found = await trySandbox(project, { proposed });
      return project.host.signal.aborted ? [] : found;
    },
  );
  return failed(problems) ? [failureText(problems)] : problems;
}

async function offerSkills(project: Project): Promise<void> {
  if (project.settings.agent.kind === 'manual' || (await missingAgentSkills(project)).length === 0) return;
  const add = async () => {
    const added = await addAgentSkills(project);
    if (failed(added)) showFailure(added);
  };
  showMessage(
    'Information',
    'Add /tflo, /handoff and /handoff-receive to this repository, as skills for your agent?',
    { Add: add },
  );
}

function choicesOf(state: SetupState): Choices {
  const { project, detected, answers } = state;
  const { tracker: kind = localSource, agent, personas, conductor, testCommand: test } = answers;
  const { board, lists } = answersFor(state, kind);
  const hasNewLists = !isDeepStrictEqual(lists, { ...project.settings.tracker.lists });
  const tracker = board === undefined ? { kind } : { kind, board, ...(hasNewLists && { lists }) };
  const checks = { ...((test || test === false) && { test }), ...answers.checks };
  return { ...detected.proposal, tracker, agent, checks, personas, conductor };
}

/** Stores the logins, and writes tflo.json, the first ticket and the labels. */
async function applyAnswers(editor: Editor, state: SetupState) {
  const { tracker, firstTicket } = state.answers;
  await storeLogins(editor, state);
  const project = await editor.hosts.openProject(state.project.folder);
  if (failed(project)) return project;
  const draft = await draftSetup(project, choicesOf(state));
  if (failed(draft)) return draft;
  const problem = await writeSetup(project, draft);
  if (problem) return problem;
  const ticketFile =
    findTracker(tracker)?.tracker.folder && firstTicket
      ? await addFirstTicket(project, firstTicket)
      : undefined;
  if (failed(ticketFile)) return ticketFile;
  const labels = await createLabels({ ...project, settings: draft.settings }, draft.labels.plan);
  const warnings = [
    ...state.detected.warnings,
    ...Object.values(state.answers.providers).flatMap((each) =>
      each.problem && !each.secrets ? [failureText(each.problem)] : [],
    ),
    ...draft.warnings,
    ...labels.warnings,
  ];
  return { draft, ticketFile, warnings: [...new Set(warnings)] };
}

/** Skips what was typed for a tracker that the user then turned down. */
async function storeLogins({ tokens }: Editor, state: SetupState): Promise<void> {
  const changes = providers
    .filter(({ kind, credentials }) => kind === state.answers.tracker || credentials?.findToken)
    .flatMap(({ kind }) => Object.entries(answersFor(state, kind).secrets ?? {}));
  await tokens.store(Object.fromEntries(changes), state.project.host.env);
}
