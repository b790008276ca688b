// Applies the guard on git's hooks and config (src/isolation/git-config-guard.ts) to a ticket's effects, and to
// checks that run without a ticket. A "watch" is a saved copy of the hooks and config to compare with. No watch begins
// while the sandbox confines untrusted code, but one from an earlier run still counts.
import * as z from 'zod';
import type { GateEnvironment } from '../gate/checks/types.ts';
import { describeChanges } from '../isolation/git-config-guard.ts';
import type { Effect } from '../model/effect.ts';
import { failed, type Result } from '../model/failure.ts';
import type { GitConfigDigests, WatchId, Worktree } from '../model/ports/worktrees.ts';
import type { Services } from '../model/services.ts';
import { checkpointsFor, type CheckpointStore } from './checkpoints.ts';
import { blocked, type Obstacle, type EffectContext } from './context.ts';
import { heldWorktree } from './worktree/acquire.ts';

const digestsSchema = z.record(z.string(), z.string());

/**
 * Call this before an effect runs untrusted code, and call the returned function afterwards. That blocks the ticket if
 * a hook or a guarded setting has changed. Until it finds no change, git keeps using its current clean and smudge filters.
 */
export async function watchGitConfig(
  context: EffectContext,
  worktree: Worktree,
  name: string,
): Promise<Result<() => Promise<Obstacle>>> {
  const { services, state, effectId } = context;
  const watch = { holder: state.work.marker, key: effectId };
  const baseline = checkpointsFor(context).baseline(`${name}.trusted`, digestsSchema);
  // A baseline is left from an interrupted run that was not confined, and must still be compared.
  if ((await services.processes.isConfined()) && !(await baseline.read()))
    return () => Promise.resolve(undefined);
  const digests = await worktree.guardGitConfig(watch);
  const before = failed(digests) ? digests : await baseline.readOrMeasure(() => Promise.resolve(digests));
  if (failed(before)) return before;
  return async () => {
    const detail = describeChanges(before, await worktree.gitConfigDigests());
    if (failed(detail)) return detail;
    if (detail !== undefined) return blocked('trust-changed', detail);
    return (
      (await services.worktrees.unpinFilters(state.work.marker, (key) => key === effectId)) ??
      (await services.worktrees.gitConfigGuard.end(watch)) ??
      baseline.remove()
    );
  };
}

/** Calls `watchGitConfig` for the ticket's own worktree, not a parallel part's. */
export async function watchTicketWorktree(context: EffectContext, name: string) {
  const worktree = await heldWorktree(context);
  return failed(worktree) ? worktree : watchGitConfig(context, worktree, name);
}

/**
 * Runs before every effect that starts a hook, a filter or an agent. It applies a person's answer about earlier
 * changes, and then blocks the ticket on any unaccepted change, even one that another ticket made.
 */
export async function checkGitConfig(
  { services, state, effectId, notify }: EffectContext,
  effect: Effect,
): Promise<Obstacle> {
  const { worktrees } = services;
  const holder = state.work.marker;
  const hasEffectEnded = (key: string) => !state.pending.some(({ id }) => id === key);
  const backup =
    state.gitChanges &&
    (await worktrees.gitConfigGuard.settle(
      state.gitChanges,
      (id) => id.holder === holder && hasEffectEnded(id.key),
    ));
  if (failed(backup)) return backup;
  if (backup) notify(`Git's hooks and config are back as they were. What was undone is in ${backup}.`);
  // An interrupted step checks its own watch later, so that one escalation also covers the files that it changed.
  const ownWatch = effect.kind === 'run-step' ? { holder, key: effectId } : undefined;
  return (
    (await blockOnGitConfigChanges(services, ownWatch)) ?? worktrees.unpinFilters(holder, hasEffectEnded)
  );
}

/** Blocks the ticket if git's hooks or config differ from any watch but `except`. */
export async function blockOnGitConfigChanges({ worktrees }: Services, except?: WatchId): Promise<Obstacle> {
  const changes = await worktrees.gitConfigGuard.changes(except);
  if (failed(changes)) return changes;
  return changes.length > 0 ? blocked('trust-changed', `Changed: ${changes.join(', ')}.`) : undefined;
}

/**
 * Guards checks that run without a ticket. Afterwards, `findConfigChange` says what changed, if anything. With
 * `checkpoints`, a run after a crash continues the earlier run's watch.
 */
export function guardGateEnvironment(
  { worktrees, processes }: Services,
  environment: GateEnvironment,
  base: string,
  checkpoints?: CheckpointStore,
): { environment: GateEnvironment; findConfigChange: () => Promise<Result<string | undefined>> } {
  const watch = { holder: environment.scope.processTag, key: 'checks' };
  const baseline = checkpoints?.baseline('trusted', digestsSchema);
  let before: GitConfigDigests | undefined;
  const checkOut: GateEnvironment['checkOut'] = async (commit) => {
    if (!before && !(await processes.isConfined())) {
      // The watch begins after the base's own `setup`, which may install hooks, as husky does in every new clone.
      const baseCheckout = await environment.checkOut(base);
      if (failed(baseCheckout)) return baseCheckout;
      const digests = await worktrees.guardGitConfig(watch);
      const firstDigests =
        failed(digests) || !baseline ? digests : await baseline.readOrMeasure(() => Promise.resolve(digests));
      if (failed(firstDigests)) return firstDigests;
      before = firstDigests;
      if (commit === base) return baseCheckout;
    }
    return environment.checkOut(commit);
  };
  return {
    environment: { ...environment, checkOut },
    async findConfigChange() {
      // Even a run that checked nothing out must end the watch that a killed run began.
      before ??= await baseline?.read();
      if (!before) return undefined;
      return (
        describeChanges(before, await worktrees.gitConfigDigests()) ??
        (await worktrees.gitConfigGuard.end(watch)) ??
        baseline?.remove()
      );
    },
  };
}
