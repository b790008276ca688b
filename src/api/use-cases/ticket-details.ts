// The extra details that the editor's panel shows for a ticket, found without reading the whole journal.
import path from 'node:path';
import { lastProof } from '../../effects/stored-artifacts.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { Proof } from '../../model/proof.ts';
import type { TransitionView } from '../../model/views.ts';
import { readTicketJournal } from '../../runtime/journals.ts';
import { artifactsIn } from '../../store/artifacts.ts';
import { lastEntryOf } from '../../store/journal-index.ts';
import { readTail } from '../../store/journal-tail.ts';
import { isInside, readBytes } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import type { PanelScreenshots } from '../views/panel-messages.ts';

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

/** Returns the pairs that differ in the last proof, as `data:` addresses. */
export async function readScreenshots(project: Project, id: string): Promise<PanelScreenshots> {
  const details = await ticketDetails(project, id);
  const folder = project.layout.ticket(id);
  async function read(name = '') {
    const file = path.join(folder, name);
    const bytes = name.endsWith('.png') && isInside(folder, file) && (await readBytes(file));
    return bytes ? `data:image/png;base64,${bytes.toString('base64')}` : undefined;
  }
  const pairs: PanelScreenshots = [];
  for (const { page, width, differs, ...files } of failed(details)
    ? []
    : (details.proof?.screenshots ?? [])) {
    const after = differs ? await read(files.after) : undefined;
    if (after) pairs.push({ label: `${oneLine(page)}, ${width}`, before: await read(files.before), after });
  }
  return pairs;
}
