// Looks up what earlier tickets have learned, for this ticket's prompts.
import { lookUp } from '../../memory/notebook.ts';
import { failed } from '../../model/failure.ts';
import { maxMemoryLength } from '../../model/notes.ts';
import type { RunStep } from '../../model/steps.ts';
import type { Ticket } from '../../model/ticket.ts';
import { bullets } from '../../support/markdown.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { storedTicket } from '../ticket/read.ts';
import type { StepInput } from '../steps/step-artifacts.ts';

const recalledFile = 'recalled.md';

const searchTextOf = ({ title, description, criteria }: Ticket) =>
  [title, description, ...criteria.map(({ text }) => text)].join('\n');

/** Queries the memory bank once for the run, and stores the result. A failure is only a warning. */
export async function recallFromMemoryBank(context: EffectContext): Promise<void> {
  const { services, artifacts, scope, notify } = context;
  const bank = await services.memoryBank();
  const ticket = bank && context.state.work.kind !== 'dispatch' ? await storedTicket(context) : undefined;
  const found = ticket && (await bank?.recall(searchTextOf(ticket), scope));
  if (failed(found)) return found.kind === 'cancelled' ? undefined : notify(`${found.cause} ${found.fix}`);
  if (found?.length)
    await artifacts.write(
      recalledFile,
      clip(bullets(found.map((text) => oneLine(text, 600))), maxMemoryLength),
    );
}

/**
 * The notes for a step's prompt. There are none for a review, which must be unbiased, for a comment, which
 * may be public, or for a skill, which is unrelated to earlier tickets.
 */
export async function memoryFor(
  { services, state, artifacts }: EffectContext,
  step: RunStep,
  ticket: Ticket,
): Promise<StepInput[]> {
  if (step.judges || step.posts || state.work.kind === 'skill') return [];
  const recalled = await artifacts.read(recalledFile);
  return [
    ...(await lookUp(services.layout, searchTextOf(ticket))),
    ...(recalled ? [{ name: recalledFile, text: recalled }] : []),
  ];
}
