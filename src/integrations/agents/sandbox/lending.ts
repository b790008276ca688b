// Lends a conversation's records to the user's own store, where the agent's terminal interface looks for them.
import { constants } from 'node:fs';
import { copyFile, mkdir, rmdir } from 'node:fs/promises';
import path from 'node:path';
import { failure } from '../../../model/failure.ts';
import { catchDiskErrors, move, removeAll, temporaryBeside } from '../../../support/files.ts';
import { keepOnlyRecords, listRecords, type Lend } from './records.ts';

export const lendFiles: Lend = async ({ folder, id }, { records }) => {
  const [taken] = await listRecords(records.folder, records, id);
  if (taken !== undefined)
    return failure(
      'usage',
      `The agent's own folder already has a record of this conversation: ${path.join(records.folder, taken)}.`,
      'If the conversation is open in another terminal, close it there. Otherwise move that file away, and try again.',
    );
  for (const file of await listRecords(folder, records, id)) {
    const target = path.join(records.folder, file);
    await mkdir(path.dirname(target), { recursive: true, mode: 0o700 });
    await copyFile(path.join(folder, file), target, constants.COPYFILE_EXCL);
  }
  return {
    finish: catchDiskErrors(async () => {
      // A step may have run meanwhile, and have left a link where a record belongs.
      await keepOnlyRecords(folder, records, id);
      for (const file of await listRecords(records.folder, records, id)) {
        const [lent, kept] = [path.join(records.folder, file), path.join(folder, file)];
        const temporary = temporaryBeside(folder);
        await copyFile(lent, temporary);
        await mkdir(path.dirname(kept), { recursive: true });
        await move(temporary, kept);
        await removeAll(lent);
        await rmdir(path.dirname(lent)).catch(() => undefined);
      }
      return undefined;
    }),
  };
};
