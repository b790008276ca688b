// Whatever runs an agent or its code can change git's hooks and config, and so what git runs.
import * as z from 'zod';
import { baseline, forgetBaseline, keptBaseline, type CheckpointStore } from './checkpoints.ts';
import type { EffectContext } from './context.ts';
import type { GateEnvironment } from '../gate/checks/types.ts';
import { describeChanges } from '../isolation/git-config-guard.ts';
import type { Effect } from '../model/effect.ts';
import type { EffectResult } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Trusted, WatchId, Worktree } from '../model/ports/worktrees.ts';
import type { Services } from '../model/services.ts';

const trustedSchema = z.record(z.string(), z.string());

/**
 * Returns a function to call afterwards, which reports any change to the hooks or the trusted config.
 * Until that has found none, the ticket's work is read and saved with the filters as they are now.
 */
export async function watchTrust(
  context: EffectContext,
  worktree: Worktree,
  name: string,
): Promise<Result<() => Promise<Result<EffectResult | undefined>>>> {
  const { services, state, effectId } = context;
  const watch = { holder: state.work.marker, key: effectId };
  const [before, unpinned, unwatched] = await Promise.all([
    baseline(context, `${name}.trusted`, trustedSchema, () => worktree.trusted()),
    worktree.pinFilters(effectId),
    services.worktrees.watches.begin(watch, worktree),
  ]);
  if (failed(before)) return before;
  if (unpinned) return unpinned;
  if (unwatched) return unwatched;
  return async () => {
    const detail = describeChanges(before, await worktree.trusted());
    if (failed(detail)) return detail;
    if (detail !== undefined) return { type: 'blocked', reason: 'trust-changed', detail };
    return (
      (await services.worktrees.unpinFilters(state.work.marker, (key) => key === effectId)) ??
      (await services.worktrees.watches.end(watch)) ??
      forgetBaseline(context, `${name}.trusted`)
    );
  };
}

/**
 * Comes before every effect that runs a hook, a filter or an agent. It acts on a person's answer, and then
 * reports any change that nobody has accepted, though another ticket may have made it.
 */
export async function checkGitIsTrusted(
  { services, state, effectId, notify }: EffectContext,
  effect: Effect,
): Promise<Result<EffectResult | undefined>> {
  const { worktrees } = services;
  const holder = state.work.marker;
  const isOver = (key: string) => !state.pending.some(({ id }) => id === key);
  const backup =
    state.gitChanges &&
    (await worktrees.watches.settle(state.gitChanges, (id) => id.holder === holder && isOver(id.key)));
  if (failed(backup)) return backup;
  if (backup) notify(`Git's hooks and config are back as they were. What was undone is in ${backup}.`);
  // An interrupted step compares for itself, so that one question covers the files that it changed too.
  const own = effect.kind === 'run-step' ? { holder, key: effectId } : undefined;
  return (await askAboutChanges({ services }, own)) ?? worktrees.unpinFilters(holder, isOver);
}

export async function askAboutChanges(
  { services }: Pick<EffectContext, 'services'>,
  except?: WatchId,
): Promise<Result<EffectResult | undefined>> {
  const changes = await services.worktrees.watches.changes(except);
  if (failed(changes)) return changes;
  return changes.length > 0
    ? { type: 'blocked', reason: 'trust-changed', detail: `Changed: ${changes.join(', ')}.` }
    : undefined;
}

/**
 * The same watch for checks that run with no ticket. `trustChange` says afterwards what changed, if anything.
 * With `keeping`, a run that follows a crash goes on with the earlier one's watch.
 */
export function guardGateEnvironment(
  { worktrees }: Services,
  environment: GateEnvironment,
  base: string,
  keeping?: CheckpointStore,
): { environment: GateEnvironment; trustChange: () => Promise<Result<string | undefined>> } {
  const measure = () => worktrees.trusted();
  const watch = { holder: environment.scope.marker, key: 'checks' };
  let before: Trusted | undefined;
  const checkOut: GateEnvironment['checkOut'] = async (commit) => {
    if (!before) {
      // As for a ticket, the base's own `setup` may install hooks, which husky does in every new clone.
      const onBase = await environment.checkOut(base);
      if (failed(onBase)) return onBase;
      const now = await (keeping ? baseline(keeping, 'trusted', trustedSchema, measure) : measure());
      if (failed(now)) return now;
      const unwatched = await worktrees.watches.begin(watch);
      if (unwatched) return unwatched;
      before = now;
      if (commit === base) return onBase;
    }
    return environment.checkOut(commit);
  };
  return {
    environment: { ...environment, checkOut },
    async trustChange() {
      // Even a run that had nothing to check out ends the watch that a killed one began.
      before ??= keeping && (await keptBaseline(keeping, 'trusted', trustedSchema));
      if (!before) return undefined;
      return (
        describeChanges(before, await measure()) ??
        (await worktrees.watches.end(watch)) ??
        (keeping && forgetBaseline(keeping, 'trusted'))
      );
    },
  };
}
