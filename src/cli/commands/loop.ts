import * as useCases from '../../loop/loop.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { runReply } from '../render/run.ts';

export async function loop(
  { project, terminal }: ProjectContext,
  count: number,
  flags: Omit<useCases.LoopOptions, 'count'>,
): Handled {
  return runReply(terminal, await useCases.loop(project, { ...flags, count }));
}
