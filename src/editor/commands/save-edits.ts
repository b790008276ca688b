// tflo reads files from disk, so it would miss edits that are only in an editor. This file offers to save them first.
import path from 'node:path';
import { failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { plural } from '../../support/text.ts';
import { chooseButton } from '../messages.ts';
import { isActive } from '../ticket-actions.ts';
import type { Folder } from '../workspace/folder.ts';
import { editablePaths } from '../workspace/unsaved-edits.ts';
import type { FolderContext } from './command.ts';

const maxNamed = 10;
const save = 'Save and Go On';
const skip = 'Go On Without Saving';

/** What a command reads besides tflo.json. */
export interface Reads {
  tickets?: readonly (TicketView | undefined)[];
  board?: boolean;
  checkout?: boolean;
}

/** What a loop or the conductor reads: either may continue any active ticket, and claim new ones. */
export const allWork = ({ tickets }: Folder): Reads => ({ tickets: tickets.filter(isActive), board: true });

/** Offers to save what the command reads, and then runs `work`. Returns undefined if the user cancels. */
export async function afterSaving<T>(
  { unsavedEdits, folder, given }: FolderContext,
  { tickets = [], board, checkout }: Reads,
  work: () => Promise<T>,
): Promise<Result<T> | undefined> {
  const known = tickets.filter((ticket) => ticket !== undefined);
  const files = await unsavedEdits.find([
    ...editablePaths(folder, known, board),
    ...(checkout ? [folder.project?.root ?? folder.path] : []),
  ]);
  if (files.length === 0) return work();
  const details = [
    ...(files.length > 1 ? [names(files)] : []),
    'tflo goes on from the files as they are saved.',
  ];
  const question = `Save your edits to ${files.length > 1 ? plural(files.length, 'file') : names(files)}?`;
  const choice = given.options.yes === true ? save : await chooseButton(question, details, [save, skip]);
  if (choice === undefined) return undefined;
  const unsaved = choice === save ? await unsavedEdits.save(files) : [];
  if (unsaved.length === 0) return work();
  return failure(
    'usage',
    `${names(unsaved)} could not be saved, so nothing was done.`,
    'Save or revert your edits in the window that has them, and try again.',
  );
}

function names(files: string[]): string {
  const named = files.slice(0, maxNamed).map((file) => path.basename(file));
  return named.join(', ') + (files.length > maxNamed ? ` and ${files.length - maxNamed} more` : '');
}
