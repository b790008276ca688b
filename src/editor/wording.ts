// Describes a ticket and its phases in words and icons, the same way in every view. A ticket's `fate` says whether
// its pull request has since been merged or closed.
import { lastPhaseOf } from '../api/views/ticket-status.ts';
import { formatDollars } from '../model/budget.ts';
import { isDelivered } from '../model/run.ts';
import type { Posted } from '../model/state.ts';
import type { StepView, TicketView, TransitionView } from '../model/views.ts';
import { plural } from '../support/text.ts';
import { reworkName } from '../support/ticket-wording.ts';
import { duration, localDay, localTime } from '../support/time.ts';
import { failureText, inEditorWords } from './advice.ts';
import { pullOf } from './ticket-actions.ts';

/** Examples: `verifying 2/3`, `implementing 1/3, paused`, `rework 1, verifying 1/3`, `pull request #7`. */
export function stateText(ticket: TicketView): string {
  const { condition, escalation } = ticket;
  if (condition === 'ended') return outcomeText(ticket);
  if (escalation?.reason === 'approval') return 'awaiting approval';
  const phaseSaysAll = condition === 'running' || condition === 'escalated';
  const parts = [
    reworkText(ticket),
    phaseText(ticket),
    !phaseSaysAll && (condition === 'by-hand' ? 'by hand' : condition),
  ];
  return parts.filter(Boolean).join(', ');
}

function reworkText({ rework }: TicketView): string | undefined {
  return rework?.kind === 'rework' && !rework.isUncounted
    ? `rework ${rework.count}`
    : rework && reworkName(rework);
}

function phaseText({ kind, phase, attempt, maxAttempts, rework }: TicketView): string {
  // `dispatch` is the stored name for a job of the conductor, which reads and then posts a comment.
  if (kind === 'dispatch' && phase !== 'escalated') return phase === 'implementing' ? 'reading' : 'posting';
  if (phase === 'implementing' || phase === 'verifying') return `${phase} ${attempt}/${maxAttempts}`;
  if (phase === 'pr-ready' && rework?.pull) return 'pushing';
  // A flow or a skill may end without a pull request.
  return phase === 'pr-ready' && kind !== 'ticket' ? 'finishing' : phase;
}

/** Example: `draft pull request #7`. */
export function pullNameOf(ticket: TicketView): string {
  const { draft, number } = pullOf(ticket) ?? {};
  return `${draft && !ticket.fate ? 'draft ' : ''}pull request${number ? ` #${number}` : ''}`;
}

function outcomeText(ticket: TicketView): string {
  const { kind, outcome, rework, fate } = ticket;
  if (fate) return `${pullNameOf(ticket)} ${fate}`;
  if (rework && !rework.pull) return `follow-up ${isDelivered(outcome) ? 'done' : 'given up'}`;
  if (rework)
    return `${pullNameOf(ticket)}, ${reworkText(ticket) ?? ''} ${outcome?.kind === 'pull-request' ? 'pushed' : 'given up'}`;
  if (outcome?.kind === 'pull-request') return pullNameOf(ticket);
  if (outcome?.kind === 'comment') return commentText(outcome);
  if (outcome?.kind === 'branch') return 'proven';
  if (outcome?.kind === 'given-back' && kind !== 'ticket') return 'too vague';
  return outcome?.kind.replace('-', ' ') ?? 'ended';
}

function commentText({ type, size, parts: subTickets, isRefusal }: Posted): string {
  if (isRefusal) return 'asked for changes';
  if (subTickets?.length) return `split into ${plural(subTickets.length, 'part')}`;
  return type && size ? `triaged as ${size} ${type}` : 'commented';
}

/** Returns the name of a codicon, one of VS Code's built-in icons. */
export function iconOf(ticket: TicketView): string {
  const icons = {
    running: 'sync~spin',
    waiting: 'watch',
    paused: 'debug-pause',
    stopped: 'debug-pause',
    interrupted: 'debug-disconnect',
    'by-hand': 'edit',
    escalated: 'question',
    ended: endIconOf(ticket),
  };
  return icons[ticket.condition];
}

function endIconOf({ outcome, rework, fate }: TicketView): string {
  if (fate) return fate === 'merged' ? 'git-merge' : 'git-pull-request-closed';
  if (rework?.pull || outcome?.kind === 'pull-request') return 'git-pull-request';
  return outcome?.kind === 'branch' ? 'git-branch' : outcome?.kind === 'comment' ? 'comment' : 'discard';
}

/** What the user should know or do about a ticket, if anything. */
export function adviceOf(ticket: TicketView): string | undefined {
  const { kind, condition, problem, waitingUntil, outcome } = ticket;
  if (problem && waitingUntil)
    return `Waiting until ${timeText(waitingUntil)}. ${inEditorWords(problem.cause)}`;
  if (problem) return failureText(problem);
  if (condition === 'interrupted') return 'The work was cut short. Resume goes on from the last step.';
  if (condition === 'by-hand') return 'Make the change in the worktree, then verify it.';
  if (outcome?.kind === 'branch') return `Review the branch ${ticket.branch}. Nothing was pushed.`;
  if (outcome?.kind === 'given-back' && kind !== 'ticket')
    return (
      inEditorWords(`Too vague to act on. Run \`tflo ${kind}\` again, with what is missing: `) +
      outcome.reason
    );
  if (outcome?.kind === 'given-back') return `Given back as too vague: ${outcome.reason}`;
  if (outcome?.kind === 'not-claimed') return failureText(outcome.failure);
  if (outcome?.kind === 'aborted' && ticket.branchKept) return `Aborted; branch KEPT: ${ticket.branch}`;
  if (outcome?.kind === 'aborted' && kind === 'dispatch') return `Nothing was posted. ${outcome.reason}`;
  return undefined;
}

/** Formats time and cost. An unreported cost is left out and never shown as zero. */
export function spentText(
  { status, spentMs, usage }: Pick<StepView, 'status' | 'spentMs' | 'usage'>,
  isLowerBound = false,
): string {
  if (status !== 'done') return status === 'waiting' ? '' : status;
  const cost = usage.usd === undefined ? '' : formatDollars(usage.usd, isLowerBound);
  return [spentMs >= 100 && duration(spentMs), cost].filter(Boolean).join(' · ');
}

/** Formats a time, with its day unless that is today. */
export function timeText(at: string): string {
  const isToday = localDay(at) === localDay(new Date().toISOString());
  return isToday ? localTime(at) : `${localDay(at)} ${localTime(at)}`;
}

export interface PhaseView {
  phase: 'implementing' | 'verifying' | 'pr-ready';
  label: string;
  /** `here` is the current phase. A past Verify is `failed` or `skipped` if the work was published as a draft. */
  progress: 'done' | 'failed' | 'skipped' | 'here' | 'ahead';
}

const phaseOrder: PhaseView['phase'][] = ['implementing', 'verifying', 'pr-ready'];

/** Works out how far a ticket has come through its phases. */
export function phasesOf(ticket: TicketView, journal?: readonly TransitionView[]): PhaseView[] {
  const { kind, outcome, gateRuns } = ticket;
  const lastPhase = lastPhaseOf(ticket, journal);
  const currentIndex = isDelivered(outcome)
    ? phaseOrder.length
    : phaseOrder.findIndex((phase) => phase === lastPhase);
  const lastGateRun = gateRuns.at(-1);
  const gateResult = lastGateRun === undefined ? 'skipped' : lastGateRun.pass ? 'done' : 'failed';
  return phaseOrder
    .map((phase, index): PhaseView => {
      const pastResult = phase === 'verifying' ? gateResult : 'done';
      return {
        phase,
        label: phaseLabel(ticket, phase),
        progress: index < currentIndex ? pastResult : index === currentIndex ? 'here' : 'ahead',
      };
    })
    .filter(({ phase }) => kind !== 'dispatch' || phase !== 'verifying');
}

function phaseLabel({ kind, rework, ending }: TicketView, phase: PhaseView['phase']): string {
  if (phase === 'verifying') return 'Verify';
  if (phase === 'implementing') return kind === 'dispatch' ? 'Read' : 'Implement';
  return rework?.pull
    ? 'Push'
    : { 'pull-request': 'Pull request', branch: 'Branch', comment: 'Comment' }[ending];
}
