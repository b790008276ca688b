import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import * as useCases from '../../runtime/backfill.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { runCommand, emit } from '../messages.ts';
import { chooseFolder } from './choose.ts';
import { textOption, type Command } from './command.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

/** Options: `branch`. By default it adopts what is checked out. */
export const backfill: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const ticket =
    given.id ??
    (await vscode.window.showInputBox({
      title: 'Adopt My Work',
      prompt: 'Which ticket are the commits on this branch for? Give its number or its address.',
      ignoreFocusOut: true,
    }));
  if (ticket === undefined) return undefined;
  const unsaved = await saveEdits(editor, folder, given, { board: true });
  if (unsaved) return unlessCancelled(unsaved);
  const options = { ticket, branch: textOption(given, 'branch') };
  const run = await runTicket(editor, folder, 'Adopting your work', (project) =>
    useCases.backfill(project, options),
  );
  if (!failed(run) && run.kind === 'ticket' && run.ticket.nextCommand === 'verify') {
    const { id, branch } = run.ticket;
    emit('Information', `${tagOf(id)} has your work, on the branch ${branch}.`, {
      Verify: () => runCommand('verify', { folder: folder.path, id }),
    });
  }
  return run;
};
