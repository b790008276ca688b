import { randomUUID } from 'node:crypto';
import path from 'node:path';
import { failure, type Result } from '../../model/failure.ts';
import type { Processes, ProcessResult, UntrustedSpec } from '../../model/ports/processes.ts';
import { oneLine } from '../../support/text.ts';
import type { AgentProfile } from './failures.ts';

const timeoutMs = 60_000;

/** Runs an agent's program for at most a minute, to learn something about it. `file` is where it was found. */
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
    // An agent reads settings from the folder that it starts in, so that must not be one that anybody can write.
    cwd: where.cwd ?? path.dirname(file),
    scope: where.scope ?? { marker: `check-${randomUUID()}`, signal: new AbortController().signal },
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
