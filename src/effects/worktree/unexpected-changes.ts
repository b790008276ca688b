// Detects changes to a run's worktree that no step made. tflo records a snapshot after each piece of work,
// and compares with it before the next. It removes that record while anything may write, so that the edits of
// an interrupted step are not reported.
import type { EffectResult } from '../../model/event.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { WorktreeSnapshot, Worktree } from '../../model/ports/worktrees.ts';
import { checkpointsFor } from '../checkpoints.ts';
import { blocked, type EffectContext } from '../context.ts';

/** Call before anything writes in the worktree. */
export function expectChanges(context: EffectContext): Promise<undefined> {
  return checkpointsFor(context).expectedWorktree.remove();
}

/** Call after the writing is done. Pass the snapshot if it is already known. */
export async function recordExpectedWorktree(
  context: EffectContext,
  knownSnapshot?: WorktreeSnapshot,
): Promise<Result> {
  const { services, state } = context;
  const snapshot =
    knownSnapshot ?? (await (await services.worktrees.findHeld(state.work.marker))?.snapshot());
  if (failed(snapshot) || !snapshot) return snapshot;
  await checkpointsFor(context).expectedWorktree.write(snapshot);
  return undefined;
}

export function readExpectedWorktree(context: EffectContext): Promise<WorktreeSnapshot | undefined> {
  return checkpointsFor(context).expectedWorktree.read();
}

/**
 * Escalates if the worktree has unexpected changes, or acts on the person's answer about them. If it found no
 * change, it returns the snapshot for the caller to reuse.
 */
export async function checkForUnexpectedChanges(
  context: EffectContext,
): Promise<Result<EffectResult | Pick<EffectContext, 'worktreeSnapshot'>>> {
  const { services, state } = context;
  const expected = await readExpectedWorktree(context);
  const worktree =
    expected && !state.byHand ? await services.worktrees.findHeld(state.work.marker) : undefined;
  if (!expected || !worktree) return {};
  const snapshot = context.worktreeSnapshot ?? (await worktree.snapshot());
  if (failed(snapshot)) return snapshot;
  if (snapshot.tree === expected.tree) return { worktreeSnapshot: snapshot };
  if (state.strays === 'keep') return (await recordExpectedWorktree(context, snapshot)) ?? {};
  if (state.strays === 'set-aside') return (await setAside(context, worktree, expected)) ?? {};
  const detail = await describeChangedFiles(context, expected.tree, snapshot.tree);
  return blocked('unexplained', detail);
}

/** Saves the worktree's files on a new branch, and then resets the worktree to a snapshot. */
export async function setAside(
  context: EffectContext,
  worktree: Worktree,
  to: WorktreeSnapshot,
): Promise<Result> {
  const branch = await worktree.saveAside();
  if (failed(branch)) return branch;
  context.notify(`The changes are set aside on the branch ${branch}.`);
  return worktree.restore(to);
}

export async function describeChangedFiles(
  { services }: EffectContext,
  before: string,
  after: string,
): Promise<string> {
  const files = await services.repository.changedFiles(before, after);
  const names = failed(files) ? [] : files.slice(0, 10).map(({ path }) => path);
  return `Changed: ${names.join(', ') || "the branch's commits"}.`;
}
