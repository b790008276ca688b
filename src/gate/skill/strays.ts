import type { ChangedFile } from '../../model/ports/git.ts';
import { oldPathOf } from '../change/versions.ts';

export const isIn = (folder: string, file: string | undefined) => `${file ?? ''}/`.startsWith(`${folder}/`);

/** The paths that changed outside a skill's folder. A file that was moved into it is missing where it was. */
export function straysOf(files: readonly ChangedFile[], folder: string): string[] {
  return files
    .flatMap((file) => [...new Set([oldPathOf(file), file.path])])
    .filter((file) => !isIn(folder, file));
}
