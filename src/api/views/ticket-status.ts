// Where a ticket stands, by its view.
import type { Phase } from '../../model/state.ts';
import type { TicketView, TransitionView } from '../../model/views.ts';

/** It is unfinished, and `resume` would go on with it. */
export function isResting({ condition }: TicketView): boolean {
  return ['paused', 'stopped', 'interrupted'].includes(condition);
}

/** One that has ended may still have its card to update. */
export function mayResume(ticket: TicketView): boolean {
  return isResting(ticket) || ticket.nextCommand === 'resume';
}

/** An escalated or abandoned ticket stands where it last worked. */
export function lastPhaseOf(
  { phase, gateRuns, recent }: TicketView,
  journal: readonly TransitionView[] = recent,
): Phase {
  const passed = [...journal.flatMap(({ from, to }) => [from, to]), phase];
  const worked = passed.findLast((each) => each !== 'escalated' && each !== 'idle');
  return worked ?? (gateRuns.length > 0 ? 'verifying' : 'implementing');
}
