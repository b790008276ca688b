// A list of file paths that uses little memory, for repositories with very many files.
import type { PathList } from '../model/ports/repository.ts';
import { once } from './memoize.ts';

const isAscii = (path: string) => !/[\u0080-\uFFFF]/.test(path);

/**
 * Wraps git's sorted list of NUL-terminated paths, skipping a prefix such as git's status letter before each. The list
 * stays one string, because an array and a set for a large repository would take more memory than the rest of tflo.
 */
export function pathList(text: string, prefixLength = 0): PathList {
  function* paths(): Generator<string> {
    for (let start = 0, end; (end = text.indexOf('\0', start)) >= 0; start = end + 1)
      yield text.slice(start + prefixLength, end);
  }

  function binarySearch(path: string): boolean {
    for (let low = 0, high = text.lastIndexOf('\0') + 1; low < high;) {
      const start = text.lastIndexOf('\0', ((low + high) >> 1) - 1) + 1;
      const end = text.indexOf('\0', start);
      const middle = text.slice(start + prefixLength, end);
      if (middle === path) return true;
      if (middle < path) low = end + 1;
      else high = start;
    }
    return false;
  }

  // Git sorts by bytes and JavaScript compares UTF-16. The two are sure to agree only if one of the paths is ASCII.
  const nonAsciiPaths = once(() => new Set(pathsWhere(paths(), (path) => !isAscii(path))));
  return {
    [Symbol.iterator]: paths,
    has: (path) => (isAscii(path) ? binarySearch(path) : nonAsciiPaths().has(path)),
  };
}

export function withPaths(list: PathList, more: readonly string[]): PathList {
  const added = new Set(more.filter((path) => !list.has(path)));
  return {
    has: (path) => added.has(path) || list.has(path),
    *[Symbol.iterator]() {
      yield* list;
      yield* added;
    },
  };
}

export function pathsWhere(paths: Iterable<string>, isWanted: (path: string) => boolean): string[] {
  const wanted: string[] = [];
  for (const path of paths) if (isWanted(path)) wanted.push(path);
  return wanted;
}
