// The test results and linter errors that the gate reads from a check, whichever tool printed them, and the
// helpers that name, count and locate test cases.
import type { PathList } from '../../model/ports/repository.ts';
import { clip } from '../../support/text.ts';
import { isAbsolute, type PackageHint, type Paths } from './paths.ts';

export interface TestCase {
  /** The name includes the suites, outermost first. It is the same in every run and every worktree. */
  name: string;
  /** The test's file if that is known, else its package or class, else empty. Names may repeat within a group. */
  group: string;
  /** Relative to the repository's root, with forward slashes. */
  file?: string;
  line?: number;
  /** A to-do or an expected failure is `skipped`. */
  status: 'passed' | 'failed' | 'skipped';
  /** The failure's message, cut to a bounded length. */
  message?: string;
  /** This entry is a file or package that did not load or compile, so its tests never ran. */
  isLoadFailure?: boolean;
}

/** Counts of tests. A file that failed to load is not counted. */
export interface Totals {
  passed: number;
  failed: number;
  skipped: number;
}

export interface TestResults {
  /** Where the results came from. `exit-code` means that none could be read. */
  source: 'junit' | 'tap' | 'totals' | 'exit-code';
  /** Absent when the run ended without them, as after an early exit or a crash. */
  totals?: Totals;
  tests: TestCase[];
  /** Whether `tests` names every test. If not, it has the failures that the output names, and maybe more. */
  namesAll: boolean;
}

/** One error or warning from a linter, a compiler or a formatter. */
export interface Diagnostic {
  /** Relative to the repository's root, with forward slashes. */
  file: string;
  line?: number;
  /** The message has no positions or worktree path, so it stays the same when the code around it moves. */
  message: string;
  severity: 'error' | 'warning';
}

/** Where a command ran, for turning the paths that it prints into the repository's. */
export interface CommandLocation {
  /** The top of the worktree. */
  root: string;
  /** The folder that the command ran in. */
  dir: string;
  /** The files that git tracks there, relative to `root`. */
  files: PathList;
}

export type Status = TestCase['status'];

export const maxMessageLength = 2000;
const maxNameLength = 1000;

/** Joins a suite's name to the names inside it. */
export const separator = ' > ';

export const noTotals = (): Totals => ({ passed: 0, failed: 0, skipped: 0 });

/** Counts the tests by status. A file that failed to load is not counted as a test. */
export function tally(tests: readonly TestCase[]): Totals {
  const totals = noTotals();
  for (const test of tests) if (!test.isLoadFailure) totals[test.status]++;
  return totals;
}

/** Copies a string. In V8 a substring would keep the whole chunk of output that it came from in memory. */
export const detached = (text: string) => Buffer.from(text).toString();

export const tidyName = (paths: Paths, name: string) =>
  detached(clip(paths.relative(name).trim(), maxNameLength));

export const tidyMessage = (paths: Paths, message: string) =>
  detached(clip(paths.relative(message).trim(), maxMessageLength));

/** Makes the entry for a test file or package that did not load or compile. */
export function loadFailure(name: string, file: string | undefined): TestCase {
  const label = file ?? name;
  return { name: label, group: label, ...(file && { file }), status: 'failed', isLoadFailure: true };
}

export const looksLikeTestFile = (file: string) =>
  /(?:^|[\\/._-])(?:tests?|specs?)(?:[\\/._-]|$)/i.test(file);

/**
 * Whether a top-level "test" is really a file. node:test reports a file that way when it has no tests, exits
 * early or does not load. Node 20 uses the absolute path, and later releases the relative one.
 */
export function isFilePlaceholder(paths: Paths, name: string, hint?: PackageHint): boolean {
  if (!/\.[cm]?[jt]sx?$/.test(name)) return false;
  if (isAbsolute(name)) return paths.relative(name) !== name;
  return looksLikeTestFile(name) && paths.resolve(name, hint) !== undefined;
}

/** Sets a failure's file and line from its stack trace, skipping the frames in the code under test. */
export function locateFailure(paths: Paths, test: TestCase, text: string, hint?: PackageHint): void {
  if (test.line !== undefined) return;
  const place = paths
    .mentioned(text, hint)
    .findLast(({ file, line }) => (test.file ? file === test.file : looksLikeTestFile(file)) && line);
  Object.assign(test, place);
}

/** A Go test that fails through a subtest names no file, so this gives it the subtest's file. */
export function locateGoParents(tests: readonly TestCase[]): void {
  const failures = tests.filter((test) => test.status === 'failed');
  const keyOf = (test: TestCase) => `${test.group} ${test.name.split('/', 1).join()}`;
  const placed = failures.filter((test) => test.file?.endsWith('.go'));
  const files = new Map(placed.map((test) => [keyOf(test), test.file]));
  for (const test of failures) if (files.has(keyOf(test))) test.file ??= files.get(keyOf(test));
}

/** Reads `2 failed, 1 skipped, 3 passed`, given what each word counts as. */
export function countWords(text: string, meanings: Record<Status, readonly string[]>): Totals {
  const totals = noTotals();
  for (const [, count, word = ''] of text.matchAll(/\b(\d{1,9}) ([a-z]+)/g)) {
    for (const status of ['passed', 'failed', 'skipped'] as const) {
      if (meanings[status].includes(word)) totals[status] += Number(count);
    }
  }
  return totals;
}
