import { createMeter } from '../../effects/budget/meter.ts';
import { createTokenFinder } from '../../integrations/tokens.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { Project } from '../../model/project.ts';
import type { Adapters, Services } from '../../model/services.ts';
import { agentOf } from '../../model/settings.ts';
import { entriesOfRun } from '../../runtime/journals.ts';
import { once } from '../../support/memoize.ts';
import { agentFor } from './agents.ts';
import { baseFilesOf } from './base-files.ts';
import { denialJudgeFor, recordingPasses } from './denials.ts';
import { gitFor, refuseTrackedJournals } from './git.ts';
import { readInstructions } from './instructions.ts';
import { processesFor } from './processes.ts';
import { forgeFor, configuredSource, trackerFor } from './providers.ts';
import { scannedMemoryBank, scannedTracker } from './scanned.ts';
import { createStore } from './store.ts';

/** Implements the interfaces in model/ports for one command. Each is loaded and created on first use. */
export function createAdapters(project: Project): Adapters {
  const realProcesses = processesFor(
    project,
    baseFilesOf(() => git(), project.settings.base),
  );
  const processes = recordingPasses(project, project.host.wrapProcesses?.(realProcesses) ?? realProcesses);
  const findToken = createTokenFinder(project, processes);
  const git: Adapters['git'] = once(() => gitFor(project, processes, findToken));
  const agent = (role: string | undefined) => agentFor(project, agentOf(project.settings, role), processes);
  const instructions = (role: string) => readInstructions(project, role);
  const trackers = new Map<string, Promise<Result<Tracker>>>();

  function tracker(source = configuredSource(project)): Promise<Result<Tracker>> {
    const opening =
      trackers.get(source) ??
      trackerFor(project, source, { git, findToken }).then((opened) =>
        failed(opened) ? opened : scannedTracker(opened),
      );
    trackers.set(source, opening);
    return opening;
  }

  const memoryBank = once(async () => {
    const bank = project.settings.memory.hindsight;
    if (bank === undefined) return undefined;
    const { createHindsight } = await import('../../integrations/hindsight.ts');
    return scannedMemoryBank(createHindsight({ processes, bank, cwd: project.folder }));
  });

  const services = once(async (): Promise<Result<Services>> => {
    const opened = await git();
    if (failed(opened)) return opened;
    const { repository, worktrees } = opened;
    const forge = once(() => forgeFor(project, repository.remote, findToken));
    return (
      (await refuseTrackedJournals(project, opened)) ?? {
        settings: project.settings,
        packageRoot: project.host.packageRoot,
        repository,
        worktrees,
        processes,
        denials: denialJudgeFor(project, repository, processes),
        layout: project.layout,
        meter: createMeter(project.settings.budget),
        entriesOfRun: (work) => entriesOfRun(project, work),
        memoryBank,
        tracker,
        forge,
        post: async (message) => (await import('../../runtime/channels.ts')).postMessage(project, message),
        async keepAwake(scope) {
          const { keepAwake } = await import('../../integrations/process/keep-awake.ts');
          return keepAwake(processes, project.folder, scope);
        },
        agent,
        instructions,
      }
    );
  });

  return {
    processes,
    git,
    agent,
    instructions,
    tracker,
    services,
    boardSource: () => configuredSource(project),
    store: once(() => createStore(project)),
    webhook: async (variable, address) =>
      (await import('../../integrations/webhooks/webhook.ts')).openWebhook(variable, address),
  };
}
