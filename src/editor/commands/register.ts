// Registers the extension's commands, and shows the failure or the exception that one ends with.
import * as vscode from 'vscode';
import { failed, failure, messageOf } from '../../model/failure.ts';
import { failureText } from '../advice.ts';
import { showFailure, showMessage } from '../messages.ts';
import { targetOf } from '../workspace/workspace.ts';
import type { Command, CommandArgs, Editor } from './command.ts';
import { commandTable } from './table.ts';

export const untrusted = failure(
  'settings',
  'tflo runs nothing in a workspace that is not trusted.',
  'If you trust its code, say so with "Workspaces: Manage Workspace Trust".',
);

export const internalError = failure(
  'crashed',
  'tflo met a bug of its own.',
  'Its output channel has the details.',
);

export function registerCommands(editor: Editor): vscode.Disposable {
  const registered = Object.entries(commandTable).map(([name, load]) =>
    vscode.commands.registerCommand(`tflo.${name}`, (target?: unknown, options?: unknown) =>
      run(editor, load, { ...targetOf(target), options: { ...fieldsOf(target), ...fieldsOf(options) } }),
    ),
  );
  return vscode.Disposable.from(...registered);
}

/** A key binding passes one argument, so options may be in the first. A tree view passes its selection second. */
function fieldsOf(argument: unknown): object {
  if (Array.isArray(argument)) return { ids: argument };
  return (typeof argument === 'object' && argument) || {};
}

async function run(editor: Editor, load: () => Promise<Command>, args: CommandArgs): Promise<unknown> {
  const { log, workspace } = editor;
  try {
    // Another process may have moved a ticket since the last refresh.
    await workspace.refresh();
    const result = vscode.workspace.isTrusted ? await (await load())(editor, args) : untrusted;
    if (failed(result)) log.warn(failureText(result));
    if (failed(result) && result.kind !== 'cancelled') showFailure(result, {}, args.folder);
    return result;
  } catch (error) {
    // The editor would show an uncaught error with working links, and with any secrets that it holds.
    log.bug(error);
    showMessage('Error', `tflo met a bug of its own: ${messageOf(error)}`, { Output: () => log.show() });
    return internalError;
  }
}
