// Helpers for running an agent's program, shared by all kinds of agent.
import { randomUUID } from 'node:crypto';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { failure, type Result } from '../../model/failure.ts';
import type { AgentTask } from '../../model/ports/agent.ts';
import type {
  Environment,
  Processes,
  ProcessResult,
  ProcessSpec,
  Scope,
  UntrustedSpec,
} from '../../model/ports/processes.ts';
import { diskFailure } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import type { AgentProfile } from './failures.ts';
import type { Obstacle } from './obstacles.ts';

const timeoutMs = 60_000;

/** The scope for a process that belongs to no ticket, such as a login check. */
export function newCheckScope(): Scope {
  return { processTag: `check-${randomUUID()}`, signal: new AbortController().signal };
}

/** Runs the program for at most a minute to ask it something, such as its version. `file` is where it was found. */
export async function askProgram(
  processes: Processes,
  { name, installFix }: AgentProfile,
  [program = '', ...args]: readonly string[],
  where: Partial<Pick<UntrustedSpec, 'cwd' | 'scope' | 'worktree'>> = {},
): Promise<Result<ProcessResult & { file: string }>> {
  const file = await processes.locate(program);
  if (file === undefined) return failure('missing', `${name} (\`${program}\`) was not found.`, installFix);
  const spec = {
    command: [file, ...args],
    // An agent loads settings from its working folder, so the default must not be a folder that anybody can write.
    cwd: where.cwd ?? path.dirname(file),
    scope: where.scope ?? newCheckScope(),
    timeoutMs,
  };
  // In a worktree, the program may load settings from the ticket's branch.
  const { worktree } = where;
  const result = await (worktree === undefined
    ? processes.runTrusted(spec)
    : processes.runUntrusted({ ...spec, kind: 'agent', worktree }));
  if (result.ended !== 'not-started') return { ...result, file };
  return failure('missing', `${name} could not be started. ${oneLine(result.output, 400)}`, installFix);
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
  launch: Pick<ProcessSpec, 'command' | 'env' | 'input' | 'onStart' | 'onErrorLine' | 'isBusy'>,
  onLine: (line: string, control: RunControl) => void,
): Promise<{ exit: ProcessResult; gaveUpAt?: Obstacle }> {
  const stopping = new AbortController();
  let gaveUpAt: Obstacle | undefined;
  let timer: NodeJS.Timeout | undefined;
  const control: RunControl = {
    giveUp(obstacle) {
      if (!stopping.signal.aborted) gaveUpAt = obstacle;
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
      scope: { processTag: scope.processTag, signal: AbortSignal.any([scope.signal, stopping.signal]) },
      onLine: (line) => onLine(line, control),
    })
    .finally(() => clearTimeout(timer));
  if (scope.signal.aborted) return { exit };
  return { exit: exit.ended === 'cancelled' ? { ...exit, ended: 'exited' } : exit, gaveUpAt };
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

/** The environment and folder in which the user runs the agent by hand. They determine its login, model and trust. */
export interface UserSetup {
  env: Environment;
  /** The project's folder in the user's checkout. */
  checkout: string;
}
