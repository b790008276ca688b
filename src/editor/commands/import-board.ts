import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import { importBoard as importExport } from '../../onboarding/import-board.ts';
import { oneLine, plural } from '../../support/text.ts';
import { nameOf } from '../../support/ticket-wording.ts';
import { chooseFolder } from './choose.ts';
import { textOption, type Command } from './command.ts';

/** Options: `file`. */
export const importBoard: Command = async ({ workspace, jobs, reports, boards }, given) => {
  const folder = await chooseFolder(workspace, given, { orAny: true });
  if (!folder || failed(folder)) return folder;
  const file = textOption(given, 'file') ?? (await askForFile());
  if (file === undefined) return undefined;
  const imported = await jobs.runIn(folder, 'Importing the board', (project) => importExport(project, file));
  if (failed(imported)) return imported;

  const { board, written, kept, skipped } = imported;
  const isLocal = folder.project?.settings.tracker.kind === 'local';
  await reports.show('import', [
    `Imported ${plural(written.length, 'ticket')} from "${oneLine(board)}" into ${imported.folder}.`,
    ...(isLocal ? [] : ['To use them, choose the local board in "tflo: Set Up".']),
    '',
    ...written.map(
      (card) =>
        `+ ${oneLine(nameOf(card))}${card.cardNumber ? ` (card ${card.cardNumber}, whose number was taken)` : ''}`,
    ),
    ...kept.map((card) => `= ${oneLine(nameOf(card))}: its file was there, and is left as it is`),
    ...skipped.map((card) => `- ${oneLine(nameOf(card))}: ${card.reason}`),
  ]);
  void boards.refresh();
  return imported;
};

async function askForFile(): Promise<string | undefined> {
  const options = { title: "A Trello board's JSON export", openLabel: 'Import', filters: { JSON: ['json'] } };
  return (await vscode.window.showOpenDialog(options))?.[0]?.fsPath;
}
