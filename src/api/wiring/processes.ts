// Connects src/isolation, which decides how a process is started, to the runner that starts it.
import { createProcessRunner } from '../../integrations/process/runner.ts';
import { isolateProcesses } from '../../isolation/processes.ts';
import type { SandboxOptions } from '../../isolation/sandbox/sandbox.ts';
import type { Environment, Processes } from '../../model/ports/processes.ts';
import { isSandboxOn, type Project } from '../../model/project.ts';
import { gitInSandbox, gitOptionsFor } from './git.ts';

export function createProcesses(options: {
  env: Environment;
  recordsDir: string;
  sandbox?: SandboxOptions;
}): Processes {
  return isolateProcesses(createProcessRunner(options), options.env, options.sandbox);
}

export function processesFor(project: Project, readBase: SandboxOptions['readBase']): Processes {
  const { host, layout, settings, folder, root } = project;
  const setting = isSandboxOn(project) && settings.sandbox;
  const readSetting = async () => (await import('../../runtime/openings.ts')).acceptedSandboxSetting(project);
  const commonDir = layout.dataFolder?.commonDir;
  const git = commonDir === undefined ? undefined : gitInSandbox(() => gitOptionsFor(project, processes));
  const sandbox =
    setting === false ? undefined : { setting, readSetting, folder, root, commonDir, readBase, git };
  const processes: Processes = createProcesses({ env: host.env, recordsDir: layout.processes, sandbox });
  return processes;
}
