// Computes the panel's diagram: a box for each phase, and the paths for a retry and for an escalation.
import type { PanelPath, PanelTicket, PhaseBox } from '../../api/views/panel-messages.ts';
import type { TicketView, TransitionView } from '../../model/views.ts';
import { isDelivered } from '../../model/work.ts';
import { plural, shortId } from '../../support/text.ts';
import { phasesOf } from '../phases.ts';

const details = { implementing: implementDetail, verifying: verifyDetail, 'pr-ready': publishDetail };

export function stagesOf(ticket: TicketView, journal: readonly TransitionView[]): PhaseBox[] {
  const { condition, escalation } = ticket;
  // These two questions are a normal part of a run, so the phase is not shown as failed.
  const isUsual = escalation?.reason === 'approval' || escalation?.reason === 'unclear';
  const isOver = (condition === 'escalated' && !isUsual) || condition === 'ended';
  const here = condition === 'running' ? 'running' : isOver ? 'failed' : 'held';
  return phasesOf(ticket, journal).map(({ phase, label, progress }) => ({
    label,
    status: progress === 'here' ? here : progress,
    detail: details[phase](ticket, progress === 'here'),
  }));
}

export function pathsOf(ticket: TicketView): Pick<PanelTicket, 'retry' | 'escalation'> {
  const { kind, phase, condition, attempt, maxAttempts } = ticket;
  const hasEnded = condition === 'ended';
  const retry: PanelPath =
    attempt > 1
      ? {
          status: phase === 'implementing' ? 'live' : 'taken',
          label: `Retry ${attempt - 1} of ${maxAttempts - 1}`,
        }
      : { status: 'unused', label: `Up to ${plural(maxAttempts - 1, 'retry', 'retries')}` };
  // A path that can no longer be taken is not drawn.
  const lacksRetry = kind === 'dispatch' || (attempt === 1 && (hasEnded || maxAttempts === 1));
  const escalation: PanelPath =
    condition === 'escalated'
      ? { status: 'live', label: 'Needs your answer' }
      : { status: 'unused', label: 'Asks you if stuck' };
  return { retry: lacksRetry ? undefined : retry, escalation: hasEnded ? undefined : escalation };
}

function implementDetail({ kind, steps, step, attempt, maxAttempts }: TicketView, isHere: boolean): string {
  if (kind === 'dispatch') return steps[0]?.label ?? '';
  // The parts of a step run in parallel, so several steps can be running.
  const now = steps.filter(({ id, status }) => id === step || status === 'running');
  const label = isHere && now.map((each) => each.label).join(', ');
  return `${label ? `${label}, attempt` : 'Attempt'} ${attempt} of ${maxAttempts}`;
}

function verifyDetail({ gateRuns, condition }: TicketView, isHere: boolean): string {
  const last = gateRuns.at(-1);
  if (isHere && condition === 'running') return `Gate run ${(last?.run ?? 0) + 1}`;
  if (!last) return '';
  const failures = gateRuns.filter(({ pass }) => !pass).length;
  return last.pass
    ? `${shortId(last.commit)} passed`
    : failures === 1
      ? 'Failed once'
      : `Failed ${failures} times`;
}

function publishDetail({ outcome, rework, fate }: TicketView): string {
  if (outcome?.kind === 'comment') return 'Posted';
  if (rework) return `#${rework.pull.number} ${fate ?? (isDelivered(outcome) ? 'updated' : 'is open')}`;
  if (outcome?.kind === 'branch') return 'Ready for review';
  if (outcome?.kind !== 'pull-request') return '';
  return outcome.number
    ? `#${outcome.number} ${fate ?? (outcome.draft ? 'opened as a draft' : 'opened')}`
    : 'Written as a file';
}
