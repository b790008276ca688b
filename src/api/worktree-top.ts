import path from 'node:path';
import type { Project } from '../model/project.ts';
import type { TicketView } from '../model/views.ts';

/**
 * The top folder of a ticket's worktree. It is undefined once the ticket has ended, because the worktree may
 * have been reused.
 */
export function worktreeTop(
  { folder, root }: Project,
  { worktree, outcome }: TicketView,
): string | undefined {
  return worktree === null || outcome ? undefined : path.resolve(worktree, path.relative(folder, root));
}
