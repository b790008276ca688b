import { relevantOutput } from '../../gate/relevant-output.ts';
import { refuseUnacceptedChanges } from '../../isolation/git-config-guard.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Worktree, WorktreeRequest } from '../../model/ports/worktrees.ts';
import { startOf } from '../../model/work.ts';
import { clipMiddle } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { keepLook } from './snapshot-cache.ts';
import { expectChanges } from './unexpected-changes.ts';

export function acquireWork(
  { services, state, scope, artifacts, onActivity }: EffectContext,
  place: Pick<WorktreeRequest, 'holder' | 'partOf' | 'branch' | 'commit' | 'isPlain'>,
  logName: string,
  beforeSetup?: () => Promise<Result>,
) {
  return services.worktrees.acquire({
    pool: 'work',
    ticket: state.work.id,
    ...place,
    scope,
    logFile: artifacts.pathOf(`logs/${logName}.log`),
    onSetup(command) {
      onActivity(`Running setup: ${command}`);
      return beforeSetup?.();
    },
  });
}

/** The ticket's worktree, ready to work in. One that was deleted is made again from the branch. */
export async function readyWorktree(context: EffectContext): Promise<Result<Worktree>> {
  const { services, state, artifacts } = context;
  const { watches } = services.worktrees;
  const watch = { holder: state.work.marker, key: 'setup' };
  // In a new worktree `setup` is the base's, and may install hooks. Later it runs on the agent's files.
  const held = state.worktree === undefined ? undefined : await services.worktrees.held(watch.holder);
  let hasSetUp = false as boolean;
  const beforeSetup = async () => {
    hasSetUp = true;
    return held && watches.begin(watch, held);
  };
  const acquired = await acquireWork(
    context,
    {
      holder: state.work.marker,
      commit: startOf(state.work),
      ...(state.work.kind === 'dispatch' ? { isPlain: true } : { branch: state.work.branch }),
    },
    'setup',
    beforeSetup,
  );
  // `setup` may write files that git does not ignore, such as a lockfile.
  if (hasSetUp) await expectChanges(context);
  const planted =
    hasSetUp && held && ((await refuseUnacceptedChanges(services)) ?? (await watches.end(watch)));
  if (planted) return planted;
  if (failed(acquired)) return acquired;
  const { worktree, setupFailure, left } = acquired;
  if (left) keepLook(context, left);
  // Later on it is the ticket's own change that breaks `setup`. The gate says so, and the agent mends it.
  if (!setupFailure || state.worktree !== undefined || startOf(state.work) !== state.work.baseCommit)
    return worktree;
  const how =
    setupFailure.exitCode === undefined ? 'ran out of time' : `exited with ${setupFailure.exitCode}`;
  return failure(
    'refused',
    `The setup command \`${setupFailure.command}\` ${how} on the base:\n${clipMiddle(relevantOutput(setupFailure.output), 1000)}`,
    `Read ${artifacts.pathOf('logs/setup.log')}. Mend the machine, or "setup" or "copy" in tflo.json, then run \`tflo resume\`. If it takes a commit on the base, run \`tflo abort\` and start again: a ticket keeps the base that it was claimed from.`,
  );
}

/** The ticket's worktree as it stands, for effects that run nothing of the project's in it. */
export async function heldWorktree(context: EffectContext): Promise<Result<Worktree>> {
  return (await context.services.worktrees.held(context.state.work.marker)) ?? readyWorktree(context);
}
