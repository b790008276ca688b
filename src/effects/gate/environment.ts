import type { GateEnvironment } from '../../gate/checks/types.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Services } from '../../model/services.ts';

export interface GateEnvironmentOptions extends Pick<GateEnvironment, 'logFile' | 'onActivity'> {
  /** Holds the gate's worktree. The caller releases it. */
  holder: string;
  scope: Scope;
}

export function gateEnvironmentFor(
  { settings, repository, processes, worktrees, layout }: Services,
  { holder, scope, logFile, onActivity }: GateEnvironmentOptions,
): GateEnvironment {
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
