import * as vscode from 'vscode';
import { routeWords } from '../../api/use-cases/say.ts';
import { runCommand, emit } from '../messages.ts';
import { textOption, type Command } from './command.ts';

/** Options: `words`. */
export const ask: Command = async (_editor, given) => {
  const look = { title: 'Ask tflo', placeHolder: 'What should I work on?', prompt: 'Say it in plain words.' };
  const words = textOption(given, 'words') ?? (await vscode.window.showInputBox(look));
  if (words === undefined) return undefined;
  const route = routeWords(words);
  if ('question' in route) {
    emit('Information', route.question, { 'Say It Again': () => runCommand('ask') });
    return route;
  }
  const target = { folder: given.folder, id: 'id' in route ? route.id : undefined };
  return runCommand(
    route.command === 'dry-run' ? 'dryRun' : route.command,
    target,
    route.command === 'loop' ? { count: route.count } : {},
  );
};
