import type { Environment, Processes } from './ports/processes.ts';
import type { Progress } from './progress.ts';

/** What the CLI or the editor provides to the use cases. */
export interface Host {
  /** The editor adds its stored tokens and machine settings, under the variables' usual names. */
  env: Environment;
  /** The last source of a provider's token: the editor's secret storage or its sign-in. */
  findEditorToken?: (providerKind: string) => Promise<string | undefined>;
  /** Where tflo is installed. */
  packageRoot: string;
  /** Lets a test run its scripted agent and checks inside its own process. */
  wrapProcesses?: (real: Processes) => Processes;
  /** Asks a question before any work starts. It is absent if there is nobody to ask. */
  confirm?: (question: string, details: string[]) => Promise<boolean>;
  onProgress: (progress: Progress) => void;
  /** Aborting this signal pauses the running ticket. */
  signal: AbortSignal;
}

/** Shows the user a notice that belongs to no journal entry. */
export function notify({ onProgress }: Host, text: string): void {
  onProgress({ kind: 'notice', text });
}
