// The commands that write a handoff and that show one.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { failed } from '../../model/failure.ts';
import { inEditorWords } from '../advice.ts';
import { runCommand, showMessage, type Buttons } from '../messages.ts';
import { withoutCommandLinks } from '../open-safely.ts';
import { appliesTo, isActive } from '../ticket-actions.ts';
import {
  inFolder,
  onTicket,
  pickName,
  textOption,
  type ChosenTicket,
  type Command,
  type FolderContext,
} from './command.ts';
import { afterSaving } from './run-ticket.ts';

const maxFilesOpened = 10;

/** Hands off a ticket if one is named or active, and otherwise the work in the user's checkout. */
export const handoff: Command = (editor, given) => {
  const hasTicket = given.id !== undefined || editor.workspace.tickets.some(({ ticket }) => isActive(ticket));
  return (hasTicket ? onTicket('hand off', isActive, writeHandoff) : inFolder(writeHandoff))(editor, given);
};

async function writeHandoff(
  context: FolderContext,
  { id, ticket }: Partial<ChosenTicket> = {},
): Promise<unknown> {
  const { folder, tasks } = context;
  const written = await afterSaving(context, { tickets: [ticket], checkout: id === undefined }, () =>
    tasks.runIn(folder, 'Writing a handoff', (project) => commands.handoff.run(project, { id })),
  );
  if (!written || failed(written)) return written;
  showMessage('Information', `Wrote ${written.name}.`, {
    'Copy Prompt': () => vscode.env.clipboard.writeText(written.prompt),
    Show: () => runCommand('handoffReceive', { folder: folder.path }, { name: written.name }),
  });
  return written;
}

export const handoffReceive = inFolder(async ({ folder, given, tasks, reports }) => {
  const chooseHandoff = (names: string[]) => pickName(names, 'Which handoff?');
  const found = await tasks.runIn(folder, 'Reading the handoff', (project) =>
    commands['handoff-receive'].run(project, { name: textOption(given, 'name') }, { chooseHandoff }),
  );
  if (!found || failed(found)) return found;
  const { name, text, task, warnings, files, ticket } = found;
  await reports.show('handoff', [name, '', text]);
  const buttons: Buttons = {};
  if (files.length > 0) buttons['Open the Files'] = () => open(files);
  if (ticket && appliesTo.resume(ticket))
    buttons.Resume = () => runCommand('resume', { folder: folder.path, id: ticket.id });
  showMessage(
    warnings.length > 0 ? 'Warning' : 'Information',
    [...warnings.map(inEditorWords), task].join(' '),
    buttons,
  );
  return found;
});

async function open(files: readonly string[]): Promise<void> {
  for (const file of files.slice(0, maxFilesOpened)) {
    const document = await withoutCommandLinks(vscode.Uri.file(file));
    if (document) await vscode.window.showTextDocument(document, { preview: false });
  }
}
