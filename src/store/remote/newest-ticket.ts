import type { Entry } from '../../model/entry.ts';
import { failed, isTransient, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Services } from '../../model/services.ts';
import { heldBy, ticketClaim } from './claims.ts';
import { newestJournal } from './other-machines.ts';
import { look, rivalFor } from './remote-state.ts';

/**
 * For a command that would change the ticket. If another machine has it, taking the claim says so.
 * Offline, the journal here stands in, so that a running ticket can be paused.
 */
export async function newestTicket(
  project: Project,
  services: Services,
  id: string,
  local: Result<Entry[]>,
): Promise<Result<Entry[]>> {
  const seen = await look(services, { remembers: true });
  if (failed(seen)) return isTransient(seen) && !failed(local) ? local : seen;
  const entries = await newestJournal(project, seen, id);
  if (failed(entries) || entries.length > 0) return entries;
  const rival = rivalFor(seen, ticketClaim(id));
  return rival ? heldBy(ticketClaim(id), rival) : local;
}
