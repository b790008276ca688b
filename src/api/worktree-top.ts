import path from 'node:path';
import type { Project } from '../model/project.ts';
import type { TicketView } from '../model/views.ts';

/** The top of a ticket's worktree. None once the ticket has ended, as that may hold another's code by now. */
export function worktreeTop(
  { folder, root }: Project,
  { worktree, outcome }: TicketView,
): string | undefined {
  return worktree === null || outcome ? undefined : path.resolve(worktree, path.relative(folder, root));
}
