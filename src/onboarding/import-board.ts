// `tflo import`: turns the export of a tracker's board into tickets on the local board.
import { readFile, stat } from 'node:fs/promises';
import path from 'node:path';
import { importTickets, type ImportResult } from '../integrations/local/import.ts';
import { trackerProviders } from '../integrations/providers.ts';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import { notify } from '../model/host.ts';
import { adaptersFor, ticketsFolder, type Project } from '../model/project.ts';
import { localSource, type ExportedBoard } from '../model/ticket.ts';
import { diskFailure, ifExists } from '../support/files.ts';
import { decodeText } from '../support/text-file.ts';

const maxExportBytes = 400 * 1024 * 1024;

export interface Imported extends ImportResult {
  board: string;
  folder: string;
  skipped: ExportedBoard['skipped'];
}

export async function importBoard(project: Project, file: string): Promise<Result<Imported>> {
  const board = await readExport(file).catch(diskFailure);
  if (failed(board)) return board;
  // Opening the repository makes its secrets known. A folder that is no repository can still have a board.
  void (await adaptersFor(project).git());
  const folder = path.join(project.folder, ticketsFolder);
  const added = await importTickets(folder, board);
  if (failed(added)) return added;
  const { kind } = project.settings.tracker;
  if (kind !== localSource)
    notify(
      project.host,
      `tflo.json still names the ${kind} tracker. Set "tracker.kind" to "local" to use these tickets.`,
    );
  return { board: board.name, folder, ...added, skipped: board.skipped };
}

/** Offers the file to each provider that reads exports. If none accepts it, the first one's reason is reported. */
async function readExport(file: string): Promise<Result<ExportedBoard & { kind: string }>> {
  const readers = trackerProviders().flatMap(({ kind, tracker }) =>
    tracker.exportFile ? [{ kind, ...tracker.exportFile }] : [],
  );
  const refuse = (why: string) =>
    failure('usage', `${file} ${why}.`, readers.map(({ howToExport }) => howToExport).join(' '));
  const found = await ifExists(stat(file));
  if (!found || found.isDirectory()) return refuse(found ? 'is a folder' : 'does not exist');
  if (found.size > maxExportBytes) return refuse('is over 400 MB, which is too large for a board');
  const { text } = decodeText(await readFile(file));
  let problem: Failure | undefined;
  for (const { kind, read } of readers) {
    const board = await read(text);
    if (!failed(board)) return { ...board, kind };
    problem ??= board;
  }
  return problem ?? refuse('is not an export that tflo can read');
}
