// The port that decides which of the sandbox's denials are worth stopping for.
import type { Denial, DeniedRun } from '../denials.ts';
import type { SandboxSetting } from '../sandbox.ts';

export interface DenialJudge {
  /** The setting that a process would get now. An answer can add openings while a command runs. */
  currentSetting(): Promise<SandboxSetting>;
  /** Remembers that a run passed despite these denials. */
  recordPass(run: Pick<DeniedRun, 'kind' | 'name'>, denials: readonly Denial[] | undefined): Promise<void>;
  /**
   * Returns the run with the denials that may explain its failure, and with the withheld variables that it
   * evidently needs. It returns undefined if there are none. `declined` holds values of `denialKey`.
   */
  review(run: DeniedRun, declined?: readonly string[]): Promise<DeniedRun | undefined>;
}
