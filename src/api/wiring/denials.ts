// Creates the `DenialJudge`. Its code loads only once there is something to judge.
import type { DenialJudge } from '../../model/ports/denials.ts';
import type { Processes } from '../../model/ports/processes.ts';
import type { Repository } from '../../model/ports/repository.ts';
import { isSandboxOn, type Project } from '../../model/project.ts';

const loadJudge = () => import('../../runtime/denial-judge.ts');

function harmlessRecorder(project: Project): DenialJudge['recordAsHarmless'] {
  return async (run, denials = []) => {
    if (denials.length > 0) await (await loadJudge()).harmlessFor(project, run).add(denials);
  };
}

export function denialJudgeFor(project: Project, repository: Repository, processes: Processes): DenialJudge {
  return {
    currentSetting: async () =>
      isSandboxOn(project) && (await import('../../runtime/openings.ts')).currentSandboxSetting(project),
    recordAsHarmless: harmlessRecorder(project),
    explain: async (run, declined) =>
      processes.isSandboxed
        ? (await loadJudge()).explainDenials({ project, repository }, run, declined)
        : undefined,
  };
}

/** `setup` and hooks are run deep inside the git integration, and their exit code alone says whether they passed. */
export function recordingPasses(project: Project, processes: Processes): Processes {
  return {
    ...processes,
    async runUntrusted(spec) {
      const result = await processes.runUntrusted(spec);
      if (result.exitCode === 0 && (spec.kind === 'setup' || spec.kind === 'git-hook'))
        await harmlessRecorder(project)({ kind: spec.kind }, result.denials);
      return result;
    },
  };
}
