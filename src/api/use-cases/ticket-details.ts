// The extra details that the editor's panel shows for a ticket, found without reading the whole journal.
import { lastProof } from '../../effects/stored-artifacts.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Proof } from '../../model/proof.ts';
import type { TransitionView } from '../../model/views.ts';
import { readTicketJournal } from '../../runtime/journals.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { readTail } from '../../store/journal-tail.ts';

export { readActivity } from '../../store/activity.ts';

interface TicketDetails {
  latest: TransitionView[];
  /** The proof from the last gate run. */
  proof: Proof | undefined;
}

export async function ticketDetails(project: Project, id: string): Promise<Result<TicketDetails>> {
  const latest = await readTicketJournal(project, id, readTail);
  if (failed(latest)) return latest;
  const { state } = lastEntryOf(latest);
  const proof = await lastProof(state, artifactsIn(project.layout.ticket(id)));
  return { latest, proof };
}
