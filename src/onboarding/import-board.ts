import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { importCards, type ImportResult } from '../integrations/local/import.ts';
import { readTrelloExport } from '../integrations/trello/export.ts';
import { failed, failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { ticketsFolder, type Project } from '../model/project.ts';
import { diskFailure, ifExists } from '../support/files.ts';
import { decodeText } from '../support/text-file.ts';

const maxExportBytes = 400 * 1024 * 1024;

export interface Imported extends ImportResult {
  board: string;
  folder: string;
  skipped: { id: string; title: string; reason: string }[];
}

export async function importBoard(project: Project, file: string): Promise<Result<Imported>> {
  const bytes = await readExport(file).catch(diskFailure);
  if (failed(bytes)) return bytes;
  const board = readTrelloExport(decodeText(bytes).text);
  if (failed(board)) return board;
  const folder = path.join(project.folder, ticketsFolder);
  const added = await importCards(folder, board.id, board.tickets);
  if (failed(added)) return added;
  const { kind } = project.settings.tracker;
  if (kind !== 'local')
    notify(
      project.host,
      `tflo.json still names the ${kind} tracker. Set "tracker.kind" to "local" to use these tickets.`,
    );
  return { board: board.name, folder, ...added, skipped: board.left };
}

async function readExport(file: string): Promise<Result<Buffer>> {
  const fix =
    'In Trello, open the board\'s menu, then "Print, export, and share", then "Export as JSON", and give that file.';
  const found = await ifExists(stat(file));
  if (!found || found.isDirectory())
    return failure('usage', `${file} ${found ? 'is a folder' : 'does not exist'}.`, fix);
  if (found.size > maxExportBytes)
    return failure('usage', `${file} is over 400 MB, which is too large for a board.`, fix);
  return readFile(file);
}
