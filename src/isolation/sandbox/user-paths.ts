// Reads the tables that say where tools keep their files.
import { readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../model/ports/processes.ts';
import { statOf } from './mounts.ts';

/** The variable that moves each of these folders, and the places that tools use instead on macOS. */
const standardFolders: Record<string, string[]> = {
  '~/.cache': ['$XDG_CACHE_HOME', '~/Library/Caches'],
  '~/.config': ['$XDG_CONFIG_HOME', '~/Library/Application Support', '~/Library/Preferences'],
  '~/.local/share': ['$XDG_DATA_HOME', '~/Library/Application Support'],
  '~/.local/state': ['$XDG_STATE_HOME'],
};

export const words = (text: string) => text.split(/\s+/).filter(Boolean);

/**
 * Returns the paths of a list such as `$CARGO_HOME/bin ~/.cargo/bin` that exist. A variable may hold several paths.
 * A `*` at the end of a path stands for the rest of a name.
 */
export function findUserPaths(list: string, env: Environment): string[] {
  const written = words(list).flatMap((each) => {
    const [folder = '', others = []] =
      Object.entries(standardFolders).find(([name]) => each.startsWith(`${name}/`)) ?? [];
    return [...others.map((other) => other + each.slice(folder.length)), each];
  });
  const paths = written.flatMap((each) => {
    const [, name, rest = ''] = /^\$(\w+)(.*)/.exec(each.replace(/^~/, '$HOME')) ?? [];
    return name === undefined ? [each] : absolutePathsIn(env[name]).map((start) => start + rest);
  });
  return [...new Set(paths.flatMap(expandStar))].filter((file) => statOf(file));
}

function expandStar(file: string): string[] {
  if (!file.endsWith('*')) return [file];
  const folder = path.dirname(file);
  const all = entriesOf(folder).map(({ name }) => path.join(folder, name));
  return all.filter((each) => each.startsWith(file.slice(0, -1)));
}

export function absolutePathsIn(list: string | undefined): string[] {
  return (list?.split(path.delimiter) ?? []).flatMap((each) =>
    path.isAbsolute(each) ? path.resolve(each) : [],
  );
}

/** A folder that is missing, or that this user may not read, has none. */
export function entriesOf(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
