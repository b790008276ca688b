// Questions about a ticket's state that both the CLI and the editor ask.
import path from 'node:path';
import type { Project } from '../../model/project.ts';
import type { Phase } from '../../model/state.ts';
import type { TicketView, TransitionView } from '../../model/views.ts';

/** Whether the ticket is unfinished but not running, so that `resume` would continue it. */
export function isSuspended({ condition }: TicketView): boolean {
  return ['paused', 'stopped', 'interrupted'].includes(condition);
}

/** A ticket that has ended can still be resumed if the tracker has not been updated yet. So can one that was taken over. */
export function mayResume(ticket: TicketView): boolean {
  return isSuspended(ticket) || ticket.isTakenOver === true || ticket.nextCommand === 'resume';
}

/** The last phase in which work was done, which is where an escalated or aborted ticket is shown. */
export function lastPhaseOf(
  { phase, gateRuns, recent }: TicketView,
  journal: readonly TransitionView[] = recent,
): Phase {
  const visitedPhases = [...journal.flatMap(({ from, to }) => [from, to]), phase];
  const lastWorkingPhase = visitedPhases.findLast((each) => each !== 'escalated' && each !== 'idle');
  return lastWorkingPhase ?? (gateRuns.length > 0 ? 'verifying' : 'implementing');
}

/** The top folder of a ticket's worktree. It is undefined once the ticket has ended, as it may be reused. */
export function worktreeRootOf({ folder, root }: Project, { worktree, outcome }: TicketView) {
  return worktree === null || outcome ? undefined : path.resolve(worktree, path.relative(folder, root));
}
