// A role that may only read must leave the worktree as it found it.
import * as z from 'zod';
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Snapshot, Worktree } from '../../model/ports/worktrees.ts';
import { withLock } from '../../support/lock.ts';
import { baseline, forgetBaseline } from '../checkpoints.ts';
import type { EffectContext } from '../context.ts';
import { readyWorktree } from '../worktree/acquire.ts';
import { lookAt, recentLookAt } from '../worktree/snapshot-cache.ts';
import { changesBetween, expectChanges, setAside, snapshotSchema } from '../worktree/unexpected-changes.ts';

/** Where to return to, if a read-only role wrote and the person chooses to discard that. */
const undoSchema = z.object({ run: z.number(), snapshot: snapshotSchema });

const undoFile = (step: string) => `steps/${step}.undo.json`;

interface Watched {
  worktree: Worktree;
  /** To call afterwards. It reports if the worktree has changed. */
  fileChange: () => Promise<Result<EffectResult | undefined>>;
}

/** Steps that run side by side take turns here, so that none measures a worktree that another is mending. */
export function readOnlyWorktree(context: EffectContext, step: string): Promise<Result<Watched>> {
  const watch = async (): Promise<Result<Watched>> => {
    const worktree = await readyWorktree(context);
    if (failed(worktree)) return worktree;
    const measure = async () =>
      (await settleStrayChanges(context, worktree)) ?? recentLookAt(context, worktree);
    const before = await baseline(context, `${step}.files`, snapshotSchema, measure);
    return failed(before) ? before : { worktree, fileChange: () => compare(context, worktree, step, before) };
  };
  return withLock(context.artifacts.pathOf('steps/turn'), watch, {
    timeoutMs: Infinity,
    signal: context.scope.signal,
  });
}

async function compare(
  context: EffectContext,
  worktree: Worktree,
  step: string,
  before: Snapshot,
): Promise<Result<EffectResult | undefined>> {
  const after = await lookAt(context, worktree);
  if (failed(after)) return after;
  if (after.head === before.head && after.tree === before.tree)
    return forgetBaseline(context, `${step}.files`);
  await context.artifacts.writeJson(undoFile(step), {
    run: context.state.steps[step]?.run ?? 1,
    snapshot: before,
  });
  await expectChanges(context);
  return {
    type: 'blocked',
    reason: 'read-only-wrote',
    detail: await changesBetween(context, before.tree, after.tree),
  };
}

/** Acts on the answer about a read-only role's changes: `retry` began a new run, and `continue` did not. */
export async function settleStrayChanges(context: EffectContext, worktree: Worktree): Promise<Result> {
  const { state, artifacts } = context;
  for (const [step, { run }] of Object.entries(state.steps)) {
    const undo = undoSchema.safeParse(await artifacts.readJson(undoFile(step))).data;
    if (!undo) continue;
    const problem = undo.run === run ? undefined : await setAside(context, worktree, undo.snapshot);
    if (problem) return problem;
    await artifacts.remove(undoFile(step));
  }
  return undefined;
}
