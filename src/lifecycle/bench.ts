import type { Bench } from '../gate/lab/types.ts';
import type { Scope } from '../model/ports/processes.ts';
import type { World } from './world.ts';

export interface BenchOptions extends Pick<Bench, 'logFile' | 'onActivity'> {
  /** Holds the gate's worktree. The caller releases it. */
  holder: string;
  scope: Scope;
}

export function benchFor(
  { settings, repository, processes, worktrees, layout }: World,
  { holder, scope, logFile, onActivity }: BenchOptions,
): Bench {
  const onSetup = (command: string) => void onActivity(`Running setup: ${command}`);
  const checkOut = (commit: string) =>
    worktrees.acquire({ pool: 'gate', holder, commit, scope, logFile: logFile('setup'), onSetup });
  return {
    settings,
    repository,
    processes,
    scope,
    checkOut,
    logFile,
    onActivity,
    cacheFolder: layout.gateCache,
    lockFolder: layout.lock('gate'),
  };
}
