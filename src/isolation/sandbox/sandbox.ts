// Runs untrusted processes in the operating system's sandbox. Each process gets a policy and a gateway of its own, so
// tickets that run side by side share nothing.
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import type {
  Environment,
  GitAccess,
  PreparedProcess,
  ProcessResult,
  ProcessRunner,
  UntrustedSpec,
} from '../../model/ports/processes.ts';
import { noOpenings, type Access, type Openings, type SandboxSetting } from '../../model/sandbox.ts';
import { diskFailure } from '../../support/files.ts';
import { memoize } from '../../support/memoize.ts';
import { withoutSandbox, type Backend, type TryBackend } from './backend.ts';
import { findDenials } from './denials.ts';
import { openBubblewrap } from './linux/open.ts';
import { openSeatbelt } from './macos/open.ts';
import { createGateway } from './network/gateway.ts';
import { checkOpenedPaths, findExposure, listOpenings } from './openings.ts';
import { createPackages, variablesForService, type ReadBase } from './packages.ts';
import { traceLinks } from './mounts.ts';
import { expandPath, findPlaces, type ProjectFolders } from './places.ts';
import { buildPolicy } from './policy.ts';

export interface SandboxOptions extends ProjectFolders {
  setting: Exclude<SandboxSetting, false>;
  /** Returns the setting to use now in place of `setting`, or says why it may not be used. */
  readSetting?: () => Promise<Result<SandboxSetting>>;
  readBase?: ReadBase;
  /** Without this, git does not work in the sandbox, which hides the repository's git folder. */
  git?: (spec: UntrustedSpec) => Promise<Result<GitAccess>>;
}

export interface Sandbox {
  /** Fails, with the cause and the fix, if no process could be started in the sandbox. */
  check(): Promise<Result<{ summary: string }>>;
  isConfined(): Promise<boolean>;
  /** Lets a service, which runs outside the sandbox, find what `setup` has installed inside it. */
  variablesForService(prepared: PreparedProcess): Promise<Environment>;
  /** Never runs the process outside the sandbox. If that cannot start, the result is `not-started`. */
  run(spec: UntrustedSpec, prepared: PreparedProcess): Promise<ProcessResult>;
}

/** A backend that has started once is not tried again by this process. The key is the `PATH` it was found on. */
const backends = memoize<Backend>();

export function createSandbox(runner: ProcessRunner, userEnv: Environment, options: SandboxOptions): Sandbox {
  const places = findPlaces(userEnv, options);
  const packages = createPackages(userEnv, places, options.readBase);

  const tryBackend: TryBackend = (backend, trial) => {
    const { command = ['/bin/sh', '-c', ':'], worktree = '/usr', ports = [] } = trial ?? {};
    const launch = { command, env: {} };
    const spec = { cwd: worktree, worktree, isReadOnly: !trial };
    const openings = [{ ...noOpenings, ports }];
    const policy = buildPolicy({ spec, launch, userEnv, places, needs: [], openings });
    const scope = { processTag: 'sandbox-trial', signal: new AbortController().signal };
    const prepared = { ...launch, cwd: '/', scope, timeoutMs: 60_000 };
    return backend.run(prepared, policy, createGateway(policy.network, userEnv));
  };
  const readSetting = async () => (await options.readSetting?.().catch(diskFailure)) ?? options.setting;
  async function open(): Promise<Result<{ backend: Backend; forAll: Openings; forAgents: Openings[] }>> {
    const setting = await readSetting();
    if (failed(setting)) return setting;
    const forAll = typeof setting === 'boolean' ? noOpenings : setting;
    const forAgents = [forAll, (typeof setting !== 'boolean' && setting.agent) || noOpenings];
    places.writable = forAgents.flatMap(({ write }) =>
      write.map((each) => traceLinks(expandPath(each, places)).realPath),
    );
    const backend =
      checkOpenedPaths(forAgents, places) ??
      (await backends(`${userEnv.PATH ?? ''} ${userEnv.TFLO_SEARCH_PATH ?? ''}`, () =>
        openBackend(runner, tryBackend),
      ));
    return failed(backend) ? backend : { backend, forAll, forAgents };
  }

  async function run(spec: UntrustedSpec, prepared: PreparedProcess): Promise<ProcessResult> {
    const [opened, launch] = await Promise.all([open(), runner.plan(prepared)]);
    if (failed(opened)) return notStarted(opened);
    const { backend, forAll, forAgents } = opened;
    if ('problem' in launch) return runner.refuse(prepared, launch.problem);
    const openings = spec.kind === 'agent' ? forAgents : [forAll];
    const forPackages = await packages(spec, launch.env, openings).catch(diskFailure);
    if (failed(forPackages)) return notStarted(forPackages);
    const forGit = (await options.git?.(spec)) ?? {};
    if (failed(forGit)) return notStarted(forGit);
    const needs: Access[] = [forPackages, forGit, spec.access ?? {}];
    const { variables, refusedVariables } = forPackages;
    const policy = buildPolicy({ spec, launch, userEnv, places, needs, openings, variables });
    const gateway = createGateway(policy.network, userEnv);
    let gitFailure: Result;
    const result = await backend.run(prepared, policy, gateway).finally(async () => {
      gateway.close();
      gitFailure = await forGit.finish?.();
    });
    if (gitFailure) return notStarted(gitFailure);
    const denials = await findDenials({
      ...{ output: result.output, worktree: spec.worktree, policy, places, userEnv },
      refused: gateway.refused(),
      listeningPorts: () => backend.listeningPorts(),
    });
    if (result.exitCode !== 0)
      for (const target of refusedVariables.filter((name) => !denials.some((each) => each.target === name)))
        denials.push({ setting: 'env', target, isCredential: true });
    return denials.length > 0 ? { ...result, denials } : result;

    async function notStarted({ cause, fix }: Failure) {
      return { ...(await runner.refuse(prepared, `${cause} ${fix}`)), isSandboxAtFault: true };
    }
  }

  return {
    run,
    variablesForService: ({ cwd, env }) => variablesForService(cwd, env, places),
    async isConfined() {
      const setting = await readSetting();
      return !failed(setting) && !listOpenings(setting).some((each) => findExposure(each, places, userEnv));
    },
    async check() {
      const opened = await open();
      return failed(opened) ? opened : { summary: `Agents and checks run in ${opened.backend.name}.` };
    },
  };
}

/** The function that opens each operating system's backend. */
export const systems: Partial<Record<NodeJS.Platform, typeof openBackend>> = {
  linux: openBubblewrap,
  darwin: openSeatbelt,
};

function openBackend(runner: ProcessRunner, tryBackend: TryBackend): Promise<Result<Backend>> {
  const open = systems[process.platform];
  if (open) return open(runner, tryBackend);
  const fix = `On Windows, run tflo in WSL 2, which \`wsl --install\` sets up. ${withoutSandbox}`;
  return Promise.resolve(failure('settings', 'tflo has no sandbox for this operating system.', fix));
}
