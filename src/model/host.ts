import type { Environment, Processes } from './ports/processes.ts';
import type { Progress } from './progress.ts';

/** What a face, the CLI or the editor, gives to the use cases. */
export interface Host {
  /** The editor adds its stored tokens and machine settings, under the variables' usual names. */
  env: Environment;
  /** A last source for GitHub's token, such as the editor's sign-in. */
  signInToGitHub?: () => Promise<string | undefined>;
  /** Where tflo is installed. */
  packageRoot: string;
  /** What the last run of this command, by this very build, left for the next. Only commands that look have one. */
  memo?: { text: string | undefined };
  /** Lets a test run its scripted agent and checks inside its own process. */
  wrapProcesses?: (real: Processes) => Processes;
  onProgress: (progress: Progress) => void;
  /** Pauses the running ticket. */
  signal: AbortSignal;
}

export function notify({ onProgress }: Host, text: string): void {
  onProgress({ kind: 'notice', text });
}
