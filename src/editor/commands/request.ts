// The commands that begin with the user's own words instead of a ticket on the board.
import path from 'node:path';
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { failed } from '../../model/failure.ts';
import { editorCommands, inEditorWords } from '../advice.ts';
import { runCommand, showMessage } from '../messages.ts';
import { inFolder, readInput, textOption, type Command } from './command.ts';
import { offerToSaveThen, runTicket } from './run-ticket.ts';

const flowBox = {
  title: 'Start a Flow',
  prompt: 'What should be done? It needs no ticket on the board.',
  placeHolder: 'Add a --quiet flag',
};
const skillBox = {
  title: 'Build a Skill',
  prompt: 'What should the skill do? You approve its brief before it is built.',
  placeHolder: 'Write release notes from merged pull requests',
};

export const flow = inFolder(async (context) => {
  const input = readInput(commands.flow, context.args);
  if (failed(input)) return input;
  const request = input.request ?? (await askForText(flowBox));
  if (request === undefined) return undefined;
  const pr = input.pr ?? (await askForPullRequest());
  if (pr === undefined) return undefined;
  return offerToSaveThen(context, {}, () =>
    runTicket(context, 'Starting a flow', (project) => commands.flow.run(project, { ...input, request, pr })),
  );
});

export const skill = inFolder(async (context) => {
  const input = readInput(commands.skill, context.args);
  if (failed(input)) return input;
  const idea = input.idea ?? (await askForText(skillBox));
  if (idea === undefined) return undefined;
  const scratch = input.scratch === undefined ? undefined : path.resolve(context.folder.path, input.scratch);
  return offerToSaveThen(context, {}, () =>
    runTicket(context, 'Starting a skill', (project) =>
      commands.skill.run(project, { ...input, idea, scratch }),
    ),
  );
});

async function askForText(box: vscode.InputBoxOptions): Promise<string | undefined> {
  const validateInput = (text: string) => (text.trim() ? undefined : 'Say it in a sentence or two.');
  return vscode.window.showInputBox({ ...box, validateInput, ignoreFocusOut: true });
}

async function askForPullRequest(): Promise<boolean | undefined> {
  const items = [
    { label: '$(git-branch) On a branch', description: 'nothing is pushed', pr: false },
    { label: '$(git-pull-request) With a pull request', description: 'the branch is pushed', pr: true },
  ];
  const box = { title: flowBox.title, placeHolder: 'How should it end, once proven?', ignoreFocusOut: true };
  return (await vscode.window.showQuickPick(items, box))?.pr;
}

/** Runs the command that the user's plain words ask for. */
export const ask: Command = async (_editor, args) => {
  const box = { title: 'Ask tflo', placeHolder: 'What should I work on?', prompt: 'Say it in plain words.' };
  const words = textOption(args, 'words') ?? (await vscode.window.showInputBox(box));
  if (words === undefined) return undefined;
  const route = await commands.say.run(undefined, { words });
  if (!('question' in route))
    return runCommand(editorCommands[route.command][0], { ...route, folder: args.folder });
  showMessage('Information', inEditorWords(route.question), { 'Say It Again': () => runCommand('ask') });
  return route;
};
