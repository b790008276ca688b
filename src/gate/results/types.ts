// The test results and linter errors that the gate reads from a check, whichever tool printed them.
import type { PathList } from '../../model/ports/git.ts';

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
