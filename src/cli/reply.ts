// What a command's handler receives, and the reply and exit code that it returns.
import type { Failure, FailureKind, Result } from '../model/failure.ts';
import type { Host } from '../model/host.ts';
import type { Project } from '../model/project.ts';
import type { Terminal } from './terminal.ts';

export interface Context {
  terminal: Terminal;
  host: Host;
  cwd: string;
}

export interface ProjectContext extends Context {
  project: Project;
}

export type HandlerResult = Promise<Result<Reply>>;

export const exitCodes = { done: 0, failed: 1, usage: 2, escalated: 3, paused: 4 } as const;
export type ExitCode = (typeof exitCodes)[keyof typeof exitCodes];

/** A command's output. The CLI prints `json` with `--json`, and `text` without it. */
export interface Reply {
  exitCode: ExitCode;
  json: object;
  text: string;
  /** Shown on standard error, with or without `--json`. */
  problems?: Failure[];
}

const exitCodeOfKind: Partial<Record<FailureKind, ExitCode>> = {
  usage: exitCodes.usage,
  settings: exitCodes.usage,
  cancelled: exitCodes.paused,
};

export function failureReply(problem: Failure): Reply {
  const { kind, cause, fix } = problem;
  return {
    exitCode: exitCodeOfKind[kind] ?? exitCodes.failed,
    json: { error: { kind, cause, fix } },
    text: '',
    problems: [problem],
  };
}
