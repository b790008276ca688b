import { posix } from 'node:path';
import picomatch from 'picomatch';

/** Empty at the top of the repository. */
export function folderOf(path: string): string {
  return path.slice(0, Math.max(0, path.lastIndexOf('/')));
}

export function nameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** `a/b/c` gives the top, `a` and `a/b`. */
export function foldersAbove(path: string): string[] {
  const parts = path.split('/');
  return parts.map((_, index) => parts.slice(0, index).join('/'));
}

export function joined(folder: string, path: string): string {
  return posix.join(folder, path, '.').replace(/^\.$|\/$/, '');
}

/** The path from `folder`, if it lies there. */
export function within(folder: string, path: string): string {
  return folder !== '' && path.startsWith(`${folder}/`) ? path.slice(folder.length + 1) : path;
}

/** For globs from the project's folder. A folder brings all that is in it, and `!` leaves out. */
export function globMatcher(prefix: string, globs: readonly string[]): (path: string) => boolean {
  const literal = prefix.replace(/[^\w/ .-]/g, (sign) => (sign < '\x80' ? `\\${sign}` : sign));
  const matcher = (list: string[]) => {
    const wanted = list
      .map((glob) => joined(literal, `./${glob}`))
      .flatMap((glob) => (glob ? [glob, `${glob}/**`] : ['**']));
    return picomatch(wanted, { dot: true });
  };
  const wanted = matcher(globs.filter((glob) => !glob.startsWith('!')));
  const unwanted = matcher(globs.filter((glob) => glob.startsWith('!')).map((glob) => glob.slice(1)));
  return (path) => globs.length > 0 && wanted(path) && !unwanted(path);
}
