// Gets a run's worktree from the pool, and runs the project's `setup` in it when needed.
import { relevantOutput } from '../../gate/relevant-output.ts';
import { refuseUnacceptedChanges } from '../../isolation/git-config-guard.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { WorktreeSnapshot, Worktree, WorktreeRequest } from '../../model/ports/worktrees.ts';
import { startCommitOf } from '../../model/run.ts';
import { clipMiddle } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { expectChanges } from './unexpected-changes.ts';

export function acquireWorktree(
  { services, state, scope, artifacts, onActivity }: EffectContext,
  request: Pick<WorktreeRequest, 'holder' | 'partOf' | 'branch' | 'commit' | 'isPlain'>,
  logName: string,
  beforeSetup?: () => Promise<Result>,
) {
  return services.worktrees.acquire({
    pool: 'work',
    ticket: state.work.id,
    ...request,
    scope,
    logFile: artifacts.pathOf(`logs/${logName}.log`),
    onSetup(command) {
      onActivity(`Running setup: ${command}`);
      return beforeSetup?.();
    },
  });
}

/**
 * The ticket's own worktree, ready to work in. If it was deleted, it is made again from the branch. `snapshot`
 * is set if the worktree's state is known without asking git.
 */
export async function acquireMainWorktree(
  context: EffectContext,
): Promise<Result<{ worktree: Worktree; snapshot?: WorktreeSnapshot }>> {
  const { services, state, artifacts } = context;
  const { gitConfigGuard } = services.worktrees;
  const watch = { holder: state.work.marker, key: 'setup' };
  // In a new worktree `setup` is the base's own, and may install hooks. Later it runs the agent's code, and
  // is watched for changes to git's hooks and config.
  const existingWorktree =
    state.worktree === undefined ? undefined : await services.worktrees.findHeld(watch.holder);
  let hasSetUp = false as boolean;
  const beforeSetup = async () => {
    hasSetUp = true;
    const needsWatch = existingWorktree && !(await services.processes.isConfined());
    return needsWatch ? gitConfigGuard.begin(watch, existingWorktree) : undefined;
  };
  const { kind, branch } = state.work;
  const request = { holder: watch.holder, commit: startCommitOf(state.work) };
  const branchOrPlain = kind === 'dispatch' ? { isPlain: true } : { branch };
  const acquired = await acquireWorktree(context, { ...request, ...branchOrPlain }, 'setup', beforeSetup);
  // `setup` may write files that git does not ignore, such as a lockfile.
  if (hasSetUp) await expectChanges(context);
  const gitConfigChange =
    hasSetUp &&
    existingWorktree &&
    ((await refuseUnacceptedChanges(services)) ?? (await gitConfigGuard.end(watch)));
  if (gitConfigChange) return gitConfigChange;
  if (failed(acquired)) return acquired;
  const { worktree, setupFailure, snapshot: afterSetup } = acquired;
  // Once the run has changes, they may be what breaks `setup`. The gate reports that, and the agent fixes it.
  if (!setupFailure || state.worktree !== undefined || startCommitOf(state.work) !== state.work.baseCommit)
    return { worktree, snapshot: afterSetup ?? (hasSetUp ? undefined : context.worktreeSnapshot) };
  const { command, exitCode, denials = [] } = setupFailure;
  const ran = { command, exitCode, output: relevantOutput(setupFailure.output) };
  const denied = await services.denials.explain({ kind: 'setup', denials, ran, isOnBase: true });
  if (denied) return denied;
  const exitText = exitCode === undefined ? 'ran out of time' : `exited with ${exitCode}`;
  return failure(
    'refused',
    `The setup command \`${command}\` ${exitText} on the base:\n${clipMiddle(ran.output, 1000)}`,
    `Read ${artifacts.pathOf('logs/setup.log')}. Fix the cause on this machine, or "setup" or "copy" in tflo.json, then run \`tflo resume\`. If the fix needs a commit on the base, run \`tflo abort\` and start again: a ticket keeps the base that it was claimed from.`,
  );
}

export async function readyWorktree(context: EffectContext): Promise<Result<Worktree>> {
  const acquired = await acquireMainWorktree(context);
  return failed(acquired) ? acquired : acquired.worktree;
}

/** The ticket's worktree without running `setup` again, for effects that do not run the project's code in it. */
export async function heldWorktree(context: EffectContext): Promise<Result<Worktree>> {
  return (await context.services.worktrees.findHeld(context.state.work.marker)) ?? readyWorktree(context);
}
