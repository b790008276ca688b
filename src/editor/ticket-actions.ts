// Decides which commands apply to a ticket, and what they can open. The palette, the menus, the pickers and the panel
// all use it.
import path from 'node:path';
import type { TicketAction } from '../api/views/panel-messages.ts';
import { isSuspended, mayResume } from '../api/views/ticket-status.ts';
import type { TicketView } from '../model/views.ts';
import { digest } from '../support/text.ts';

export const isActive = ({ condition }: TicketView) => condition !== 'ended';

/** The pull request that the work opened, is reworking, or reviews. */
export function pullOf(ticket: TicketView): { url: string; number?: number; draft?: boolean } | undefined {
  const { outcome, rework, subject, url } = ticket;
  if (outcome?.kind === 'pull-request') return outcome;
  return rework?.pull ?? (subject === 'pull' && url ? { url } : undefined);
}

export const appliesTo: Record<TicketAction, (ticket: TicketView) => boolean> = {
  answer: ({ condition }) => condition === 'escalated',
  resume: mayResume,
  implement: (ticket) => isSuspended(ticket) && ticket.phase === 'implementing',
  verify: (ticket) => ticket.condition === 'by-hand' || (isSuspended(ticket) && ticket.phase === 'verifying'),
  // A flow or a skill may end on its branch without a pull request, so it is offered Resume instead.
  createPr: (ticket) => isSuspended(ticket) && ticket.phase === 'pr-ready' && ticket.kind === 'ticket',
  pause: ({ condition }) => condition === 'running' || condition === 'waiting',
  rework: (ticket) => !isActive(ticket) && pullOf(ticket)?.number !== undefined && !ticket.fate,
  openPullRequest: (ticket) => pullOf(ticket) !== undefined,
  openSummary: (ticket) => !isActive(ticket) && ticket.document !== undefined,
  openWorktree: (ticket) => isActive(ticket) && ticket.worktree !== null,
  openCard: ({ url, subject }) => Boolean(url) && subject !== 'pull',
  abort: isActive,
};

export const allActions = Object.keys(appliesTo) as TicketAction[];

export function actionsFor(ticket: TicketView): TicketAction[] {
  return allActions.filter((action) => appliesTo[action](ticket));
}

/** Identifies a ticket's open question, so that a late answer is not applied to the next question. */
export function questionKey({ escalation, gateRuns, steps }: TicketView): string | undefined {
  const spentMs = steps.reduce((sum, step) => sum + step.spentMs, 0);
  // An approved brief (the ticket's summary) that is invalid is asked about again without any step running,
  // so only `why` differs.
  return escalation && `${escalation.reason}/${gateRuns.length}/${spentMs}/${digest(escalation.why)}`;
}

/** An artifact's name is its path relative to the ticket's folder. */
export function artifactName({ folder }: TicketView, file: string): string {
  return path.relative(folder, file);
}

/** Names the files that the ticket's steps wrote, oldest first. The editor opens no other file of a ticket by name. */
export function artifactsOf(ticket: TicketView): string[] {
  const { steps, escalation, document } = ticket;
  const namesFor = (file: string | null | undefined) => (file ? [artifactName(ticket, file)] : []);
  const fromSteps = steps.flatMap(({ artifact }) => namesFor(artifact));
  return [...new Set([...fromSteps, ...(escalation?.artifacts ?? []), ...namesFor(document?.file)])];
}
