// The test results and linter errors that the gate reads from a check, whichever tool printed them, and the
// helpers that name and count test cases.
import { clip } from '../../support/text.ts';
import type { Paths } from './paths.ts';

export interface TestCase {
  /** The name includes the suites, outermost first. It is the same in every run and every worktree. */
  name: string;
  /** The test's file if that is known, else its package or class, else empty. Names may repeat within a group. */
  group: string;
  /** Relative to the repository's root, with forward slashes. */
  file?: string;
  line?: number;
  /** A to-do or an expected failure is `skipped`. */
  status: Status;
  /** The failure's message, cut to a bounded length. */
  message?: string;
  /** This entry is a file or package that did not load or compile, so its tests never ran. */
  isLoadFailure?: boolean;
}

/** Counts of tests. A file that failed to load is not counted. */
export type Totals = Record<Status, number>;

export interface TestResults {
  /** Where the results came from. `exit-code` means that none could be read. */
  source: 'junit' | 'report' | 'tap' | 'totals' | 'exit-code';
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

export const statuses = ['passed', 'failed', 'skipped'] as const;
export type Status = (typeof statuses)[number];

export const maxMessageLength = 2000;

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
export const copyString = (text: string) => Buffer.from(text).toString();

/** Removes the worktree's path from a test's name or message, and limits its length. */
export const cleanText = (paths: Paths, text: string, maxLength = 1000) =>
  copyString(clip(paths.relative(text).trim(), maxLength));

/** Makes the entry for a test file or package that did not load or compile. */
export function loadFailure(name: string, file: string | undefined): TestCase {
  const label = file ?? name;
  return { name: label, group: label, ...(file && { file }), status: 'failed', isLoadFailure: true };
}

/** Reads `2 failed, 1 skipped, 3 passed`, given what each word counts as. */
export function countWords(text: string, meanings: Record<Status, readonly string[]>): Totals {
  const totals = noTotals();
  for (const [, count, word = ''] of text.matchAll(/\b(\d{1,9}) ([a-z]+)/g))
    for (const status of statuses) if (meanings[status].includes(word)) totals[status] += Number(count);
  return totals;
}
