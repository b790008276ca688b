import path from 'node:path';
import { failed } from '../../model/failure.ts';
import * as useCases from '../../onboarding/import-board.ts';
import { indent, oneLine, plural } from '../../support/text.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { skippedText } from '../render/run.ts';
import { exitCodes } from '../reply.ts';
import { lines } from '../style.ts';
import { columns } from '../table.ts';

export async function importBoard({ project }: ProjectContext, file: string): Handled {
  const imported = await useCases.importBoard(project, path.resolve(file));
  if (failed(imported)) return imported;
  const { board, folder, written, kept, skipped } = imported;
  const list = (tickets: typeof written) =>
    indent(
      columns(
        tickets.map(({ id, file, cardNumber }) => [
          id,
          path.basename(file) + (cardNumber ? ` (card ${cardNumber}, whose number was taken)` : ''),
        ]),
      ),
    );
  const text = lines(
    `Wrote ${plural(written.length, 'ticket')} from "${oneLine(board)}" to ${folder}.`,
    written.length > 0 && list(written),
    kept.length > 0 && lines('', 'Not overwritten, since these cards already have a file:', list(kept)),
    skippedText(skipped),
  );
  return { exitCode: exitCodes.done, json: imported, text };
}
