// Work that begins with a person's words, and has no card.
import path from 'node:path';
import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import * as useCases from '../../runtime/request.ts';
import { chooseFolder } from './choose.ts';
import { textOption, type Command } from './command.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';
import { typeOption } from './ticket-type.ts';

const flowLook = {
  title: 'Start a Flow',
  prompt: 'What should be done? It needs no card.',
  placeHolder: 'Add a --quiet flag',
};
const skillLook = {
  title: 'Build a Skill',
  prompt: 'What should the skill do? You approve its brief before it is built.',
  placeHolder: 'Write release notes from merged pull requests',
};

/** Options: `request`, `pr` and `type`. */
export const flow: Command = async (editor, given) => {
  const type = typeOption(given);
  if (failed(type)) return type;
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const request = textOption(given, 'request') ?? (await askWords(flowLook));
  if (request === undefined) return undefined;
  const pr = typeof given.options.pr === 'boolean' ? given.options.pr : await askForPullRequest();
  if (pr === undefined) return undefined;
  const unsaved = await saveEdits(editor, folder, given);
  if (unsaved) return unlessCancelled(unsaved);
  return runTicket(editor, folder, 'Starting a flow', (project) =>
    useCases.flow(project, { request, pr, type }),
  );
};

/** Options: `idea`, `scratch` and `keep`. */
export const skill: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const idea = textOption(given, 'idea') ?? (await askWords(skillLook));
  if (idea === undefined) return undefined;
  const scratch = textOption(given, 'scratch');
  const options = {
    idea,
    scratch: scratch === undefined ? undefined : path.resolve(folder.path, scratch),
    keep: given.options.keep === true,
  };
  const unsaved = await saveEdits(editor, folder, given);
  if (unsaved) return unlessCancelled(unsaved);
  return runTicket(editor, folder, 'Starting a skill', (project) => useCases.skill(project, options));
};

async function askWords(look: vscode.InputBoxOptions): Promise<string | undefined> {
  const validateInput = (text: string) => (text.trim() ? undefined : 'Say it in a sentence or two.');
  return vscode.window.showInputBox({ ...look, validateInput, ignoreFocusOut: true });
}

async function askForPullRequest(): Promise<boolean | undefined> {
  const items = [
    { label: '$(git-branch) On a branch', description: 'nothing is pushed', pr: false },
    { label: '$(git-pull-request) With a pull request', description: 'the branch is pushed', pr: true },
  ];
  const look = {
    title: flowLook.title,
    placeHolder: 'How should it end, once proven?',
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(items, look))?.pr;
}
