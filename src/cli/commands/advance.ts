import * as advance from '../../api/use-cases/advance.ts';
import * as interrupt from '../../api/use-cases/interrupt.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { ClaimPreview, RunView } from '../../model/views.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { confirm } from '../prompts.ts';
import { previewText, runReply } from '../render/run.ts';
import { exitCodes } from '../reply.ts';

const command =
  (useCase: (project: Project, id?: string) => Promise<Result<RunView>>) =>
  async ({ project, terminal }: ProjectContext, id?: string): Handled =>
    runReply(terminal, await useCase(project, id));

export const implement = command(advance.implement);
export const createPr = command(advance.createPr);
export const resume = command(advance.resume);

/** It did what it was asked, so it exits 0. The command that it stopped exits 4. */
export async function pause(context: ProjectContext, id?: string): Handled {
  const reply = await command(interrupt.pause)(context, id);
  return failed(reply) ? reply : { ...reply, exitCode: exitCodes.done };
}

export async function abort(
  { project, terminal }: ProjectContext,
  id: string | undefined,
  { yes, reason }: { yes?: boolean; reason?: string },
): Handled {
  const ask = (preview: ClaimPreview) =>
    confirm(terminal, previewText(preview), 'Give this ticket back? Any work stays on its branch.');
  return runReply(terminal, await interrupt.abort(project, { id, reason, confirm: yes ? undefined : ask }));
}

export async function answer(
  { project, terminal }: ProjectContext,
  reply: { option: string; id?: string; note?: string },
): Handled {
  return runReply(terminal, await advance.answer(project, reply));
}

export async function verify({ project, terminal }: ProjectContext, id?: string, except?: string[]): Handled {
  return runReply(terminal, await advance.verify(project, id, except));
}
