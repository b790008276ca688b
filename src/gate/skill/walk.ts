// Lists the contents of a skill's folder, up to a limit.
import type { Dirent } from 'node:fs';
import { opendir } from 'node:fs/promises';
import path from 'node:path';

export const maxEntries = 2000;

export interface Entry {
  /** Relative to the folder that was listed, with forward slashes. */
  file: string;
  kind: 'file' | 'folder' | 'link' | 'other';
}

/** Lists a folder recursively, sorted, without following links. Returns undefined beyond `maxEntries`. */
export async function walk(dir: string): Promise<Entry[] | undefined> {
  const entries: Entry[] = [];
  const folders = [''];
  for (const folder of folders) {
    for await (const found of await opendir(path.join(dir, folder))) {
      const entry = { file: path.posix.join(folder, found.name), kind: kindOf(found) };
      if (entries.push(entry) > maxEntries) return undefined;
      if (entry.kind === 'folder') folders.push(entry.file);
    }
  }
  return entries.sort((a, b) => (a.file < b.file ? -1 : 1));
}

function kindOf(entry: Dirent): Entry['kind'] {
  if (entry.isSymbolicLink()) return 'link';
  if (entry.isDirectory()) return 'folder';
  return entry.isFile() ? 'file' : 'other';
}
