// Connects src/isolation, which decides how a process is started, to the runner that starts it.
import { createProcessRunner } from '../../integrations/process/runner.ts';
import { isolateProcesses } from '../../isolation/processes.ts';
import type { Environment, Processes } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';

export function createProcesses(options: { env: Environment; recordsDir: string }): Processes {
  return isolateProcesses(createProcessRunner(options), options.env);
}

export function processesFor({ host, layout }: Project): Processes {
  return createProcesses({ env: host.env, recordsDir: layout.processes });
}
