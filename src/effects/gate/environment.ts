import path from 'node:path';
import type { GateEnvironment } from '../../gate/checks/types.ts';
import type { RuleInput } from '../../gate/rule.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Services } from '../../model/services.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import { digest } from '../../support/text.ts';
import { attachmentsFolder } from '../steps/attachments.ts';

interface GateEnvironmentOptions extends Pick<GateEnvironment, 'logFile' | 'onActivity'> {
  /** The id under which the gate's worktree is held. The caller must release it. */
  holder: string;
  scope: Scope;
}

/** Gives the gate what it needs to check out a commit and run the checks on it. */
export function gateEnvironmentFor(
  { settings, repository, processes, denials, worktrees, layout }: Services,
  { holder, scope, logFile, onActivity }: GateEnvironmentOptions,
): GateEnvironment {
  const onSetup = (command: string) => void onActivity(`Running setup: ${command}`);
  const checkOut = (commit: string) =>
    worktrees.acquire({ pool: 'gate', holder, commit, scope, logFile: logFile('setup'), onSetup });
  const folders = { cacheFolder: layout.gateCache, lockFolder: layout.lock('gate') };
  const servicesHolder = (slot: number) => `services ${slot} ${digest(folders.lockFolder)}`;
  const baseWorktree: GateEnvironment['baseWorktree'] = {
    acquire: (slot, commit) =>
      worktrees.acquire({
        pool: 'base',
        holder: servicesHolder(slot),
        commit,
        scope,
        logFile: logFile('services-setup'),
        onSetup,
      }),
    release: (slot) => worktrees.release('base', servicesHolder(slot)),
  };
  return {
    settings,
    repository,
    processes,
    denials,
    scope,
    checkOut,
    baseWorktree,
    logFile,
    onActivity,
    ...folders,
  };
}

/** The pictures go among the attachments, which every kind of agent may open. */
export function screenshotsFor(
  { settings, packageRoot }: Services,
  artifacts: Artifacts,
  gateRun: number,
  morePages: readonly string[] = [],
): RuleInput['screenshots'] {
  const camera = path.join(packageRoot, 'dist', 'camera.cjs');
  const folder = `${attachmentsFolder}/screenshots-${gateRun}`;
  return settings.preview && { camera, morePages, proofFolder: artifacts.pathOf('.'), folder };
}
