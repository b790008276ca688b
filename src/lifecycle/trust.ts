// Whatever runs an agent or its code can change git's hooks and config, and so what git runs.
import * as z from 'zod';
import type { Bench } from '../gate/lab/types.ts';
import type { Report } from '../model/event.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Trusted, Worktree } from '../model/ports/git.ts';
import { baseline, forgetBaseline, keptBaseline, type Keeping } from './baselines.ts';
import type { EffectContext, World } from './world.ts';

const trustedSchema = z.record(z.string(), z.string());

/**
 * Returns a function to call afterwards, which reports any change to the hooks or the trusted config.
 * Until that has found none, the ticket's work is read and saved with the filters as they are now.
 */
export async function watchTrust(
  context: EffectContext,
  worktree: Worktree,
  name: string,
): Promise<Result<() => Promise<Result<Report | undefined>>>> {
  const { world, state, effectId } = context;
  const [before, unpinned] = await Promise.all([
    baseline(context, `${name}.trusted`, trustedSchema, () => worktree.trusted()),
    worktree.pinFilters(effectId),
  ]);
  if (failed(before)) return before;
  if (unpinned) return unpinned;
  return async () => {
    const detail = whatChanged(before, await worktree.trusted());
    if (failed(detail)) return detail;
    if (detail !== undefined) return { type: 'blocked', reason: 'trust-changed', detail };
    return (
      (await world.worktrees.unpinFilters(state.work.marker, (key) => key === effectId)) ??
      forgetBaseline(context, `${name}.trusted`)
    );
  };
}

/** For an effect that takes the work further: if one before it found a change, a person has accepted that. */
export function acceptAnsweredChanges({ world, state }: EffectContext): Promise<Result> {
  return world.worktrees.unpinFilters(
    state.work.marker,
    (key) => !state.pending.some(({ id }) => id === key),
  );
}

/**
 * The same watch for checks that run with no ticket. `trustChange` says afterwards what changed, if anything.
 * With `keeping`, a run that follows a crash goes on with the earlier one's watch.
 */
export function watchBench(
  { worktrees }: World,
  bench: Bench,
  base: string,
  keeping?: Keeping,
): { bench: Bench; trustChange: () => Promise<Result<string | undefined>> } {
  const measure = () => worktrees.trusted();
  let before: Trusted | undefined;
  const checkOut: Bench['checkOut'] = async (commit) => {
    if (!before) {
      // As for a ticket, the base's own `setup` may install hooks, which husky does in every new clone.
      const onBase = await bench.checkOut(base);
      if (failed(onBase)) return onBase;
      const now = await (keeping ? baseline(keeping, 'trusted', trustedSchema, measure) : measure());
      if (failed(now)) return now;
      before = now;
      if (commit === base) return onBase;
    }
    return bench.checkOut(commit);
  };
  return {
    bench: { ...bench, checkOut },
    async trustChange() {
      // Even a run that had nothing to check out ends the watch that a killed one began.
      before ??= keeping && (await keptBaseline(keeping, 'trusted', trustedSchema));
      if (!before) return undefined;
      return whatChanged(before, await measure()) ?? (keeping && forgetBaseline(keeping, 'trusted'));
    },
  };
}

function whatChanged(before: Trusted, after: Result<Trusted>): Result<string | undefined> {
  if (failed(after)) return after;
  const changed = Object.keys({ ...before, ...after }).filter((key) => before[key] !== after[key]);
  return changed.length > 0 ? `Changed: ${changed.join(', ')}.` : undefined;
}
