// Implements the `ProcessRunner` port: starts a child, enforces its limits, and stops its descendants when it ends.
import type { ChildProcess } from 'node:child_process';
import type * as Execa from 'execa';
import { messageOf } from '../../model/failure.ts';
import type { Launcher, ProcessRunner, PreparedProcess, ProcessResult } from '../../model/ports/processes.ts';
import { redact } from '../../support/secrets.ts';
import { openCappedLog, capture } from './capture.ts';
import { planLaunch, type Launch } from './launch.ts';
import { locate } from './locate.ts';
import { thisMachine } from './machine.ts';
import { countLingering, createTaskkill, killWaitMs, signal, stopTree, stopWindowsTree } from './stop.ts';
import { sweep, deleteRecord, recordChild, type RunnerOptions } from './sweep.ts';
import { waitAtMost, watchTime } from './time-limits.ts';

export function createProcessRunner(options: RunnerOptions): ProcessRunner {
  return {
    run: (prepared) => runProcess(prepared, options),
    async plan(prepared) {
      const launch = await planLaunch(prepared, prepared.env, thisMachine);
      if ('problem' in launch) return launch;
      const { file, args, env, shell } = launch;
      return { command: shell === undefined ? [file, ...args] : [shell, '-c', file], env };
    },
    refuse: (prepared, reason) => notStarted(reason, prepared),
    sweep: (processTag) => sweep(processTag, options),
    locate: (program, cwd) => locate(program, cwd, options.env, thisMachine),
  };
}

type Child = ReturnType<typeof startChild>;

const isWindows = process.platform === 'win32';
const maxStdinBacklog = 16 * 1024 * 1024;

/** A child is recorded on disk for cleanup after a crash. On Windows that is slow, so it waits this long. */
const recordAfterMs = 5000;

async function runProcess(spec: PreparedProcess, options: RunnerOptions): Promise<ProcessResult> {
  const launch = await planLaunch(spec, spec.env, thisMachine);
  // execa is slow to load, and many commands start no process.
  const { execa } = await import('execa');
  if (spec.scope.signal.aborted) return { ended: 'cancelled', stdout: '', output: '', durationMs: 0 };
  if ('problem' in launch) return notStarted(launch.problem, spec);
  let child: Child;
  try {
    child = startChild(execa, launch, spec);
  } catch (error) {
    // execa throws on input that no process can take, such as a null byte in an argument.
    return notStarted(`${launch.file} could not be started: ${messageOf(error)}`, spec);
  }
  if (child.pid !== undefined) return supervise(child, child.pid, spec, options);
  const { originalMessage = 'no reason was given' } = await child;
  return notStarted(`${launch.file} could not be started: ${originalMessage}.`, spec);
}

function startChild(
  execa: typeof Execa.execa,
  { file, args, env, shell }: Launch,
  { cwd, input, onStart, keepsTerminal, launcher }: PreparedProcess,
) {
  return execa(file, args, {
    cwd,
    env,
    extendEnv: false,
    shell: shell ?? false,
    ...(onStart ? {} : { input: input ?? '' }),
    ...(launcher && launcherOptions(launcher)),
    buffer: false,
    reject: false,
    // This gives the child its own process group. On Windows it would open a console window instead.
    detached: !isWindows && !keepsTerminal,
  });
}

/** The first three descriptors stay pipes, so the options change nothing in the type of the child. */
function launcherOptions({ inputs }: Launcher): object {
  return { stdio: ['pipe', 'pipe', 'pipe', 'ipc', 'pipe', ...inputs], ipc: true, serialization: 'json' };
}

function connectLauncher(child: ChildProcess, launcher: Launcher): void {
  child.on('message', (message, handle) => {
    if (launcher.onMessage(message, handle) && child.connected) child.disconnect();
  });
  child.stdio[4]?.on('data', (chunk: Buffer) => launcher.onReport(chunk.toString()));
}

async function notStarted(reason: string, { logFile }: PreparedProcess): Promise<ProcessResult> {
  const output = redact(reason);
  const log = logFile === undefined ? undefined : openCappedLog(logFile);
  log?.write(`${output}\n`);
  await log?.close();
  return { ended: 'not-started', stdout: '', output, durationMs: 0 };
}

async function supervise(
  child: Child,
  pid: number,
  spec: PreparedProcess,
  { env, recordsDir }: RunnerOptions,
): Promise<ProcessResult> {
  const { processTag } = spec.scope;
  let end: (how: ProcessResult['ended']) => void = () => undefined;
  const ending = new Promise<ProcessResult['ended']>((resolve) => (end = resolve));
  const cancel = () => end('cancelled');
  // execa's own promise also waits for the pipes to close, which a grandchild can put off for ever.
  const exit = new Promise((resolve) => child.once('exit', resolve)).then(() => end('exited'));
  const limits = watchTime(spec, end);
  let printedLength = 0;
  const onOutput = (length: number) => {
    limits.noteOutput();
    printedLength += length;
    if (printedLength > (spec.maxOutputLength ?? Infinity)) end('flooded');
  };
  const captured = capture(child, spec, { onOutput, onListenerError: cancel });
  if (spec.launcher) connectLauncher(child, spec.launcher);
  const isRunning = () => child.exitCode === null && child.signalCode === null;
  const record = () => (isRunning() ? recordChild(recordsDir, pid, processTag) : undefined);
  const recording = isWindows ? waitAtMost(recordAfterMs, exit).then(record) : record();
  spec.scope.signal.addEventListener('abort', cancel);
  const removeExitHook = stopWhenExiting(pid);
  const send = (text: string) => {
    if (child.stdin.writableLength > maxStdinBacklog) end('flooded');
    else if (child.stdin.writable) child.stdin.write(text);
  };
  spec.onStart?.(send, () => child.stdin.end());

  const ended = await ending;
  const durationMs = limits.stop();
  spec.scope.signal.removeEventListener('abort', cancel);
  const query = { processTag, leaders: [pid], deadLeaders: [], launcher: spec.launcher && pid };
  const leavesRunning = spec.leavesRunning === true && ended === 'exited';
  const countsLeftovers = spec.lingerMs !== undefined && ended === 'exited' && !isWindows;
  const leftRunning = countsLeftovers ? await countLingering(query, spec.lingerMs ?? 0) : undefined;
  if (isWindows) await stopWindowsTree(pid, isRunning, createTaskkill(env));
  else if (!leavesRunning && leftRunning !== 0) await stopTree(query, { skipOlderTags: true });
  // This is the fallback for a machine whose processes cannot be listed.
  if (isRunning()) signal(isWindows || spec.keepsTerminal ? pid : -pid, 'SIGKILL');
  await waitAtMost(killWaitMs, exit);
  removeExitHook();

  const recorded = await recording;
  if (recorded && !isRunning()) await deleteRecord(recorded);
  const exitCode = child.exitCode === null ? {} : { exitCode: child.exitCode };
  const output = await captured.finish(leavesRunning);
  return { ended, ...exitCode, ...output, durationMs, ...(leftRunning && { leftRunning }) };
}

const liveGroups = new Set<number>();
const stopLiveGroups = () => liveGroups.forEach((pid) => signal(-pid, 'SIGTERM'));

/** If tflo exits mid-run, it asks its children to stop, so that no agent keeps spending money. */
function stopWhenExiting(pid: number): () => void {
  // On Windows, Node's job object ends the children.
  if (isWindows) return () => undefined;
  if (liveGroups.size === 0) process.on('exit', stopLiveGroups);
  liveGroups.add(pid);
  return () => {
    liveGroups.delete(pid);
    if (liveGroups.size === 0) process.off('exit', stopLiveGroups);
  };
}
