// Works out how far a ticket has come through its phases. The Tickets view and the panel both draw the result.
import { lastPhaseOf } from '../api/views/ticket-status.ts';
import { isDelivered } from '../model/run.ts';
import type { TicketView, TransitionView } from '../model/views.ts';

export interface PhaseView {
  phase: 'implementing' | 'verifying' | 'pr-ready';
  label: string;
  /**
   * `here` is the current phase. A past Verify can be `failed` or `skipped`, as a draft is published without a
   * pass.
   */
  progress: 'done' | 'failed' | 'skipped' | 'here' | 'ahead';
}

const phaseOrder: PhaseView['phase'][] = ['implementing', 'verifying', 'pr-ready'];

export function phasesOf(ticket: TicketView, journal?: readonly TransitionView[]): PhaseView[] {
  const { kind, outcome, gateRuns } = ticket;
  const lastPhase = lastPhaseOf(ticket, journal);
  const currentIndex = isDelivered(outcome)
    ? phaseOrder.length
    : phaseOrder.findIndex((phase) => phase === lastPhase);
  const last = gateRuns.at(-1);
  const gate = last === undefined ? 'skipped' : last.pass ? 'done' : 'failed';
  return phaseOrder
    .map((phase, index): PhaseView => {
      const pastResult = phase === 'verifying' ? gate : 'done';
      return {
        phase,
        label: labelOf(ticket, phase),
        progress: index < currentIndex ? pastResult : index === currentIndex ? 'here' : 'ahead',
      };
    })
    .filter(({ phase }) => kind !== 'dispatch' || phase !== 'verifying');
}

function labelOf({ kind, rework, ending }: TicketView, phase: PhaseView['phase']): string {
  if (phase === 'verifying') return 'Verify';
  if (phase === 'implementing') return kind === 'dispatch' ? 'Read' : 'Implement';
  return rework ? 'Push' : { 'pull-request': 'Pull request', branch: 'Branch', comment: 'Comment' }[ending];
}
