// Checks that a read-only step leaves the worktree as it found it, and undoes its changes if a person asks.
import { failed, type Result } from '../../model/failure.ts';
import type { WorktreeSnapshot, Worktree } from '../../model/ports/worktrees.ts';
import { withLock } from '../../support/lock.ts';
import { checkpointsFor, snapshotSchema } from '../checkpoints.ts';
import { blocked, type Obstacle, type EffectContext } from '../context.ts';
import { acquireMainWorktree } from '../worktree/acquire.ts';
import { describeChangedFiles, expectChanges, setAside } from '../worktree/unexpected-changes.ts';

/** The worktree for an agent's step. Only a read-only step has the optional fields. */
export interface StepWorktree {
  worktree: Worktree;
  /** The worktree before the step, and so also after it unless `findFileChanges` escalates. */
  worktreeSnapshot?: WorktreeSnapshot;
  findFileChanges?: () => Promise<Obstacle>;
}

export function watchReadOnlyStep(context: EffectContext, step: string): Promise<Result<StepWorktree>> {
  const checkpoints = checkpointsFor(context);
  const baseline = checkpoints.baseline(`${step}.files`, snapshotSchema);

  async function compare(worktree: Worktree, before: WorktreeSnapshot): Promise<Obstacle> {
    const after = await worktree.snapshot();
    if (failed(after)) return after;
    if (after.head === before.head && after.tree === before.tree) return baseline.remove();
    await checkpoints.undoPoint(step).write({ run: context.state.steps[step]?.run ?? 1, snapshot: before });
    await expectChanges(context);
    const detail = await describeChangedFiles(context, before.tree, after.tree);
    return blocked('read-only-wrote', detail);
  }

  async function takeBaseline(): Promise<Result<StepWorktree>> {
    const acquired = await acquireMainWorktree(context);
    if (failed(acquired)) return acquired;
    const { worktree, snapshot } = acquired;
    // The step cannot write, so any change is a person's, which the next effect looks for.
    if ((await context.services.processes.isConfined()) && !(await baseline.read()))
      return (await resolveReadOnlyChanges(context, worktree)) ?? { worktree };
    const before = await baseline.readOrMeasure(
      async () => (await resolveReadOnlyChanges(context, worktree)) ?? snapshot ?? worktree.snapshot(),
    );
    if (failed(before)) return before;
    return { worktree, worktreeSnapshot: before, findFileChanges: () => compare(worktree, before) };
  }

  // Parallel steps take a lock, so that none takes its snapshot while another is restoring the worktree.
  const { signal } = context.scope;
  return withLock(context.artifacts.pathOf('steps/turn'), takeBaseline, { timeoutMs: Infinity, signal });
}

/**
 * Acts on a person's answer about a read-only step's changes. The answer `retry` started a new run of the step,
 * so the changes are set aside. After `continue` the run's number is the same, and they stay. They also stay if a
 * person has taken over, since the worktree is then theirs.
 */
export async function resolveReadOnlyChanges(context: EffectContext, worktree: Worktree): Promise<Result> {
  for (const [step, { run }] of Object.entries(context.state.steps)) {
    const undoPoint = checkpointsFor(context).undoPoint(step);
    const undo = await undoPoint.read();
    if (!undo) continue;
    const isKept = undo.run === run || context.state.byHand === 'take-over';
    const problem = isKept ? undefined : await setAside(context, worktree, undo.snapshot);
    if (problem) return problem;
    await undoPoint.remove();
  }
  return undefined;
}
