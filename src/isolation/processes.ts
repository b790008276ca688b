// Starts tflo's child processes. `runUntrusted` is the only way in which an agent, a check, `build`, `setup`,
// a service, a git hook or a skill's test is started, so a restriction on all of them belongs there.
import { randomBytes } from 'node:crypto';
import { tokenVariables } from '../integrations/providers.ts';
import type {
  Environment,
  PreparedProcess,
  Processes,
  ProcessRunner,
  Supervision,
  TrustedSpec,
  UntrustedKind,
} from '../model/ports/processes.ts';
import { once } from '../support/memoize.ts';
import { withProcessTag } from '../support/process-tags.ts';
import { withoutSecrets } from '../support/secrets.ts';
import { terminalEnvironment } from '../support/terminal-environment.ts';
import { withVariables } from '../support/variables.ts';
import type { SandboxOptions } from './sandbox/sandbox.ts';

const supervision: Record<UntrustedKind, Supervision> = {
  agent: {},
  build: {},
  setup: {},
  'skill-test': {},
  // A child process, such as a bundler's, may exit a moment after the check that started it.
  check: { lingerMs: 3000 },
  service: { leavesRunning: true },
  // As under plain git, a hook may start background work, and may ask for something on the terminal.
  'git-hook': { leavesRunning: true, keepsTerminal: true },
};

/** Without `options`, the sandbox is off. */
export function isolateProcesses(
  runner: ProcessRunner,
  userEnv: Environment,
  options?: SandboxOptions,
): Processes {
  const sandbox =
    options &&
    once(async () => (await import('./sandbox/sandbox.ts')).createSandbox(runner, userEnv, options));
  return {
    isSandboxed: sandbox !== undefined,
    isConfined: async () => sandbox !== undefined && (await sandbox()).isConfined(),
    checkSandbox: async () =>
      sandbox
        ? (await sandbox()).check()
        : { summary: 'It is off. Agents and checks can do all that you can.' },
    runTrusted: (spec) => runner.run(prepare(spec, userEnv)),
    async runUntrusted(spec) {
      const prepared = { ...prepare(spec, userEnv), ...supervision[spec.kind] };
      if (!sandbox) return runner.run(prepared);
      if (spec.kind !== 'service') return (await sandbox()).run(spec, prepared);
      // A service must outlive its command, and often needs Docker.
      const installed = await (await sandbox()).variablesForService(prepared);
      return runner.run({ ...prepared, env: withVariables(prepared.env, installed, process.platform) });
    },
    sweep: (processTag) => runner.sweep(processTag),
    locate: (program, cwd) => runner.locate(program, cwd),
  };
}

/** Removes tflo's tokens from the environment, and adds the tag by which leftover processes are found. */
function prepare(spec: TrustedSpec, userEnv: Environment): PreparedProcess {
  // Each process gets a tag of its own, so that cleaning up after it spares the scope's other processes.
  const processTag = `${spec.scope.processTag}/run-${randomBytes(6).toString('hex')}`;
  const safeEnv = withoutSecrets(terminalEnvironment(userEnv), tokenVariables);
  const env = withVariables(safeEnv, spec.env ?? {}, process.platform);
  return { ...spec, env: withProcessTag(env, processTag), scope: { ...spec.scope, processTag } };
}
