// What the panel shows of a ticket beyond its view. None of it reads a whole journal.
import { readTail } from '../../engine/journal-tail.ts';
import { lastOf } from '../../engine/register.ts';
import { lastProof } from '../../lifecycle/stored.ts';
import { artifactsIn } from '../../memory/artifacts.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { Proof } from '../../model/proof.ts';
import type { Project } from '../project.ts';
import { journalOf } from '../journals.ts';
import type { TransitionView } from '../view-state.ts';

export { readActivity } from '../../memory/activity.ts';

export interface Glance {
  latest: TransitionView[];
  /** Of the last gate run. */
  proof: Proof | undefined;
}

export async function glanceAt(project: Project, id: string): Promise<Result<Glance>> {
  const latest = await journalOf(project, id, readTail);
  if (failed(latest)) return latest;
  const { state } = lastOf(latest);
  const proof = await lastProof(state, artifactsIn(project.layout.ticket(id)));
  return { latest, proof };
}
