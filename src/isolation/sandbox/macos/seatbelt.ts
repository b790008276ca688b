// Runs a process under macOS's Seatbelt, through `sandbox-exec`.
import { lstat, writeFile } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Result } from '../../../model/failure.ts';
import type { PreparedProcess, ProcessResult, ProcessRunner } from '../../../model/ports/processes.ts';
import { diskFailure, ifExists } from '../../../support/files.ts';
import { withoutSandbox, type Backend } from '../backend.ts';
import { arrangeMounts, mountAt, traceLinks } from '../mounts.ts';
import type { Gateway } from '../network/gateway.ts';
import { findEntry } from '../network/rules.ts';
import type { Policy } from '../policy.ts';
import { realMounts } from './mirror.ts';
import { startProxy } from './network.ts';
import { writePrivateFiles } from './private-files.ts';
import { writeProfile } from './profile.ts';
import { withRunFolder } from './run-folders.ts';

export interface Seatbelt {
  program: string;
  runner: ProcessRunner;
  /** Holds a folder for each running process. */
  runFolders: string;
  listPorts: (knownPort?: number) => Promise<number[] | undefined>;
}

/** The first program in the sandbox creates a file that cannot be removed from in there, to show that it has started. */
const startScript = ': >"$1" && shift && exec "$@"';

export function seatbeltBackend(seatbelt: Seatbelt): Backend {
  return {
    name: 'Seatbelt',
    listeningPorts: async () => (await seatbelt.listPorts()) ?? [],
    async run(prepared, policy, gateway) {
      const work = (folder: string) => run(seatbelt, folder, prepared, policy, gateway);
      const result = await withRunFolder(seatbelt.runFolders, work).catch(diskFailure);
      return failed(result) ? seatbelt.runner.refuse(prepared, `${result.cause} ${result.fix}`) : result;
    },
  };
}

async function run(
  { program, runner, listPorts }: Seatbelt,
  folder: string,
  prepared: PreparedProcess,
  policy: Policy,
  gateway: Gateway,
): Promise<Result<ProcessResult>> {
  const own = path.join(folder, 'own');
  const [profileFile, started] = [path.join(folder, 'profile.sb'), path.join(folder, 'started')];
  const { mirror, command, env } = writePrivateFiles(own, policy);
  const mounts = arrangeMounts([
    ...realMounts(policy.mounts),
    { kind: 'hidden', path: path.dirname(folder) },
    { kind: 'write', path: own },
  ]);
  const cwd = traceLinks(policy.cwd).realPath;
  const worktree = mountAt(mounts, cwd);
  const opened = policy.network.hosts.filter((entry) => !policy.network.remoteHosts?.includes(entry));
  const proxy = await startProxy(gateway);
  try {
    const ports = await listPorts(proxy.port);
    if (!ports) {
      const cause =
        "The sandbox cannot close this machine's ports, because neither netstat nor nettop lists them.";
      return failure('settings', cause, withoutSandbox);
    }
    const { text, parameters } = writeProfile({
      mounts: [...mounts, { kind: 'write', path: started }],
      cwd,
      ownFolders: [own, ...(worktree?.kind === 'write' ? [worktree.path] : [])],
      sockets: policy.sockets,
      closedPorts: ports.filter((port) => port !== proxy.port && !findEntry(opened, 'localhost', port)),
    });
    await writeFile(profileFile, text);
    const result = await runner.run({
      ...prepared,
      command: [
        ...[program, '-f', profileFile, ...parameters.flatMap((parameter) => ['-D', parameter])],
        ...['/bin/sh', '-c', startScript, 'sandbox', started, ...command],
      ],
      cwd: policy.cwd,
      env: { ...env, ...proxy.env },
      // The new session that the runner gives the process keeps it away from the user's terminal.
      ...{ keepsTerminal: false, leavesRunning: false },
    });
    // A denial is named by the path that the user knows.
    if (result.ended !== 'exited' || (await ifExists(lstat(started))))
      return { ...result, output: result.output.replaceAll(mirror, '') };
    const output = `The sandbox could not start: ${result.output.trim()}`;
    return { ended: 'not-started', stdout: '', durationMs: 0, isSandboxAtFault: true, output };
  } finally {
    proxy.close();
  }
}
