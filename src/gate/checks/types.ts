// The types that describe running a check, and what came of it.
import type { Result } from '../../model/failure.ts';
import type { DenialJudge } from '../../model/ports/denials.ts';
import type { Processes, ProcessResult, Scope } from '../../model/ports/processes.ts';
import type { Repository } from '../../model/ports/repository.ts';
import type { SetupFailure, Worktree } from '../../model/ports/worktrees.ts';
import type { Settings } from '../../model/settings.ts';
import type { Diagnostic, TestResults } from '../results/cases.ts';

/** What the gate needs from its caller in order to run commands. */
export interface GateEnvironment {
  settings: Settings;
  repository: Repository;
  processes: Processes;
  denials: DenialJudge;
  /** Tags the processes that the gate starts, and can cancel them. */
  scope: Scope;
  /** Checks out a commit in a clean worktree that belongs to the gate. */
  checkOut(commit: string): Promise<Result<{ worktree: Worktree; setupFailure?: SetupFailure }>>;
  /** For the services of the checks in one slot: a worktree with the base branch's files, in which no ticket's code ran. */
  baseWorktree: {
    /** Until it is released, this returns the same worktree with the same files, even after a crash. */
    acquire(slot: number, commit: string): ReturnType<GateEnvironment['checkOut']>;
    release(slot: number): Promise<Result>;
  };
  logFile(name: string): string;
  /** These two folders are shared by every run of the gate in this project. */
  cacheFolder: string;
  lockFolder: string;
  onActivity(text: string): void;
}

/** Which version of the files a check runs on. `treeNames` describes each. */
export type Tree = 'commit' | 'base' | 'base-tests' | 'new-tests' | 'broken' | 'challenge' | 'base-challenge';

/** One run of one command. */
export interface CheckRun extends Pick<ProcessResult, 'ended' | 'exitCode' | 'durationMs' | 'denials'> {
  name: string;
  command: string;
  tree: Tree;
  /** The output, shortened by `relevantOutput`. */
  output: string;
  tests: TestResults;
  diagnostics: Diagnostic[];
  /** The output says that a coverage or size limit was missed. */
  missedThreshold: boolean;
  /** The runner stops at its first failure, so if a test failed, the later ones did not run. */
  isCutShort?: boolean;
  /** Reasons not to trust the run, such as a stale report. Each `what` completes "The check …". */
  faults: { kind: 'report' | 'processes' | 'files'; what: string }[];
  isCached?: boolean;
}

/** The result of one check. If `setup`, `services.up` or `build` failed, it is blocked, and `run` is theirs. */
export interface CheckResult {
  run: CheckRun;
  /** The second try, if the first was a test run that failed. */
  repeat?: CheckRun;
  isBlocked?: boolean;
}
