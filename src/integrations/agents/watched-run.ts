import type { AgentTask } from '../../model/ports/agent.ts';
import type { Processes, ProcessResult, ProcessSpec } from '../../model/ports/processes.ts';
import type { Obstacle } from './obstacles.ts';

export interface RunControl {
  /** Stops the program now, at an obstacle that is not worth waiting for. */
  giveUp(obstacle: Obstacle): void;
  /** Stops the program if it is still running after this long. A later call replaces an earlier one. */
  stopAfter(delayMs: number | undefined): void;
}

/** How long a program has to exit by itself once it has given its result. */
export const exitGraceMs = 10_000;

/** Runs an agent's program, and lets `onLine` stop it. A stop by `stopAfter` counts as an ordinary exit. */
export async function watchedRun(
  processes: Processes,
  { worktree, cwd, scope, timeoutMs, silenceMs, logFile }: AgentTask,
  launch: Pick<ProcessSpec, 'command' | 'env' | 'input' | 'onStart' | 'onErrorLine' | 'isBusy'>,
  onLine: (line: string, control: RunControl) => void,
): Promise<{ exit: ProcessResult; gaveUpAt?: Obstacle }> {
  const stopping = new AbortController();
  let gaveUpAt: Obstacle | undefined;
  let timer: NodeJS.Timeout | undefined;
  const control: RunControl = {
    giveUp(obstacle) {
      if (!stopping.signal.aborted) gaveUpAt = obstacle;
      stopping.abort();
    },
    stopAfter(delayMs) {
      clearTimeout(timer);
      if (delayMs !== undefined) timer = setTimeout(() => stopping.abort(), delayMs);
    },
  };
  const exit = await processes
    .runUntrusted({
      kind: 'agent',
      ...{ ...launch, worktree, cwd, timeoutMs, silenceMs, logFile },
      scope: { marker: scope.marker, signal: AbortSignal.any([scope.signal, stopping.signal]) },
      onLine: (line) => onLine(line, control),
    })
    .finally(() => clearTimeout(timer));
  if (scope.signal.aborted) return { exit };
  return { exit: exit.ended === 'cancelled' ? { ...exit, ended: 'exited' } : exit, gaveUpAt };
}
