import * as vscode from 'vscode';
import { failed, failure, messageOf } from '../../model/failure.ts';
import { emit, tellFailure } from '../messages.ts';
import { failureText } from '../palette.ts';
import { targetOf } from '../workspace/target.ts';
import type { Command, Editor, Given } from './command.ts';
import { commandTable } from './table.ts';

export const untrusted = failure(
  'settings',
  'tflo runs nothing in a workspace that is not trusted.',
  'If you trust its code, say so with "Workspaces: Manage Workspace Trust".',
);

export function registerCommands(editor: Editor): vscode.Disposable {
  const registered = Object.entries(commandTable).map(([name, load]) =>
    vscode.commands.registerCommand(`tflo.${name}`, (target?: unknown, options?: unknown) =>
      run(editor, load, { ...targetOf(target), options: { ...fieldsOf(target), ...fieldsOf(options) } }),
    ),
  );
  return vscode.Disposable.from(...registered);
}

/** A key binding has only one argument, so the options may come in the first. A view's second is its selection. */
function fieldsOf(argument: unknown): object {
  if (Array.isArray(argument)) return { ids: argument };
  return (typeof argument === 'object' && argument) || {};
}

async function run(editor: Editor, load: () => Promise<Command>, given: Given): Promise<unknown> {
  const { log, workspace } = editor;
  try {
    // Another process may have moved a ticket since the views last looked.
    await workspace.refresh();
    const result = vscode.workspace.isTrusted ? await (await load())(editor, given) : untrusted;
    if (failed(result)) log.warn(failureText(result));
    if (failed(result) && result.kind !== 'cancelled') tellFailure(result);
    return result;
  } catch (error) {
    // Left to the editor, the message would be shown with its links alive and its secrets in it.
    log.bug(error);
    emit('Error', `tflo met a bug of its own: ${messageOf(error)}`, { Output: () => log.show() });
    return failure('crashed', 'tflo met a bug of its own.', 'Its output channel has the details.');
  }
}
