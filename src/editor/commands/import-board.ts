import * as vscode from 'vscode';
import { importBoard as importExport } from '../../api/onboarding.ts';
import { trackerProviders } from '../../integrations/providers.ts';
import { failed } from '../../model/failure.ts';
import { localSource } from '../../model/ticket.ts';
import { oneLine, plural } from '../../support/text.ts';
import { nameOf } from '../../support/ticket-wording.ts';
import { chooseFolder } from './choose.ts';
import { textOption, type Command } from './command.ts';

/** Imports a board's export into the local board. It asks for the file unless the option `file` is given. */
export const importBoard: Command = async ({ workspace, tasks, reports, boards }, given) => {
  const folder = await chooseFolder(workspace, given, { orAny: true });
  if (!folder || failed(folder)) return folder;
  const file = textOption(given, 'file') ?? (await askForFile());
  if (file === undefined) return undefined;
  const imported = await tasks.runIn(folder, 'Importing the board', (project) => importExport(project, file));
  if (failed(imported)) return imported;

  const { board, written, kept, skipped } = imported;
  const isLocal = folder.project?.settings.tracker.kind === localSource;
  await reports.show('import', [
    `Imported ${plural(written.length, 'ticket')} from "${oneLine(board)}" into ${imported.folder}.`,
    ...(isLocal ? [] : ['To use them, choose the local board in "tflo: Set Up".']),
    '',
    ...written.map(
      (ticket) =>
        `+ ${oneLine(nameOf(ticket))}${ticket.cardNumber ? ` (was ${ticket.cardNumber}, a number that is already taken)` : ''}`,
    ),
    ...kept.map((ticket) => `= ${oneLine(nameOf(ticket))}: its file was there, and is left as it is`),
    ...skipped.map((ticket) => `- ${oneLine(nameOf(ticket))}: ${ticket.reason}`),
  ]);
  void boards.refresh();
  return imported;
};

async function askForFile(): Promise<string | undefined> {
  const titles = trackerProviders().flatMap(({ tracker }) => tracker.exportFile?.title ?? []);
  const options = { title: titles.join(', or '), openLabel: 'Import', filters: { JSON: ['json'] } };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}
