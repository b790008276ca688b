// Works out exactly what to hand to the operating system for a command: the file, its arguments, the shell and `PATH`.
import type { ProcessSpec } from '../../model/ports/processes.ts';
import { readVariable, type Variables } from '../../support/variables.ts';
import { locate, installerFolders, withFoldersOnPath } from './locate.ts';
import type { Machine } from './machine.ts';

export interface Launch {
  file: string;
  args: readonly string[];
  env: Variables;
  /** When set, this shell runs `file` as a command line. */
  shell?: string;
}

type LaunchOrProblem = Launch | { problem: string };

export async function planLaunch(
  { command, cwd }: Pick<ProcessSpec, 'command' | 'cwd'>,
  childEnv: Variables,
  machine: Machine,
): Promise<LaunchOrProblem> {
  if ((await machine.kindOf(cwd)) !== 'folder') return { problem: `The folder ${cwd} does not exist.` };
  // The usual folders are added to a minimal PATH, so that the program also finds its interpreter and tools.
  const extraFolders = await installerFolders(childEnv, machine);
  if (typeof command === 'string') {
    const shell =
      machine.platform === 'win32' ? (readVariable(childEnv, 'ComSpec', 'win32') ?? 'cmd.exe') : '/bin/sh';
    return { file: command, args: [], env: withFoldersOnPath(childEnv, extraFolders, machine), shell };
  }
  const [program, ...args] = command;
  if (!program) return { problem: 'The command is empty.' };
  const file = await locate(program, cwd, childEnv, machine);
  if (file === undefined) return { problem: await whyNotFound(program, cwd, machine) };
  const env = withFoldersOnPath(childEnv, [machine.path.dirname(file), ...extraFolders], machine);
  const launch = { file, args, env };
  return machine.platform === 'win32' ? adaptForWindows(launch, machine) : adaptForPosix(launch, machine);
}

async function whyNotFound(program: string, cwd: string, machine: Machine): Promise<string> {
  if (machine.path.basename(program) === program) {
    return `The program ${program} is not on PATH, nor in the folders where installers put programs.`;
  }
  const file = machine.path.resolve(cwd, program);
  return (await machine.kindOf(file)) ? `${file} is not executable.` : `The program ${file} does not exist.`;
}

async function adaptForPosix(launch: Launch, machine: Machine): Promise<Launch> {
  const isNodeScript = /^#! ?\/usr\/bin\/env node\r?\n/.test(await machine.readStart(launch.file));
  if (!isNodeScript) return launch;
  return launchWithNode(launch, await locate('node', undefined, launch.env, machine), machine);
}

async function adaptForWindows(launch: Launch, machine: Machine): Promise<LaunchOrProblem> {
  const isBatchFile = /\.(cmd|bat)$/i.test(launch.file);
  if (!isBatchFile) return launch;
  const folder = machine.path.dirname(launch.file);
  const target = npmShimTarget(await machine.readStart(launch.file));
  if (!target) {
    const problem = findBatchProblem([launch.file, ...launch.args]);
    if (problem === undefined) return launch;
    return { problem: `${launch.file} is a batch file, and ${problem}. Name the program that it starts.` };
  }
  const withoutShim = { ...launch, file: machine.path.resolve(folder, target.file) };
  if (!target.needsNode) return withoutShim;
  // The shim would try the Node in its own folder first, and then the one on PATH.
  const nodeBesideShim = await locate('.\\node.exe', folder, launch.env, machine);
  const node = nodeBesideShim ?? (await locate('node.exe', undefined, launch.env, machine));
  return launchWithNode(withoutShim, node, machine);
}

/** If no Node is installed, the script runs on the Node or the editor that runs tflo. */
function launchWithNode({ file, args, env }: Launch, node: string | undefined, { runtime }: Machine): Launch {
  const runsOnElectron = node === undefined && runtime.isElectron;
  return {
    file: node ?? runtime.file,
    args: [file, ...args],
    env: runsOnElectron ? { ...env, ELECTRON_RUN_AS_NODE: '1' } : env,
  };
}

// Windows runs a `.cmd` or `.bat` file through cmd.exe, which parses the arguments a second time, cannot
// pass a line break, and takes only 8,191 characters. A JSON Schema as an argument strains all three.

const maxCommandLength = 8191;

/** The characters reserved for cmd.exe's own path and switches. */
const reservedLength = 100;

/**
 * Finds the program that an npm `.cmd` shim would start, relative to the shim, so that tflo can bypass cmd.exe.
 * Returns undefined for other batch files, and for a shim that also sets variables or passes options.
 */
function npmShimTarget(text: string): { file: string; needsNode: boolean } | undefined {
  if (!text.includes('CALL :find_dp0') || /^@SET /m.test(text)) return undefined;
  const script = /& "%_prog%" +"%dp0%\\([^"]+)" %\*/.exec(text)?.[1];
  if (script) return text.includes('SET "_prog=node"') ? { file: script, needsNode: true } : undefined;
  const program = /^"%dp0%\\([^"]+\.exe)" +%\*/im.exec(text)?.[1];
  return program ? { file: program, needsNode: false } : undefined;
}

/** Explains why cmd.exe would corrupt these arguments. Returns undefined if it would not. */
function findBatchProblem(words: readonly string[]): string | undefined {
  if (words.some((word) => /[\r\n]/.test(word))) return 'cmd.exe cannot pass it a line break';
  // This mirrors execa's escaping: each word is quoted, a quote and the backslashes before it are doubled, and a
  // percent sign becomes eight characters.
  const escaped = words.map((word) => `"${word.replace(/\\*"|\\+$/g, '$&$&').replaceAll('%', '%%cd:~,%')}"`);
  const isTooLong = reservedLength + escaped.join(' ').length > maxCommandLength;
  return isTooLong ? 'its arguments are longer than the 8,191 characters that cmd.exe takes' : undefined;
}
