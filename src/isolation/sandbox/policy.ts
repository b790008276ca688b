// Decides what one untrusted process may read, write and reach. The backend for the operating system enforces it.
import path from 'node:path';
import type { Environment, PlannedLaunch, UntrustedSpec } from '../../model/ports/processes.ts';
import type { Access, Mount, Openings } from '../../model/sandbox.ts';
import { withVariables } from '../../support/variables.ts';
import { arrangeMounts, covers, isLink, traceLinks } from './mounts.ts';
import type { NetworkRules } from './network/rules.ts';
import { resolvePorts } from './openings.ts';
import { expandPath, type Places } from './places.ts';
import { programFiles } from './programs.ts';
import { findToolchains, installationOf, programsNamedIn, systemFolders } from './toolchains.ts';
import { filterVariables } from './variables.ts';

export interface Policy {
  command: readonly string[];
  cwd: string;
  /** A path that no mount covers does not exist for the process. */
  mounts: Mount[];
  /** The machine's Unix sockets that the process may connect to. */
  sockets: string[];
  network: NetworkRules;
  env: Record<string, string>;
  /** The names of the user's variables that were removed because they hold credentials. */
  withheld: string[];
}

export interface PolicyInput {
  spec: Pick<UntrustedSpec, 'cwd' | 'worktree' | 'isReadOnly'> &
    Partial<Pick<UntrustedSpec, 'kind' | 'command'>>;
  launch: PlannedLaunch;
  userEnv: Environment;
  places: Places;
  /** What package managers, git and the process itself need. */
  needs: readonly Access[];
  openings: readonly Openings[];
  /** Changes to the variables that are left once the credentials are removed. */
  variables?: Environment;
}

export function buildPolicy(input: PolicyInput): Policy {
  const { spec, launch, userEnv, places, needs, openings } = input;
  const allowedVariables = [...needs, ...openings].flatMap(({ env = [] }) => env);
  const openedHosts = openings.flatMap(({ hosts }) => hosts);
  const openedPorts = openings
    .flatMap(({ ports }) => resolvePorts(ports, launch.env))
    .map((port) => `localhost:${port}`);
  const hosts = [...needs.flatMap(({ hosts = [] }) => hosts), ...openedHosts, ...openedPorts];
  const remoteHosts = needs.flatMap((each) => each.remoteHosts ?? []).filter((each) => !hosts.includes(each));
  const { env, withheld } = filterVariables(launch.env, userEnv, allowedVariables);
  return {
    command: launch.command,
    cwd: spec.cwd,
    mounts: arrangeMounts(listMounts(input)),
    sockets: openings.flatMap(({ sockets }) =>
      sockets.map((each) => traceLinks(expandPath(each, places)).realPath),
    ),
    network: {
      hosts: [...hosts, ...remoteHosts],
      openedHosts,
      remoteHosts,
      web: needs.some(({ web }) => web),
    },
    env: withVariables(env, input.variables ?? {}, process.platform),
    withheld,
  };
}

/** For the same path, a later entry overrides an earlier one. */
function listMounts({ spec, launch, userEnv, places, needs, openings }: PolicyInput): Mount[] {
  const all = (kind: 'read' | 'write' | 'hidden' | 'temporary', paths: readonly string[]) =>
    [...new Set(paths)].map((file): Mount => ({ kind, path: file }));
  const opened = (list: 'read' | 'write' | 'sockets') =>
    openings.flatMap((each) => each[list].map((written) => expandPath(written, places)));
  const isCredential = (realPath: string) => places.credentials.some((each) => covers(each, realPath));
  const isFromSettings = spec.kind === 'check' || spec.kind === 'build' || spec.kind === 'setup';
  const toolchains = [
    ...(isFromSettings && typeof spec.command === 'string' ? programsNamedIn(spec.command, places) : []),
    ...findToolchains(launch.env, places),
    ...[process.execPath, launch.command[0] ?? '']
      .filter((program) => !covers(spec.worktree, program))
      .flatMap((program) => installationOf(program, places)),
    ...needs.flatMap(({ programs = [] }) => programs).flatMap((file) => programFiles(file, places)),
  ];
  const shown = [...new Set(toolchains)].filter(
    (file) => !isCredential(traceLinks(file).realPath) && !covers(spec.worktree, file),
  );
  const home = userEnv.HOME && path.isAbsolute(userEnv.HOME) ? userEnv.HOME : places.home;
  return [
    ...all('read', [...systemFolders, ...shown]),
    ...all('hidden', [...places.homes, ...places.checkouts, places.tfloHome, ...places.credentials]),
    ...all('temporary', ['/tmp', '/var/tmp', ...(places.home === '/' ? [] : [home])]),
    ...all(spec.isReadOnly ? 'read' : 'write', [spec.worktree]),
    // tflo runs git in the worktree outside the sandbox, so the process must not point it at another repository.
    // In a folder that had none, an earlier process may have left a link of that name.
    ...all(
      'read',
      [path.join(spec.worktree, '.git')].filter((file) => !isLink(file)),
    ),
    ...needs.flatMap(({ mounts = [] }) => mounts),
    ...all('read', [...opened('read'), ...opened('sockets')]),
    ...all('write', opened('write')),
  ];
}
