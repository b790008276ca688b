import type { ProcessSpec } from '../../model/ports/processes.ts';
import { batchProblem, isBatchFile, npmShimTarget } from './batch-files.ts';
import { readVariable, type Variables } from '../../support/variables.ts';
import { withFoldersOnPath } from './usual-folders.ts';
import type { Host } from './host.ts';
import { locate } from './locate.ts';
import { usualFolders } from './usual-folders.ts';

/** Exactly what to hand to the operating system. */
export interface Launch {
  file: string;
  args: readonly string[];
  env: Variables;
  /** The shell that reads `file` as a command line. */
  shell?: string;
}

type Planned = Launch | { problem: string };

export async function planLaunch(
  { command, cwd }: Pick<ProcessSpec, 'command' | 'cwd'>,
  ownEnv: Variables,
  host: Host,
): Promise<Planned> {
  if ((await host.kindOf(cwd)) !== 'folder') return { problem: `The folder ${cwd} does not exist.` };
  // With a bare PATH, a program needs more than finding: it must find its interpreter and its tools too.
  const usual = await usualFolders(ownEnv, host);
  if (typeof command === 'string') {
    const shell =
      host.platform === 'win32' ? (readVariable(ownEnv, 'ComSpec', 'win32') ?? 'cmd.exe') : '/bin/sh';
    return { file: command, args: [], env: withFoldersOnPath(ownEnv, usual, host), shell };
  }
  const [program, ...args] = command;
  if (!program) return { problem: 'The command is empty.' };
  const file = await locate(program, cwd, ownEnv, host);
  if (file === undefined) return { problem: await whyNotFound(program, cwd, host) };
  const launch = { file, args, env: withFoldersOnPath(ownEnv, [host.path.dirname(file), ...usual], host) };
  return host.platform === 'win32' ? forWindows(launch, host) : forPosix(launch, host);
}

async function whyNotFound(program: string, cwd: string, host: Host): Promise<string> {
  if (host.path.basename(program) === program) {
    return `The program ${program} is not on PATH, nor in the folders where installers put programs.`;
  }
  const file = host.path.resolve(cwd, program);
  return (await host.kindOf(file)) ? `${file} is not executable.` : `The program ${file} does not exist.`;
}

async function forPosix(launch: Launch, host: Host): Promise<Launch> {
  const isNodeScript = /^#! ?\/usr\/bin\/env node\r?\n/.test(await host.readStart(launch.file));
  return isNodeScript ? throughNode(launch, await locate('node', undefined, launch.env, host), host) : launch;
}

async function forWindows(launch: Launch, host: Host): Promise<Planned> {
  if (!isBatchFile(launch.file)) return launch;
  const folder = host.path.dirname(launch.file);
  const target = npmShimTarget(await host.readStart(launch.file));
  if (!target) {
    const problem = batchProblem([launch.file, ...launch.args]);
    if (problem === undefined) return launch;
    return { problem: `${launch.file} is a batch file, and ${problem}. Name the program that it starts.` };
  }
  const direct = { ...launch, file: host.path.resolve(folder, target.file) };
  if (!target.needsNode) return direct;
  // The shim's own order: the Node beside it, then the one on PATH.
  const beside = await locate('.\\node.exe', folder, launch.env, host);
  return throughNode(direct, beside ?? (await locate('node.exe', undefined, launch.env, host)), host);
}

/** Where no Node is installed, the one that runs tflo stands in. */
function throughNode({ file, args, env }: Launch, node: string | undefined, { runtime }: Host): Launch {
  const needsSwitch = node === undefined && runtime.isElectron;
  return {
    file: node ?? runtime.file,
    args: [file, ...args],
    env: needsSwitch ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env,
  };
}
