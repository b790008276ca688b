// Helpers for paths in a git tree, which have forward slashes and are relative to the repository's root.
import { posix } from 'node:path';
import picomatch from 'picomatch';

/** Returns the empty string for a file in the root folder. */
export const folderOf = (path: string) => path.slice(0, Math.max(0, path.lastIndexOf('/')));
export const nameOf = (path: string) => path.slice(path.lastIndexOf('/') + 1);

/** For `a/b/c`, returns the root (an empty string), `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  const parts = path.split('/');
  return parts.map((_, index) => parts.slice(0, index).join('/'));
}

export function joinPath(folder: string, path: string): string {
  return posix.join(folder, path, '.').replace(/^\.$|\/$/, '');
}

/** Makes `path` relative to `folder`. A path outside the folder is returned unchanged. */
export function relativeTo(folder: string, path: string): string {
  return folder !== '' && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** Matches globs relative to the project's folder, `prefix`. A folder matches its contents, and `!` excludes. */
export function globMatcher(prefix: string, globs: readonly string[]): (path: string) => boolean {
  const escapedPrefix = prefix.replace(/[^\w/ .-]/g, (sign) => (sign < '\x80' ? `\\${sign}` : sign));
  const matcher = (list: string[]) => {
    const wanted = list
      .map((glob) => joinPath(escapedPrefix, `./${glob}`))
      .flatMap((glob) => (glob ? [glob, `${glob}/**`] : ['**']));
    return picomatch(wanted, { dot: true });
  };
  const wanted = matcher(globs.filter((glob) => !glob.startsWith('!')));
  const unwanted = matcher(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => globs.length > 0 && wanted(path) && !unwanted(path);
}
