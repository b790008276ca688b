// A ticket's phases, what they are called and how far it has come. The tree and the panel both draw these.
import { lastPhaseOf } from '../api/views/ticket-status.ts';
import type { TicketView, TransitionView } from '../model/views.ts';
import { isDelivered } from '../model/work.ts';

export interface PhaseView {
  phase: 'implementing' | 'verifying' | 'pr-ready';
  label: string;
  /** Of those behind it, only Verify is ever less than `done`: a draft is published without a pass. */
  standing: 'done' | 'failed' | 'skipped' | 'here' | 'ahead';
}

const cycle: PhaseView['phase'][] = ['implementing', 'verifying', 'pr-ready'];

export function phasesOf(ticket: TicketView, journal?: readonly TransitionView[]): PhaseView[] {
  const { kind, outcome, gateRuns } = ticket;
  const worked = lastPhaseOf(ticket, journal);
  const at = isDelivered(outcome) ? cycle.length : cycle.findIndex((phase) => phase === worked);
  const last = gateRuns.at(-1);
  const gate = last === undefined ? 'skipped' : last.pass ? 'done' : 'failed';
  return cycle
    .map((phase, index): PhaseView => {
      const behind = phase === 'verifying' ? gate : 'done';
      return {
        phase,
        label: labelOf(ticket, phase),
        standing: index < at ? behind : index === at ? 'here' : 'ahead',
      };
    })
    .filter(({ phase }) => kind !== 'dispatch' || phase !== 'verifying');
}

function labelOf({ kind, rework, ending }: TicketView, phase: PhaseView['phase']): string {
  if (phase === 'verifying') return 'Verify';
  if (phase === 'implementing') return kind === 'dispatch' ? 'Read' : 'Implement';
  return rework ? 'Push' : { 'pull-request': 'Pull request', branch: 'Branch', comment: 'Comment' }[ending];
}
