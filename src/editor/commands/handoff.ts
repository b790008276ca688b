import * as vscode from 'vscode';
import * as useCases from '../../api/use-cases/handoff.ts';
import { failed } from '../../model/failure.ts';
import { inertLine } from '../inert.ts';
import { runCommand, emit, type Buttons } from '../messages.ts';
import { withoutCommandLinks } from '../open-as-text.ts';
import { appliesTo } from '../ticket-actions.ts';
import { chooseFolder, chooseTicket } from './choose.ts';
import { textOption, type Command } from './command.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

const maxFilesOpened = 10;

export const handoff: Command = async (editor, given) => {
  const hasTicket =
    given.id !== undefined || editor.workspace.tickets.some(({ ticket }) => appliesTo.abort(ticket));
  const chosen = hasTicket
    ? await chooseTicket(editor.workspace, given, 'hand off', appliesTo.abort)
    : undefined;
  if (hasTicket && (!chosen || failed(chosen))) return chosen;
  const { folder, id } =
    chosen && !failed(chosen)
      ? chosen
      : { folder: await chooseFolder(editor.workspace, given), id: undefined };
  if (!folder || failed(folder)) return folder;
  const ticket = folder.tickets.find((each) => each.id === id);
  const unsaved = await saveEdits(editor, folder, given, { tickets: [ticket], checkout: id === undefined });
  if (unsaved) return unlessCancelled(unsaved);
  const written = await editor.jobs.runIn(folder, 'Writing a handoff', (project) =>
    useCases.handoff(project, id),
  );
  if (failed(written)) return written;
  emit('Information', `Wrote ${written.name}.`, {
    'Copy Prompt': () => vscode.env.clipboard.writeText(written.prompt),
    Show: () => runCommand('handoffReceive', { folder: folder.path }, { name: written.name }),
  });
  return written;
};

/** Options: `name`. */
export const handoffReceive: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const choose = async (names: string[]) => {
    const items = names.map((name) => ({ label: inertLine(name), name }));
    return (await vscode.window.showQuickPick(items, { placeHolder: 'Which handoff?' }))?.name;
  };
  const options = { name: textOption(given, 'name'), choose };
  const found = await editor.jobs.runIn(folder, 'Reading the handoff', (project) =>
    useCases.receiveHandoff(project, options),
  );
  if (!found || failed(found)) return found;
  const { name, text, task, warnings, files, ticket } = found;
  await editor.reports.show('handoff', [name, '', text]);
  const buttons: Buttons = {};
  if (files.length > 0) buttons['Open the Files'] = () => open(files);
  if (ticket && appliesTo.resume(ticket))
    buttons.Resume = () => runCommand('resume', { folder: folder.path, id: ticket.id });
  emit(warnings.length > 0 ? 'Warning' : 'Information', [...warnings, task].join(' '), buttons);
  return found;
};

async function open(files: readonly string[]): Promise<void> {
  for (const file of files.slice(0, maxFilesOpened)) {
    const document = await withoutCommandLinks(vscode.Uri.file(file));
    if (document) await vscode.window.showTextDocument(document, { preview: false });
  }
}
