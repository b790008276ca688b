import type { ClaimPreview } from '../../model/views.ts';
import * as backfilling from '../../runtime/backfill.ts';
import * as useCases from '../../runtime/start.ts';
import type { Handled, ProjectContext } from '../context.ts';
import { confirm } from '../prompts.ts';
import { previewText, runReply } from '../render/run.ts';

type Flags = Pick<useCases.StartOptions, 'pick' | 'type'>;

export async function start({ project, terminal }: ProjectContext, { pick, type }: Flags): Handled {
  return runReply(terminal, await useCases.start(project, { pick, type }));
}

export async function triage(
  { project, terminal }: ProjectContext,
  { pick, type, yes }: Flags & { yes?: boolean },
): Handled {
  const ask = (preview: ClaimPreview) => confirm(terminal, previewText(preview), 'Claim this ticket?');
  return runReply(
    terminal,
    await useCases.start(project, { pick, type, stopAfter: 'claim', confirm: yes ? undefined : ask }),
  );
}

export async function backfill(
  { project, terminal }: ProjectContext,
  options: backfilling.BackfillOptions,
): Handled {
  return runReply(terminal, await backfilling.backfill(project, options));
}
