// What a ticket takes from those before it.
import { lookUp } from '../../memory/notebook.ts';
import { failed } from '../../model/failure.ts';
import { maxMemoryLength } from '../../model/notes.ts';
import type { LiveStep } from '../../model/steps.ts';
import type { Ticket } from '../../model/ticket.ts';
import { bullets } from '../../support/markdown.ts';
import { clip, oneLine } from '../../support/text.ts';
import type { EffectContext } from '../context.ts';
import { storedTicket } from '../ticket/read.ts';
import type { Input } from './inputs.ts';

const recalledFile = 'recalled.md';

const wordsOf = ({ title, description, criteria }: Ticket) =>
  [title, description, ...criteria.map(({ text }) => text)].join('\n');

export async function recall(context: EffectContext): Promise<void> {
  const { services, artifacts, scope, notify } = context;
  const bank = await services.memoryBank();
  const ticket = bank && context.state.work.kind !== 'dispatch' ? await storedTicket(context) : undefined;
  const found = ticket && (await bank?.recall(wordsOf(ticket), scope));
  if (failed(found)) return found.kind === 'cancelled' ? undefined : notify(`${found.cause} ${found.fix}`);
  if (found?.length)
    await artifacts.write(
      recalledFile,
      clip(bullets(found.map((text) => oneLine(text, 600))), maxMemoryLength),
    );
}

/** A reviewer comes to a commit fresh, a post may be public, and a skill has nothing to do with earlier tickets. */
export async function memoryFor(
  { services, state, artifacts }: EffectContext,
  step: LiveStep,
  ticket: Ticket,
): Promise<Input[]> {
  if (step.judges || step.posts || state.work.kind === 'skill') return [];
  const recalled = await artifacts.read(recalledFile);
  return [
    ...(await lookUp(services.layout, wordsOf(ticket))),
    ...(recalled ? [{ name: recalledFile, text: recalled }] : []),
  ];
}
