// The interface that decides which of the sandbox's denials are worth stopping for.
import type { Denial, DeniedRun } from '../denials.ts';
import type { Failure } from '../failure.ts';
import type { SandboxSetting } from '../sandbox.ts';

export interface DenialJudge {
  /** The current `sandbox` setting. The user may allow more, by answering a question, while tflo is running. */
  currentSetting(): Promise<SandboxSetting>;
  /** Remembers that a process succeeded despite these denials. */
  recordAsHarmless(
    run: Pick<DeniedRun, 'kind' | 'name'>,
    denials: readonly Denial[] | undefined,
  ): Promise<void>;
  /**
   * If the sandbox may be why this run failed, returns a failure that names the denials and the settings that allow
   * them. It also lists the withheld variables that the project's files or commands mention. `declined` holds the
   * denials that the user has chosen not to allow, each as `denialKey` gives it.
   */
  explain(run: DeniedRun, declined?: readonly string[]): Promise<Failure | undefined>;
}
