// Connects src/isolation, which decides how a process is started, to the runner that starts it.
import { isolateProcesses } from '../../isolation/processes.ts';
import type { Environment, Processes, ProcessRunner } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';
import { once } from '../../support/once.ts';
import { digest } from '../../support/text.ts';

/** The runner is loaded on first use, because many commands start no process. */
export function createProcesses(options: { env: Environment; recordsDir: string }): Processes {
  const load = once(async () =>
    (await import('../../integrations/process/runner.ts')).createProcessRunner(options),
  );
  const runner: ProcessRunner = {
    run: async (prepared) => (await load()).run(prepared),
    sweep: async (processTag) => (await load()).sweep(processTag),
    locate: async (program, cwd) => (await load()).locate(program, cwd),
  };
  return isolateProcesses(runner, options.env);
}

export function lazyProcesses({ host, layout }: Project): Processes {
  return createProcesses({ env: host.env, recordsDir: layout.processes });
}

/** A claim's marker travels with its journal. Two clones on one machine must not stop each other's processes. */
export function markerHere({ settings, layout }: Project, marker: string): string {
  return settings.shared ? `${marker}/${digest(layout.identity).slice(0, 8)}` : marker;
}

/** For stopping what a claim has left running in this clone. */
export function sweeperFor(project: Project, processes: Processes): Pick<Processes, 'sweep'> {
  return { sweep: (marker) => processes.sweep(markerHere(project, marker)) };
}
