// Finds the files that a skill's ticket changed outside the skill's folder.
import type { ChangedFile } from '../../model/ports/repository.ts';
import { oldPathOf } from '../change/change.ts';

export const isIn = (folder: string, file: string | undefined) => `${file ?? ''}/`.startsWith(`${folder}/`);

/** A file that was moved into the folder counts too, because it is gone from its old place. */
export function findFilesOutside(files: readonly ChangedFile[], folder: string): string[] {
  return files
    .flatMap((file) => [...new Set([oldPathOf(file), file.path])])
    .filter((file) => !isIn(folder, file));
}
