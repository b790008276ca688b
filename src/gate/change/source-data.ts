// Data, such as a table or a template, is read from the same copy as the source that it lies among.
import type { Area, Source } from './areas.ts';
import { familyOf } from './breakage.ts';
import { isDependency } from './conventions.ts';
import { folderOf, foldersAbove } from './paths.ts';
import { leavesProductAlone } from './product.ts';
import type { ChangeFile } from './types.ts';

export function isData(file: ChangeFile): boolean {
  return familyOf(file.path) === undefined && !leavesProductAlone(file) && !isDependency(file.path);
}

/** The areas of the nearest folder above it that has source. The top counts only for its own files. */
export function readersOf(path: string, source: Source): Area[] {
  const { areas } = source.inFamily();
  const areasIn = (folder: string) =>
    areas.filter(({ files }) => files.some((file) => folderOf(file) === folder));
  const folders = foldersAbove(path).filter((folder) => folder !== '' || !path.includes('/'));
  return folders.map(areasIn).findLast((found) => found.length > 0) ?? [];
}
