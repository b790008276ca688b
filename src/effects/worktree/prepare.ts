import { failed } from '../../model/failure.ts';
import type { EffectHandler } from '../context.ts';
import { recallFromMemoryBank } from '../memory.ts';
import { acquireMainWorktree } from './acquire.ts';
import { recordExpectedWorktree } from './unexpected-changes.ts';

/** Creates the run's worktree and branch. Meanwhile it looks up what earlier tickets have learned. */
export const prepare: EffectHandler<'prepare'> = async (context) => {
  const [acquired] = await Promise.all([acquireMainWorktree(context), recallFromMemoryBank(context)]);
  if (failed(acquired)) return acquired;
  const { worktree } = acquired;
  const worktreeSnapshot = acquired.snapshot ?? (await worktree.snapshot());
  if (failed(worktreeSnapshot)) return worktreeSnapshot;
  const problem = await recordExpectedWorktree(context, worktreeSnapshot);
  return problem ?? { type: 'prepared', worktree: worktree.dir, worktreeSnapshot };
};
