// tflo reads files from disk, so it would pass over edits that are only in an editor.
import path from 'node:path';
import { cancelled, failure, type Failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { plural } from '../../support/text.ts';
import { chooseButton } from '../messages.ts';
import { editablePaths } from '../workspace/editable-paths.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Editor, Given } from './command.ts';

const maxNamed = 10;
const save = 'Save and Go On';
const skip = 'Go On Without Saving';

/** What a command reads besides tflo.json. */
export interface Reads {
  tickets?: readonly (TicketView | undefined)[];
  board?: boolean;
  checkout?: boolean;
}

/** Offers to save what the command reads. A failure means that the command must do nothing. */
export async function saveEdits(
  { unsavedEdits }: Editor,
  folder: Folder,
  { options }: Given,
  { tickets = [], board, checkout }: Reads = {},
): Promise<Result> {
  const known = tickets.filter((ticket) => ticket !== undefined);
  const files = await unsavedEdits.find([
    ...editablePaths(folder, known, board),
    ...(checkout ? [folder.project?.root ?? folder.path] : []),
  ]);
  if (files.length === 0) return undefined;
  const details = [
    ...(files.length > 1 ? [names(files)] : []),
    'tflo goes on from the files as they are saved.',
  ];
  const question = `Save your edits to ${files.length > 1 ? plural(files.length, 'file') : names(files)}?`;
  const choice = options.yes === true ? save : await chooseButton(question, details, [save, skip]);
  if (choice !== save) return choice === skip ? undefined : cancelled();
  const unsaved = await unsavedEdits.save(files);
  return unsaved.length === 0
    ? undefined
    : failure(
        'usage',
        `${names(unsaved)} could not be saved, so nothing was done.`,
        'Save or revert your edits in the window that has them, and try again.',
      );
}

/** What a command returns when `saveEdits` stops it: the failure, or undefined if the person cancelled. */
export function unlessCancelled(problem: Failure): Failure | undefined {
  return problem.kind === 'cancelled' ? undefined : problem;
}

function names(files: string[]): string {
  const named = files.slice(0, maxNamed).map((file) => path.basename(file));
  return named.join(', ') + (files.length > maxNamed ? ` and ${files.length - maxNamed} more` : '');
}
