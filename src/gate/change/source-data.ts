// Data, such as a table or a template, is read from the same copy as the source that it lies among.
import type { Area, Source } from './areas.ts';
import { familyOf } from './breakage.ts';
import { isDependency } from './conventions.ts';
import { folderOf, foldersAbove } from './paths.ts';
import { leavesProductAlone } from './product.ts';
import type { ChangeFile } from './types.ts';

/**
 * Whether the file is product data, such as a table or a template. It is read from the same copy as the source
 * near it.
 */
export function isData(file: ChangeFile): boolean {
  return familyOf(file.path) === undefined && !leavesProductAlone(file) && !isDependency(file.path);
}

/**
 * Returns the areas that probably read a data file: those in the nearest folder above it that has source. The
 * root folder counts only for files directly in it.
 */
export function readersOf(path: string, source: Source): Area[] {
  const { areas } = source.inFamily();
  const areasIn = (folder: string) =>
    areas.filter(({ files }) => files.some((file) => folderOf(file) === folder));
  const folders = foldersAbove(path).filter((folder) => folder !== '' || !path.includes('/'));
  return folders.map(areasIn).findLast((found) => found.length > 0) ?? [];
}
