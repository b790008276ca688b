import path from 'node:path';
import * as useCases from '../../runtime/request.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { runReply } from '../render/run.ts';

export async function flow(
  { project, terminal }: ProjectContext,
  options: Parameters<typeof useCases.flow>[1],
): Handled {
  return runReply(terminal, await useCases.flow(project, options));
}

export async function skill(
  { project, terminal }: ProjectContext,
  options: Parameters<typeof useCases.skill>[1],
): Handled {
  const scratch = options.scratch === undefined ? undefined : path.resolve(options.scratch);
  return runReply(terminal, await useCases.skill(project, { ...options, scratch }));
}
