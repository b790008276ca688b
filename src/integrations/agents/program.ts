// Helpers for running an agent's program, shared by all kinds of agent.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { failure, failed, type Result } from '../../model/failure.ts';
import type { AgentTask, AgentRun, Tier } from '../../model/ports/agent.ts';
import type { Environment, Processes, ProcessResult, UntrustedSpec } from '../../model/ports/processes.ts';
import type { Access } from '../../model/sandbox.ts';
import { diskFailure } from '../../support/files.ts';
import { startFailure, type AgentProfile } from './failures.ts';
import type { Obstacle } from './obstacles.ts';

/** An agent's program, and the service that starts it. */
export interface Program {
  processes: Processes;
  command: readonly string[];
}

export interface AgentOptions {
  processes: Processes;
  command?: readonly string[];
  models?: Partial<Record<Tier, string>>;
  /** Whether a custom program can open web sources. */
  web?: boolean;
  user?: UserSetup;
  /** In the sandbox, the empty folder in which the login is checked. */
  checkFolder?: string;
}

/** The environment and folder in which the user runs the agent by hand. They decide its login and settings. */
export interface UserSetup {
  env: Environment;
  /** The project's folder in the user's checkout. */
  checkout: string;
}

const timeoutMs = 60_000;

/** A scope (a process tag and an abort signal) for a process that belongs to no ticket, such as a login check. */
export function newCheckScope() {
  return { processTag: `check-${randomUUID()}`, signal: new AbortController().signal };
}

/** Returns a scope that `signal` also cancels. */
export function withSignal(scope: AgentTask['scope'], signal: AbortSignal) {
  return { ...scope, signal: AbortSignal.any([scope.signal, signal]) };
}

/** Returns the command with the program's full path, which is also `file`. */
export async function locateProgram(
  { processes, command: [program = '', ...ownArgs] }: Program,
  profile: AgentProfile,
): Promise<Result<{ file: string; command: string[] }>> {
  const file = await processes.locate(program);
  return file === undefined
    ? failure('missing', `${profile.name} (\`${program}\`) was not found.`, profile.installFix)
    : { file, command: [file, ...ownArgs] };
}

/** Runs the program for at most a minute to ask it something, such as its version. `file` is where it was found. */
export async function askProgram(
  program: Program,
  profile: AgentProfile,
  args: readonly string[],
  {
    cwd,
    scope = newCheckScope(),
    worktree,
    access,
  }: Partial<Pick<UntrustedSpec, 'cwd' | 'scope' | 'worktree' | 'access'>> = {},
): Promise<Result<ProcessResult & { file: string }>> {
  const { processes } = program;
  const found = await locateProgram(program, profile);
  if (failed(found)) return found;
  const { file, command } = found;
  // An agent loads settings from its working folder, so the default must not be a folder that anybody can write.
  const spec = { command: [...command, ...args], cwd: cwd ?? path.dirname(file), scope, timeoutMs };
  // In a worktree, the program may load settings from the ticket's branch.
  const result = await (worktree === undefined
    ? processes.runTrusted(spec)
    : processes.runUntrusted({ ...spec, kind: 'agent', worktree, access }));
  return result.ended === 'not-started' ? startFailure(profile, result) : { ...result, file };
}

interface RunControl {
  /** Stops the program at once, because of an obstacle that is not worth waiting for. */
  giveUp(obstacle: Obstacle): void;
  /** Stops the program if it is still running after this long. A later call replaces an earlier one. */
  stopAfter(delayMs: number | undefined): void;
}

/** How long a program has to exit by itself once it has given its result. */
export const exitGraceMs = 10_000;

/** Runs an agent's program, and lets `onLine` stop it. A stop by `stopAfter` counts as an ordinary exit. */
export async function runAgentProgram(
  processes: Processes,
  { worktree, cwd, scope, timeoutMs, silenceMs, logFile }: AgentTask,
  launch: Pick<UntrustedSpec, 'command' | 'env' | 'input' | 'onStart' | 'onErrorLine' | 'isBusy' | 'access'>,
  onLine: (line: string, control: RunControl) => void,
): Promise<{ exit: ProcessResult; fatalObstacle?: Obstacle }> {
  const stopping = new AbortController();
  let fatalObstacle: Obstacle | undefined;
  let timer: NodeJS.Timeout | undefined;
  const control: RunControl = {
    giveUp(obstacle) {
      if (!stopping.signal.aborted) fatalObstacle = obstacle;
      stopping.abort();
    },
    stopAfter(delayMs) {
      clearTimeout(timer);
      if (delayMs !== undefined) timer = setTimeout(() => stopping.abort(), delayMs);
    },
  };
  const exit = await processes
    .runUntrusted({
      kind: 'agent',
      ...{ ...launch, worktree, cwd, timeoutMs, silenceMs, logFile },
      scope: withSignal(scope, stopping.signal),
      onLine: (line) => onLine(line, control),
    })
    .finally(() => clearTimeout(timer));
  if (scope.signal.aborted) return { exit };
  return { exit: exit.ended === 'cancelled' ? { ...exit, ended: 'exited' } : exit, fatalObstacle };
}

export async function inTemporaryFolder<T>(work: (folder: string) => Promise<T>): Promise<Result<T>> {
  let folder: string | undefined;
  try {
    folder = await mkdtemp(path.join(tmpdir(), 'tflo-agent-'));
    return await work(folder);
  } catch (error) {
    return diskFailure(error);
  } finally {
    // A failure to delete the folder must not fail the step.
    if (folder) await rm(folder, { recursive: true, force: true, maxRetries: 3 }).catch(() => undefined);
  }
}

/** A folder for the files that tflo writes for one run of a program. */
export interface RunFolder {
  path: string;
  /** Takes contents by full path, and returns what the program needs in order to read them. */
  write(files: Record<string, string>): Promise<Access>;
}

/** In the sandbox, the folder exists only for the program, so not even a crash leaves it behind. */
export function inRunFolder<T>(
  { isSandboxed }: Processes,
  work: (folder: RunFolder) => Promise<T>,
): Promise<Result<T>> {
  if (isSandboxed)
    return work({
      path: `/tmp/tflo-agent-${randomUUID()}`,
      write: (files) =>
        Promise.resolve({
          mounts: Object.entries(files).map(([file, content]) => ({ kind: 'file', path: file, content })),
        }),
    }).catch(diskFailure);
  return inTemporaryFolder((folder) =>
    work({
      path: folder,
      write: (files) =>
        Promise.all(Object.entries(files).map(([file, text]) => writeFile(file, text))).then(() => ({})),
    }),
  );
}

/** Like `inRunFolder`, but a disk error becomes a failed run. */
export async function runWithFolder(
  processes: Processes,
  work: (folder: RunFolder) => Promise<AgentRun>,
): Promise<AgentRun> {
  const run = await inRunFolder(processes, work);
  return failed(run) ? { usage: {}, failure: run } : run;
}
