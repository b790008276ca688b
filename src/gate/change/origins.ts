// Which tests a change wrote or touched. Many runners do not say which file a test is in, so where they
// do not, its name is looked for in the test files that changed.
import { failed, type Result } from '../../model/failure.ts';
import type { TestCase } from '../results/types.ts';
import type { TestFile } from './test-edits.ts';
import type { Change } from './types.ts';
import { oldPathOf } from './versions.ts';

export interface Origins {
  /** A file's path in the commit, given its path in the base or the commit. */
  follow(path: string): string;
  /** The changed test file that holds this test, by its path in the commit. */
  changedFileOf(test: TestCase): { path: string; isAdded: boolean } | undefined;
  /** The test's file by its path in the commit, or empty if that is not known. */
  fileOf: (test: TestCase) => string;
  /** Whether the change wrote this test, as far as its text tells. */
  looksNew(test: TestCase): boolean;
  /** The changed test files, before and after. */
  texts: readonly TestFile[];
}

const maxFilesRead = 500;
const maxSearchedCharacters = 5e9;

export async function readOrigins({ files, repository, base, commit }: Change): Promise<Result<Origins>> {
  const tests: TestFile[] = [];
  for (const file of files.filter(({ kinds }) => kinds.includes('test')).slice(0, maxFilesRead)) {
    const { path, change } = file;
    const [before, after] = await Promise.all([
      change === 'added' ? undefined : repository.readFile(base, oldPathOf(file)),
      change === 'deleted' ? undefined : repository.readFile(commit, path),
    ]);
    if (failed(before)) return before;
    if (failed(after)) return after;
    tests.push({ path, before, after });
  }
  return originsOf(
    tests,
    new Map(
      files.flatMap(({ path, previousPath }) => (previousPath === undefined ? [] : [[previousPath, path]])),
    ),
  );
}

/** The last part of a name, without the suites before it or a parameter after it. */
export function leafOf(name: string): string {
  return name.split(/ > | › |::/).at(-1) ?? name;
}

export function originsOf(
  tests: readonly TestFile[],
  renames: ReadonlyMap<string, string> = new Map(),
): Origins {
  const follow = (path: string) => renames.get(path) ?? path;
  const byPath = new Map(tests.map((file) => [file.path, [file]]));
  const holders = (test: TestCase) =>
    test.file === undefined ? tests : (byPath.get(follow(test.file)) ?? []);
  // Past this, a test counts as untouched, so that tens of thousands of failures cannot hang the gate.
  let searchesLeft = maxSearchedCharacters;
  const longestIn = (test: TestCase, side: 'before' | 'after', files = holders(test)) => {
    for (const spelling of files.length > 0 && searchesLeft > 0 ? spellingsOf(test.name) : []) {
      for (const file of files) {
        searchesLeft -= file[side]?.length ?? 0;
        if (file[side]?.includes(spelling)) return { file, length: spelling.length };
      }
    }
    return undefined;
  };
  const changedFileOf = (test: TestCase) => {
    const file =
      test.file === undefined
        ? (longestIn(test, 'before') ?? longestIn(test, 'after'))?.file
        : holders(test)[0];
    return file && { path: file.path, isAdded: file.before === undefined };
  };
  return {
    follow,
    texts: tests,
    changedFileOf,
    fileOf: (test) => (test.file === undefined ? (changedFileOf(test)?.path ?? '') : follow(test.file)),
    looksNew(test) {
      const isInAddedFile =
        test.file !== undefined && holders(test)[0]?.before === undefined && holders(test).length > 0;
      const now = longestIn(test, 'after')?.length ?? (isInAddedFile ? 1 : 0);
      // Any file of the base counts, since a test may have been moved.
      return now > (longestIn(test, 'before', tests)?.length ?? 0);
    },
  };
}

/** How a name may stand in its file, longest first: some runners join suites and test with mere spaces. */
function spellingsOf(name: string): string[] {
  const leaf = leafOf(name).replace(/\[.*\]$/, '');
  const words = leaf.split(' ').slice(-30);
  const quoted = words.flatMap((_, index) =>
    ['"', "'", '`'].map((quote) => quote + words.slice(index).join(' ') + quote),
  );
  const identifier = /^[\w.]+(?=\/|$)/.exec(leaf)?.[0].split('.').at(-1);
  return [...quoted, ...(identifier ? [`${identifier}(`] : [])];
}
