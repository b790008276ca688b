// The ticket that Set Up writes on an empty local board.
import path from 'node:path';
import { addTickets } from '../integrations/local/add-tickets.ts';
import { listTickets } from '../integrations/local/file-names.ts';
import { failed, type Result } from '../model/failure.ts';
import { defaultListNames } from '../model/lists.ts';
import { ticketsFolder, type Project } from '../model/project.ts';

/** An unreadable folder counts as having tickets. The Board view then shows what is wrong with it. */
export function hasLocalTickets({ folder }: Project): Promise<boolean> {
  return listTickets(path.join(folder, ticketsFolder)).then(
    ({ numbered }) => numbered.size > 0,
    () => true,
  );
}

/** Returns the new ticket's file. */
export async function addFirstTicket(
  { folder, settings }: Project,
  title: string,
): Promise<Result<string | undefined>> {
  const list = settings.tracker.lists.todo ?? defaultListNames.todo;
  const empty = { description: '', labels: [], criteria: [], comments: [], blockedBy: [] };
  const added = await addTickets(path.join(folder, ticketsFolder), [
    { ...empty, id: '1', position: 1, title, list },
  ]);
  return failed(added) ? added : added[0]?.file;
}
