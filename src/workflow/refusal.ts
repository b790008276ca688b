import { needsNote } from '../model/escalation.ts';
import type { Event } from '../model/event.ts';
import { failure, type Failure } from '../model/failure.ts';
import { nextAction } from '../model/next-action.ts';
import type { State } from '../model/state.ts';
import { oneLine } from '../support/text.ts';

/** The failure for an event that does not apply in this state. It tells the user what to do instead. */
export function explainRefusal(
  state: State | undefined,
  event: { type: Event['type']; option?: string },
): Failure {
  if (!state) return failure('usage', 'That ticket has not been claimed.', 'Run `tflo start`.');
  const { work, phase, escalation } = state;
  if (event.type === 'answer' && escalation) {
    const { option = '' } = event;
    if (needsNote(escalation, option)) {
      const byHand = escalation.toRead
        ? ` Or edit ${escalation.toRead} yourself, and then answer "approve".`
        : '';
      const fix = `Run \`tflo answer ${option} --note "…"\`.${byHand}`;
      return failure('usage', `"${option}" needs a note here.`, fix);
    }
    const cause = `"${oneLine(option)}" is not an option for ticket ${work.id}.`;
    const options = escalation.options.map(({ id }) => id).join(', ');
    return failure('usage', cause, `Answer with one of: ${options}.`);
  }
  const situation = phase === 'idle' ? 'has ended' : `is ${phase}`;
  const causes: Partial<Record<Event['type'], string>> = {
    claim: `Ticket ${work.id} is already claimed, and ${situation}.`,
    answer: `Ticket ${work.id} has no open question: it ${situation}.`,
    'take-over': `Ticket ${work.id} cannot be taken over: it ${phase === 'idle' ? situation : 'has no files to work on'}.`,
    verify: `Ticket ${work.id} cannot be verified now: it ${situation}.`,
  };
  const cause = causes[event.type] ?? `"${event.type}" does not apply to ticket ${work.id}: it ${situation}.`;
  return failure('usage', cause, nextAction(state).advice);
}
