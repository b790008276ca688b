import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { editorCommands, inEditorWords } from '../advice.ts';
import { showMessage, runCommand } from '../messages.ts';
import { textOption, type Command } from './command.ts';

/** Runs the command that the user's plain words ask for. */
export const ask: Command = async (_editor, given) => {
  const box = { title: 'Ask tflo', placeHolder: 'What should I work on?', prompt: 'Say it in plain words.' };
  const words = textOption(given, 'words') ?? (await vscode.window.showInputBox(box));
  if (words === undefined) return undefined;
  const route = await commands.say.run(undefined, { words });
  if (!('question' in route))
    return runCommand(editorCommands[route.command][0], { ...route, folder: given.folder });
  showMessage('Information', inEditorWords(route.question), { 'Say It Again': () => runCommand('ask') });
  return route;
};
