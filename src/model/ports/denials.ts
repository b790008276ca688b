// The port that decides which of the sandbox's denials are worth stopping for.
import type { Denial, DeniedRun } from '../denials.ts';
import type { Failure } from '../failure.ts';
import type { SandboxSetting } from '../sandbox.ts';

export interface DenialJudge {
  /** The setting that a process would get now. An answer can add openings while a command runs. */
  currentSetting(): Promise<SandboxSetting>;
  /** Remembers that a run passed despite these denials. */
  recordPass(run: Pick<DeniedRun, 'kind' | 'name'>, denials: readonly Denial[] | undefined): Promise<void>;
  /**
   * If the sandbox may be why this run failed, returns a failure that names the denials and the settings that allow
   * them. Those include the withheld variables that the run evidently needs. `declined` holds values of `denialKey`.
   */
  explain(run: DeniedRun, declined?: readonly string[]): Promise<Failure | undefined>;
}
