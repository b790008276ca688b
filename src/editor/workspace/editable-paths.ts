import path from 'node:path';
import { fileURLToPath } from 'node:url';
import { worktreeTop } from '../../api/worktree-top.ts';
import type { TicketView } from '../../model/views.ts';
import type { Folder } from './folder.ts';

/**
 * The files and folders that a person may edit and that work on these tickets reads: the settings, and each
 * ticket's worktree, artifacts and local card. `withBoard` adds all the cards of a local board.
 */
export function editablePaths(folder: Folder, tickets: readonly TicketView[], withBoard = false): string[] {
  const { project } = folder;
  const hasLocalBoard = project?.settings.tracker.kind === 'local';
  return [
    path.join(folder.path, 'tflo.json'),
    withBoard && hasLocalBoard && path.join(folder.path, 'tickets'),
    ...tickets.flatMap((ticket) => [
      project && worktreeTop(project, ticket),
      ticket.folder,
      ticket.url?.startsWith('file:') && fileURLToPath(ticket.url),
    ]),
  ].filter((each) => typeof each === 'string');
}
