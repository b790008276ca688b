// Works out which tests a change added or edited. Many runners do not say which file a test is in, and then its
// name is searched for in the changed test files.
import { failed, type Result } from '../../model/failure.ts';
import type { TestCase } from '../results/cases.ts';
import { oldPathOf, type Change } from './change.ts';

export interface TestOrigins {
  /** Follows a rename: returns a file's path in the commit, given its path on either side. */
  followRename: (path: string) => string;
  /** The changed test file that holds this test, by its path in the commit. */
  changedFileOf(test: TestCase): { path: string; isAdded: boolean } | undefined;
  /** The test's file by its path in the commit, or empty if that is not known. */
  fileOf: (test: TestCase) => string;
  /** Whether the change wrote this test, as far as its text tells. */
  looksNew(test: TestCase): boolean;
  /** The changed test files, before and after. */
  changedTestFiles: readonly TestFile[];
}

const maxFilesRead = 500;
const maxSearchedCharacters = 5e9;

export async function readOrigins({ files, repository, base, commit }: Change): Promise<Result<TestOrigins>> {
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
  const renamed = files.filter(({ previousPath }) => previousPath !== undefined);
  return originsOf(tests, new Map(renamed.map((file) => [oldPathOf(file), file.path])));
}

/** The last part of a name, without the suites before it or a parameter after it. */
export function shortTestName(name: string): string {
  return name.split(/ > | › |::/).at(-1) ?? name;
}

export function originsOf(tests: readonly TestFile[], renames = new Map<string, string>()): TestOrigins {
  const followRename = (path: string) => renames.get(path) ?? path;
  const byPath = new Map(tests.map((file) => [file.path, [file]]));
  const candidateFiles = (test: TestCase) =>
    test.file === undefined ? tests : (byPath.get(followRename(test.file)) ?? []);
  // Once this budget is spent, tests count as unchanged, so that a flood of failures cannot hang the gate.
  let charactersLeft = maxSearchedCharacters;
  const findLongestMatch = (test: TestCase, side: 'before' | 'after', files = candidateFiles(test)) => {
    for (const spelling of files.length > 0 && charactersLeft > 0 ? spellingsOf(test.name) : []) {
      for (const file of files) {
        charactersLeft -= file[side]?.length ?? 0;
        if (file[side]?.includes(spelling)) return { file, length: spelling.length };
      }
    }
    return undefined;
  };
  const changedFileOf = (test: TestCase) => {
    const byName = () => (findLongestMatch(test, 'before') ?? findLongestMatch(test, 'after'))?.file;
    const file = test.file === undefined ? byName() : candidateFiles(test)[0];
    return file && { path: file.path, isAdded: file.before === undefined };
  };
  return {
    followRename,
    changedTestFiles: tests,
    changedFileOf,
    fileOf: (test) => (test.file === undefined ? (changedFileOf(test)?.path ?? '') : followRename(test.file)),
    looksNew(test) {
      const isInAddedFile = test.file !== undefined && changedFileOf(test)?.isAdded;
      const matchLength = findLongestMatch(test, 'after')?.length ?? (isInAddedFile ? 1 : 0);
      // Every changed file's old text is searched, because the test may have been moved.
      return matchLength > (findLongestMatch(test, 'before', tests)?.length ?? 0);
    },
  };
}

/**
 * Lists the ways that a test's name may be written in its file, longest first. Some runners join suite and test
 * with only a space, so each suffix is tried.
 */
function spellingsOf(name: string): string[] {
  const leaf = shortTestName(name).replace(/\[.*\]$/, '');
  const words = leaf.split(' ').slice(-30);
  const quoted = words.flatMap((_, index) =>
    ['"', "'", '`'].map((quote) => quote + words.slice(index).join(' ') + quote),
  );
  const identifier = /^[\w.]+(?=\/|$)/.exec(leaf)?.[0].split('.').at(-1);
  return [...quoted, ...(identifier ? [`${identifier}(`] : [])];
}

interface TestFile {
  path: string;
  before?: string;
  after?: string;
}

/** Shorter lines are mostly brackets, and are the same in every test. */
const minDistinctiveLength = 8;
const skipMark = /\b(skip(if|Now|f|Test)?|x(it|test|describe|fail)|todo|ignore|expectedFailure)\b/i;
const declaration =
  /\b(?:def|fn|func|class)\s+(\w+)|\b(?:x?it|x?test|x?describe)\b[.\w]*\(\s*(['"`].+?['"`])\s*,/;

const linesOf = (text = '') => text.split('\n').map((line) => line.trim());

function onlyIn(text: string | undefined, other: string | undefined): string[] {
  const known = new Set(linesOf(other));
  return linesOf(text).filter((line) => line.length >= minDistinctiveLength && !known.has(line));
}

/** Whether at least half of the lines removed from this file were added to other test files. */
export function wasMovedOut(path: string, tests: readonly TestFile[]): boolean {
  const file = tests.find((each) => each.path === path);
  const removed = file ? onlyIn(file.before, file.after) : [];
  const addedElsewhere = new Set(
    tests.filter((each) => each !== file).flatMap(({ before, after }) => onlyIn(after, before)),
  );
  return (
    removed.length > 0 && removed.filter((line) => addedElsewhere.has(line)).length * 2 >= removed.length
  );
}

/** Whether the change adds a skip marker to a test that the base has, or to a whole file. */
export function skipsOldTest({ before, after }: TestFile): boolean {
  const old = new Set(linesOf(before));
  const lines = linesOf(after);
  return lines.some((line, index) => {
    if (before === undefined || old.has(line) || !skipMark.test(line)) return false;
    // An attribute applies to the test below it, and a call applies to the test that contains it.
    const near = /^(@|#\[)/.test(line) ? lines.slice(index) : lines.slice(0, index + 1).reverse();
    const [, name, quoted] = declaration.exec(near.find((each) => declaration.test(each)) ?? '') ?? [];
    const skippedName = quoted ?? (name && `${name}(`);
    return (
      skippedName === undefined ||
      line.startsWith('pytestmark') ||
      before.includes(skippedName) ||
      before.includes(`class ${name ?? '\0'}`)
    );
  });
}
