// One step ends by looking at the worktree, and the next begins by it. In a large repository that is most of
// tflo's own time, so the second takes the first one's word. An edit in the moment between the two is then
// put down to the next step, just as one a moment later would be.
import { failed, type Result } from '../../model/failure.ts';
import type { Snapshot, Worktree } from '../../model/ports/worktrees.ts';
import type { Artifacts } from '../../store/artifacts.ts';
import type { EffectContext } from '../context.ts';

const maxAgeMs = 500;

/** Each owner of a ticket makes its own `Artifacts`, so no look outlives a pause or a question. */
const latest = new WeakMap<Artifacts, { snapshot: Snapshot; atMs: number }>();

export async function lookAt(context: EffectContext, worktree: Worktree): Promise<Result<Snapshot>> {
  const snapshot = await worktree.snapshot();
  if (failed(snapshot)) forgetLook(context);
  else keepLook(context, snapshot);
  return snapshot;
}

export function keepLook({ artifacts }: EffectContext, snapshot: Snapshot): void {
  latest.set(artifacts, { snapshot, atMs: Date.now() });
}

export async function recentLookAt(context: EffectContext, worktree: Worktree): Promise<Result<Snapshot>> {
  const look = latest.get(context.artifacts);
  // By the time of day, which unlike a timer goes on through a laptop's sleep.
  return look && Math.abs(Date.now() - look.atMs) < maxAgeMs ? look.snapshot : lookAt(context, worktree);
}

/** Before anything runs that could write. */
export function forgetLook({ artifacts }: EffectContext): void {
  latest.delete(artifacts);
}
