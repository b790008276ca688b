// The Set Up command. It asks a few questions, and offers what it detected as the default answers. Escape
// changes nothing.
import * as vscode from 'vscode';
import { addAgentSkills, detectSetup, hasLocalTickets, missingAgentSkills } from '../../../api/onboarding.ts';
import { trackerProviders } from '../../../integrations/providers.ts';
import { cancelled, failed, type Result } from '../../../model/failure.ts';
import type { Project } from '../../../model/project.ts';
import { inEditorWords } from '../../advice.ts';
import { loadProject } from '../../hosts.ts';
import { runCommand, showMessage, showFailure } from '../../messages.ts';
import type { Folder } from '../../workspace/folder.ts';
import { chooseFolder } from '../choose.ts';
import type { Command, Editor } from '../command.ts';
import { boardSteps } from './board.ts';
import { signInSteps } from './sign-in.ts';
import { askSteps, type SetupState } from './steps.ts';
import { firstTicketStep, trackerStep } from './tracker.ts';
import { Wizard } from './wizard.ts';
import { workSteps } from './work.ts';
import { applyAnswers, choicesOf } from './write.ts';

const steps = [
  trackerStep,
  ...trackerProviders().flatMap(boardSteps),
  firstTicketStep,
  ...signInSteps,
  ...workSteps,
];

export const setup: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given, { orAny: true });
  if (!folder || failed(folder)) return folder;
  const wizard = new Wizard('Set Up tflo');
  const state = await ask(editor, folder, wizard).finally(() => wizard.dispose());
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

async function ask({ hosts }: Editor, folder: Folder, wizard: Wizard): Promise<Result<SetupState>> {
  wizard.wait('Looking for your agents and checks…');
  const project = await loadProject(folder.path, await hosts.worker({ signal: wizard.signal }));
  if (failed(project)) return project;
  const findings = await detectSetup(project);
  if (failed(findings)) return findings;
  const answers = { providers: {}, conductor: findings.conductor };
  const state = { wizard, project, findings, answers, hasLocalTickets: await hasLocalTickets(project) };
  return (await askSteps(steps, state)) ?? state;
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
