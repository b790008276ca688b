// Connects src/isolation, which decides how a process is started, to the runner that starts it.
// Loading the providers registers the variables that hold their tokens, which no child may get.
import '../../integrations/providers.ts';
import { isolateProcesses } from '../../isolation/processes.ts';
import type { Environment, Processes, ProcessRunner } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';
import { once } from '../../support/memoize.ts';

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
