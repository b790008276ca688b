import type { Processes } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';
import { once } from '../../support/once.ts';
import { digest } from '../../support/text.ts';

/** Loads the real thing on first use, so that commands that start nothing do not pay for it. */
export function lazyProcesses({ host, layout }: Project): Processes {
  const load = once(async () => {
    const { createProcesses } = await import('../../integrations/process/processes.ts');
    return createProcesses({ env: host.env, recordsDir: layout.processes });
  });
  return {
    run: async (spec) => (await load()).run(spec),
    sweep: async (marker) => (await load()).sweep(marker),
    locate: async (program, cwd) => (await load()).locate(program, cwd),
  };
}

/** A claim's marker travels with its journal. Two clones on one machine must not stop each other's processes. */
export function markerHere({ settings, layout }: Project, marker: string): string {
  return settings.shared ? `${marker}/${digest(layout.identity).slice(0, 8)}` : marker;
}

/** For stopping what a claim has left running in this clone. */
export function sweeperFor(project: Project, processes: Processes): Pick<Processes, 'sweep'> {
  return { sweep: (marker) => processes.sweep(markerHere(project, marker)) };
}
