// Starts git commands that run hooks, as untrusted processes.
import { cancelled, type Result } from '../../model/failure.ts';
import type { Scope } from '../../model/ports/processes.ts';
import type { Access, Denial } from '../../model/sandbox.ts';
import { gitEnvironmentChanges, globalOptions } from './environment.ts';
import { couldNotRun, timedOut, type GitOutput } from './git.ts';
import { collector } from './output.ts';
import type { PoolWorktree } from './pool/pool-worktree.ts';

export type HookOutput = GitOutput & { denials?: Denial[] };

export const hookTimeoutMinutes = 20;
/** The file in a worktree's git folder to which `git commit` writes which hooks it ran. */
export const traceName = 'tflo-trace';
const maxOutputBytes = 256 * 2 ** 10;

/**
 * Runs a git command with the repository's hooks switched on. Every other git command of tflo's has them off.
 * A hook can execute code from the ticket's branch, so the whole command counts as untrusted.
 */
export async function runGitWithHooks(
  { root, git, context }: PoolWorktree,
  args: readonly string[],
  scope: Scope,
  access?: Access,
): Promise<Result<HookOutput>> {
  const { binary, cwd, config = [], env, input } = git.options;
  const timeoutMs = hookTimeoutMinutes * 60_000;
  const [stdout, stderr] = [collector(maxOutputBytes), collector(maxOutputBytes)];
  const { ended, exitCode, output, denials } = await context.options.processes.runUntrusted({
    kind: 'git-hook',
    worktree: root,
    command: [binary, ...globalOptions(config, true), ...args],
    env: { ...gitEnvironmentChanges(context.options.env), ...env },
    ...{ cwd, scope, input, timeoutMs, access },
    onText: (text, stream) => (stream === 'stdout' ? stdout : stderr).add(Buffer.from(text)),
  });
  if (scope.signal.aborted) return cancelled();
  if (ended === 'timeout') return timedOut(args, cwd, timeoutMs);
  if (exitCode === undefined)
    return couldNotRun(args, cwd, ended === 'exited' ? 'a signal ended it.' : output);
  return { exitCode, stdout: stdout.bytes().toString(), stderr: stderr.bytes().toString(), denials };
}
