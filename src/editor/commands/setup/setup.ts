// Set Up: a few questions, each with what was found as its first answer. Escape changes nothing.
import * as vscode from 'vscode';
import { cancelled, failed, type Result } from '../../../model/failure.ts';
import type { Project } from '../../../model/project.ts';
import { hasLocalTickets } from '../../../onboarding/first-ticket.ts';
import { addAgentSkills, detectSetup, missingAgentSkills } from '../../../onboarding/init.ts';
import { loadProject } from '../../hosts.ts';
import { runCommand, emit, tellFailure } from '../../messages.ts';
import { forPalette } from '../../palette.ts';
import type { Folder } from '../../workspace/folder.ts';
import { chooseFolder } from '../choose.ts';
import type { Command, Editor } from '../command.ts';
import { conductorSteps } from './conductor.ts';
import { gitHubStep } from './github.ts';
import { listsStep } from './lists.ts';
import { walk, type Setting } from './steps.ts';
import { firstTicketStep, trackerStep } from './tracker.ts';
import { trelloSteps } from './trello.ts';
import { Wizard } from './wizard.ts';
import { workSteps } from './work.ts';
import { choicesOf, write } from './write.ts';

const steps = [
  trackerStep,
  ...trelloSteps,
  listsStep,
  firstTicketStep,
  gitHubStep,
  ...workSteps,
  ...conductorSteps,
];

export const setup: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given, { orAny: true });
  if (!folder || failed(folder)) return folder;
  const wizard = new Wizard('Set Up tflo');
  const setting = await ask(editor, folder, wizard).finally(() => wizard.dispose());
  if (failed(setting)) return wizard.signal.aborted ? cancelled() : setting;
  // Its progress is in the status bar: of notifications in quick succession, the editor shows only three.
  const progress = { location: vscode.ProgressLocation.Window, title: 'Setting tflo up' };
  const written = await vscode.window.withProgress(progress, () => write(editor, setting));
  await folder.refresh();
  if (failed(written)) return written;

  const { draft, ticketFile, warnings } = written;
  const target = { folder: folder.path };
  if (ticketFile) await vscode.window.showTextDocument(vscode.Uri.file(ticketFile));
  if (warnings.length > 0) emit('Warning', forPalette(warnings.join(' ')));
  await offerSkills({ ...setting.project, settings: draft.settings });
  const next = ticketFile
    ? 'Add any details to the ticket and save it, then start it.'
    : 'Start takes the top ticket.';
  emit('Information', `tflo is set up in ${folder.name}. ${next}`, {
    Start: () => runCommand('start', target),
    ...(setting.answers.conductor && { 'Preview a Sync': () => runCommand('previewSync', target) }),
    Doctor: () => runCommand('doctor', target),
    'Open tflo.json': () => runCommand('openSettings', target),
  });
  return choicesOf(setting);
};

async function ask({ hosts }: Editor, folder: Folder, wizard: Wizard): Promise<Result<Setting>> {
  wizard.wait('Looking for your agents and checks…');
  const project = await loadProject(folder.path, await hosts.worker({ signal: wizard.signal }));
  if (failed(project)) return project;
  const findings = await detectSetup(project);
  if (failed(findings)) return findings;
  const answers = { trello: {}, gitHub: {}, conductor: findings.conductor };
  const setting = { wizard, project, findings, answers, hasLocalTickets: await hasLocalTickets(project) };
  return (await walk(steps, setting)) ?? setting;
}

async function offerSkills(project: Project): Promise<void> {
  if (project.settings.agent.kind === 'manual' || (await missingAgentSkills(project)).length === 0) return;
  const add = async () => {
    const added = await addAgentSkills(project);
    if (failed(added)) tellFailure(added);
  };
  emit(
    'Information',
    'Add /tflo, /handoff and /handoff-receive to this repository, as skills for your agent?',
    { Add: add },
  );
}
