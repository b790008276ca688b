// The commands that write a handoff and that show one.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { failed } from '../../model/failure.ts';
import { inEditorWords } from '../advice.ts';
import { runCommand, showMessage, type Buttons } from '../messages.ts';
import { loadWithoutCommandLinks } from '../open-safely.ts';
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
import { offerToSaveThen } from './run-ticket.ts';

const maxFilesOpened = 10;

/** Hands off a ticket if one is named or active, and otherwise the work in the user's checkout. */
export const handoff: Command = (editor, args) => {
  const hasTicket = args.id !== undefined || editor.workspace.tickets.some(({ ticket }) => isActive(ticket));
  return (hasTicket ? onTicket('hand off', isActive, writeHandoff) : inFolder(writeHandoff))(editor, args);
};

async function writeHandoff(
  context: FolderContext,
  { id, ticket }: Partial<ChosenTicket> = {},
): Promise<unknown> {
  const { folder, tasks } = context;
  const written = await offerToSaveThen(context, { tickets: [ticket], checkout: id === undefined }, () =>
    tasks.runIn(folder, 'Writing a handoff', (project) => commands.handoff.run(project, { id })),
  );
  if (!written || failed(written)) return written;
  showMessage('Information', `Wrote ${written.name}.`, {
    'Copy Prompt': () => vscode.env.clipboard.writeText(written.prompt),
    Show: () => runCommand('handoffReceive', { folder: folder.path }, { name: written.name }),
  });
  return written;
}

export const handoffReceive = inFolder(async ({ folder, args, tasks, reports }) => {
  const chooseHandoff = (names: string[]) => pickName(names, 'Which handoff?');
  const received = await tasks.runIn(folder, 'Reading the handoff', (project) =>
    commands['handoff-receive'].run(project, { name: textOption(args, 'name') }, { chooseHandoff }),
  );
  if (!received || failed(received)) return received;
  const { name, text, task, warnings, files, ticket } = received;
  await reports.show('handoff', [name, '', text]);
  const buttons: Buttons = {};
  if (files.length > 0) buttons['Open the Files'] = () => openFiles(files);
  if (ticket && appliesTo.resume(ticket))
    buttons.Resume = () => runCommand('resume', { folder: folder.path, id: ticket.id });
  showMessage(
    warnings.length > 0 ? 'Warning' : 'Information',
    [...warnings.map(inEditorWords), task].join(' '),
    buttons,
  );
  return received;
});

async function openFiles(files: readonly string[]): Promise<void> {
  for (const file of files.slice(0, maxFilesOpened)) {
    const document = await loadWithoutCommandLinks(vscode.Uri.file(file));
    if (document) await vscode.window.showTextDocument(document, { preview: false });
  }
}
