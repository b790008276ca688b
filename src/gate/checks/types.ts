import type { Result } from '../../model/failure.ts';
import type { Repository } from '../../model/ports/git.ts';
import type { SetupFailure, Worktree } from '../../model/ports/worktrees.ts';
import type { Processes, ProcessResult, Scope } from '../../model/ports/processes.ts';
import type { Settings } from '../../model/settings.ts';
import type { Diagnostic, TestResults } from '../results/types.ts';

/** What the gate needs in order to run things. */
export interface GateEnvironment {
  settings: Settings;
  repository: Repository;
  processes: Processes;
  scope: Scope;
  /** A commit, clean, in a worktree of the gate's own. */
  checkOut(commit: string): Promise<Result<{ worktree: Worktree; setupFailure?: SetupFailure }>>;
  logFile(name: string): string;
  /** Shared by every run of the gate in this project. */
  cacheFolder: string;
  lockFolder: string;
  onActivity(text: string): void;
}

export type Tree = 'commit' | 'base' | 'base-tests' | 'new-tests' | 'broken';

/** One run of one command. */
export interface Run extends Pick<ProcessResult, 'ended' | 'exitCode' | 'durationMs'> {
  name: string;
  command: string;
  tree: Tree;
  /** The part that matters. */
  output: string;
  tests: TestResults;
  diagnostics: Diagnostic[];
  missedThreshold: boolean;
  /** If anything failed, the tests after it did not run. */
  isCutShort?: boolean;
  /** What makes the run worthless whatever it says, such as a stale report. Each completes "The check …". */
  faults: { kind: 'report' | 'processes' | 'files'; what: string }[];
  isCached?: boolean;
}

/** A check on one tree. If `setup`, `services.up` or `build` failed, that is the run, and `isBlocked` is set. */
export interface CheckResult {
  run: Run;
  /** A failed test run is repeated once. */
  repeat?: Run;
  isBlocked?: boolean;
}
