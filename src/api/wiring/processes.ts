// Connects src/isolation, which decides how a process is started, to the runner that starts it.
import { isolateProcesses } from '../../isolation/processes.ts';
import type { SandboxOptions } from '../../isolation/sandbox/sandbox.ts';
import type { Environment, Processes, ProcessRunner } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';
import { once } from '../../support/memoize.ts';

export function createProcesses(options: {
  env: Environment;
  recordsDir: string;
  sandbox?: SandboxOptions;
}): Processes {
  // A command such as `status` usually starts no process, so the runner is loaded on first use.
  const load = once(async () =>
    (await import('../../integrations/process/runner.ts')).createProcessRunner(options),
  );
  const runner: ProcessRunner = {
    run: async (prepared) => (await load()).run(prepared),
    plan: async (prepared) => (await load()).plan(prepared),
    refuse: async (prepared, reason) => (await load()).refuse(prepared, reason),
    sweep: async (processTag) => (await load()).sweep(processTag),
    locate: async (program, cwd) => (await load()).locate(program, cwd),
  };
  return isolateProcesses(runner, options.env, options.sandbox);
}

export function processesFor({ host, layout, settings, folder, root }: Project): Processes {
  const setting = host.env.TFLO_SANDBOX === 'off' ? false : settings.sandbox;
  const sandbox =
    setting === false ? undefined : { setting, folder, root, commonDir: layout.dataFolder?.commonDir };
  return createProcesses({ env: host.env, recordsDir: layout.processes, sandbox });
}
