// Runs a process in bubblewrap, with namespaces of its own for files, processes, users and the network. The kernel
// ends everything in it when the command or tflo ends, so nothing is left to clean up after a crash.
import { readFile } from 'node:fs/promises';
import type { PreparedProcess, ProcessResult, ProcessRunner } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import type { Backend } from '../backend.ts';
import { arrangeMounts, covers, mountAt, showsRealFiles, statOf } from '../mounts.ts';
import type { Gateway } from '../network/gateway.ts';
import type { Policy } from '../policy.ts';
import { listenScript, planNetwork } from './network.ts';
import { seccompFilter } from './seccomp.ts';

export interface Bubblewrap {
  program: string;
  runner: ProcessRunner;
  /** Whether this machine lets a sandbox listen on ports below 1024. */
  hasLowPorts: boolean;
}

/**
 * The first program in the sandbox. It hands the listening sockets to tflo over descriptor 3, and runs the command
 * without that descriptor. If it is told to wait, it then gives the command's children that many twentieths of a second
 * to end. It writes to descriptor 4 how many did not, and how many connections were refused on the sandbox's loopback.
 * Two processes remain in any case: itself and bubblewrap's init.
 */
const startScript = `
/usr/bin/env -i NODE_CHANNEL_FD=3 ELECTRON_RUN_AS_NODE=1 LD_LIBRARY_PATH="$LD_LIBRARY_PATH" "$1" -e "$2" "$3" </dev/null && cd "$4" || exit
ticks=$5; shift 5; unset NODE_CHANNEL_FD NODE_CHANNEL_SERIALIZATION_MODE OLDPWD; exec 3>&-
[ "$ticks" = 0 ] && exec "$@" 4>&-
trap : TERM; "$@" 4>&-; status=$?
while set -- /proc/[0-9]*; [ $# -gt 2 ] && [ $((ticks -= 1)) -gt 0 ]; do command -p sleep 0.05; done
while read -r table _ _ _ _ _ _ count _; do [ "$table" = Tcp: ] && refused=$count; done </proc/net/snmp
echo $(($# - 2)) "$refused" >&4; exit $status`;

const tickMs = 50;
const firstInputDescriptor = 5;

export function bubblewrapBackend(bubblewrap: Bubblewrap): Backend {
  return { name: 'bubblewrap', run: (...args) => run(bubblewrap, ...args), listeningPorts };
}

async function run(
  { program, runner, hasLowPorts }: Bubblewrap,
  prepared: PreparedProcess,
  policy: Policy,
  gateway: Gateway,
): Promise<ProcessResult> {
  const network = planNetwork(policy.network, gateway, hasLowPorts);
  const mounts = arrangeMounts([...policy.mounts, ...network.mounts, ...(await hideSockets(policy))]);
  const inputs: Uint8Array[] = [];
  const input = (content: string | Uint8Array) =>
    String(firstInputDescriptor + inputs.push(Buffer.from(content)) - 1);
  const ticks = Math.ceil((prepared.lingerMs ?? 0) / tickMs);
  const command = [
    ...[program, '--unshare-all', '--unshare-user', '--cap-drop', 'ALL', '--die-with-parent'],
    ...['--seccomp', input(seccompFilter())],
    // While it sets the sandbox up, bubblewrap may change the settings of the sandbox's own network.
    ...(hasLowPorts ? ['--bind', '/proc/sys/net/ipv4', '/proc'] : []),
    ...(hasLowPorts ? ['--file', input('0'), '/proc/ip_unprivileged_port_start'] : []),
    ...['--proc', '/proc', '--dev', '/dev'],
    ...mountArguments(mounts, input),
    ...['--chdir', '/', '--', '/bin/sh', '-c', startScript, 'sandbox'],
    ...[process.execPath, listenScript, network.sockets, policy.cwd, String(ticks), ...policy.command],
  ];
  let isReady = false as boolean;
  let report = '';
  try {
    const result = await runner.run({
      ...prepared,
      command,
      // Until the sandbox is closed, nothing may run in the worktree, where a relative library path would lead.
      cwd: '/',
      env: { ...policy.env, TMPDIR: '/tmp', ...network.env },
      // The new session that the runner gives the process keeps it away from the user's terminal.
      ...{ keepsTerminal: false, leavesRunning: false, lingerMs: undefined },
      launcher: {
        inputs,
        onMessage(message, handle) {
          if (typeof message === 'number') network.serve(message, handle);
          else isReady = true;
          return isReady;
        },
        onReport: (text) => (report = (report + text).slice(-30)),
      },
    });
    if (!isReady && result.ended === 'exited')
      return {
        ended: 'not-started',
        stdout: '',
        durationMs: 0,
        isSandboxAtFault: true,
        output: `The sandbox could not start: ${result.output.trim()}`,
      };
    const [leftRunning = 0, refusedCount = 0] = report.split(' ').map(Number);
    const closedPorts = refusedCount > 0 ? network.findClosedPorts(result.output) : [];
    for (const endpoint of closedPorts) gateway.refuse(endpoint);
    if (refusedCount > 0 && closedPorts.length === 0) gateway.refuse({ host: 'localhost' });
    return result.ended === 'exited' && leftRunning > 0 ? { ...result, leftRunning } : result;
  } finally {
    network.close();
  }
}

function mountArguments(mounts: readonly Mount[], input: (content: string | Uint8Array) => string): string[] {
  const readOnlyFolders = ['/'];
  const args = mounts.flatMap((mount, index) => {
    const { path } = mount;
    switch (mount.kind) {
      case 'read':
      case 'write':
        return [mount.kind === 'read' ? '--ro-bind' : '--bind', mount.source ?? path, path];
      case 'link':
        return ['--symlink', mount.target, path];
      case 'temporary':
        return ['--tmpfs', path];
      case 'hidden':
        if (!statOf(path)?.isDirectory()) return ['--ro-bind-data', input(''), path];
        readOnlyFolders.push(path);
        return ['--tmpfs', path];
      case 'file': {
        const parent = mountAt(mounts.slice(0, index), path)?.kind;
        const coversRealFile = parent === 'read' || parent === 'write';
        return [coversRealFile ? '--ro-bind-data' : '--file', input(mount.content), path];
      }
    }
  });
  // This comes last, because the mount points inside these folders had to be created first.
  return [...args, ...readOnlyFolders.flatMap((folder) => ['--remount-ro', folder])];
}

/** A read-only folder does not stop a connection to a socket in it, so each of the machine's sockets is covered. */
async function hideSockets({ mounts, sockets }: Policy): Promise<Mount[]> {
  const table = await readFile('/proc/net/unix', 'utf8');
  // tflo's own locks listen below /proc/self. They are harmless, and one that went away would keep the sandbox from starting.
  const paths = new Set(
    [...table.matchAll(/^(?:\S+ +){7}(\/(?!proc\/self\/).*)$/gm)].map(([, file = '']) => file),
  );
  return arrangeMounts([...paths].map((path) => ({ kind: 'read', path })))
    .filter(
      ({ kind, path }) =>
        kind === 'read' && showsRealFiles(mountAt(mounts, path)) && statOf(path)?.isSocket(),
    )
    .filter(({ path }) => !sockets.some((opened) => covers(opened, path)))
    .map(({ path }) => ({ kind: 'hidden', path }));
}

async function listeningPorts(): Promise<number[]> {
  const tables = await Promise.all(
    ['tcp', 'tcp6'].map((name) => readFile(`/proc/net/${name}`, 'utf8').catch(() => '')),
  );
  // Each row has the local address and port in hexadecimal, the remote ones, and the state, of which 0A is "listening".
  return [...tables.join('\n').matchAll(/^ *\d+: \w+:(\w+) \S+ 0A /gm)].map(([, port = '']) =>
    parseInt(port, 16),
  );
}
