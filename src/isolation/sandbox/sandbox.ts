// Runs untrusted processes in the operating system's sandbox. Each process gets a policy and a gateway of its own, so
// tickets that run side by side share nothing but the project's package caches.
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type {
  Environment,
  PreparedProcess,
  ProcessResult,
  ProcessRunner,
  UntrustedSpec,
} from '../../model/ports/processes.ts';
import { noOpenings, type Access, type Openings, type SandboxSetting } from '../../model/sandbox.ts';
import { diskFailure } from '../../support/files.ts';
import { memoize, once } from '../../support/memoize.ts';
import { withoutSandbox, type Backend, type TryBackend } from './backend.ts';
import { denialsInOutput, networkDenials, uniqueDenials } from './denials.ts';
import { openBubblewrap } from './linux/open.ts';
import { createGateway } from './network/gateway.ts';
import { checkOpenedPaths } from './openings.ts';
import { packageAccess } from './packages.ts';
import { findPlaces, type ProjectFolders } from './places.ts';
import { buildPolicy } from './policy.ts';

export interface SandboxOptions extends ProjectFolders {
  setting: Exclude<SandboxSetting, false>;
}

export interface Sandbox {
  /** Fails, with the cause and the fix, if no process could be started in the sandbox. */
  check(): Promise<Result<{ summary: string }>>;
  /** Never runs the process outside the sandbox. If that cannot start, the result is `not-started`. */
  run(spec: UntrustedSpec, prepared: PreparedProcess): Promise<ProcessResult>;
}

/** A backend that has started once is not tried again by this process. The key is the `PATH` it was found on. */
const backends = memoize<Backend>();

export function createSandbox(runner: ProcessRunner, userEnv: Environment, options: SandboxOptions): Sandbox {
  const places = findPlaces(userEnv, options);
  const forAll = options.setting === true ? noOpenings : options.setting;
  const forAgents: Openings[] = [forAll, (options.setting !== true && options.setting.agent) || noOpenings];
  const packages = once(() => packageAccess(places));

  const tryBackend: TryBackend = (backend) => {
    const launch = { command: ['/bin/sh', '-c', ':'], env: {} };
    const spec = { cwd: '/usr', worktree: '/usr', isReadOnly: true };
    const policy = buildPolicy({ spec, launch, userEnv, places, needs: [], openings: [] });
    const scope = { processTag: 'sandbox-trial', signal: new AbortController().signal };
    const prepared = { ...launch, cwd: '/', scope, timeoutMs: 60_000 };
    return backend.run(prepared, policy, createGateway(policy.network, userEnv));
  };
  const open = async () =>
    checkOpenedPaths(forAgents, places) ??
    backends(`${userEnv.PATH ?? ''} ${userEnv.TFLO_SEARCH_PATH ?? ''}`, () =>
      openBackend(runner, tryBackend),
    );

  async function run(spec: UntrustedSpec, prepared: PreparedProcess): Promise<ProcessResult> {
    const [backend, launch, forPackages] = await Promise.all([
      open(),
      runner.plan(prepared),
      packages().catch(diskFailure),
    ]);
    if (failed(backend)) return notStarted(backend);
    if (failed(forPackages)) return notStarted(forPackages);
    if ('problem' in launch) return runner.refuse(prepared, launch.problem);
    const needs: Access[] = [forPackages, spec.access ?? {}];
    const openings = spec.kind === 'agent' ? forAgents : [forAll];
    const policy = buildPolicy({ spec, launch, userEnv, places, needs, openings });
    const gateway = createGateway(policy.network, userEnv);
    const result = await backend.run(prepared, policy, gateway).finally(() => gateway.close());
    // An agent's program exits with 0 even if its step has failed.
    const mayHaveFailed = result.exitCode !== 0 || spec.kind === 'agent';
    const { output } = result;
    const inOutput = mayHaveFailed
      ? denialsInOutput({
          output,
          worktree: spec.worktree,
          policy,
          places,
          listeningPorts: await backend.listeningPorts(),
        })
      : [];
    const denials = uniqueDenials([...networkDenials(gateway.refused()), ...inOutput]);
    return denials.length > 0 ? { ...result, denials } : result;

    function notStarted({ cause, fix }: Failure) {
      return runner.refuse(prepared, `${cause} ${fix}`);
    }
  }

  return {
    run,
    async check() {
      const backend = await open();
      return failed(backend) ? backend : { summary: `Agents and checks run in ${backend.name}.` };
    },
  };
}

function openBackend(runner: ProcessRunner, tryBackend: TryBackend): Promise<Result<Backend>> {
  if (process.platform === 'linux') return openBubblewrap(runner, tryBackend);
  const fix = `On Windows, run tflo in WSL 2, which \`wsl --install\` sets up. ${withoutSandbox}`;
  return Promise.resolve(failure('settings', 'tflo has no sandbox for this operating system.', fix));
}
