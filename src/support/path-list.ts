// A list of file paths that uses little memory, for repositories with very many files.
import type { PathList } from '../model/ports/repository.ts';

/** After this many searches of the text, building a set is worth its memory. */
const maxSearches = 200;

/**
 * Wraps git's list of NUL-terminated paths, skipping a prefix such as git's status letter before each. The list
 * stays one string, because an array and a set for a large repository would take more memory than the rest of tflo.
 */
export function pathList(text: string, prefixLength = 0): PathList {
  const cachedResults = new Map<string, boolean>();
  let pathSet: Set<string> | undefined;

  function* paths(): Generator<string> {
    for (let start = 0, end; (end = text.indexOf('\0', start)) >= 0; start = end + 1)
      yield text.slice(start + prefixLength, end);
  }

  function search(path: string): boolean {
    for (let at = -1; (at = text.indexOf(`${path}\0`, at + 1)) >= 0;)
      if (at === text.lastIndexOf('\0', at) + 1 + prefixLength) return true;
    return false;
  }

  return {
    [Symbol.iterator]: paths,
    has(path) {
      if (cachedResults.size >= maxSearches) return (pathSet ??= new Set(paths())).has(path);
      const answer = cachedResults.get(path) ?? (path !== '' && !path.includes('\0') && search(path));
      cachedResults.set(path, answer);
      return answer;
    },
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
