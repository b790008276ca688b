// The exit codes, and the form in which a handler returns its output.
import type { Failure, FailureKind } from '../model/failure.ts';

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
