// Reads the events of an issue or a pull request, to find out who applied its labels.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { isSameLabel, type LabelApplication } from '../../../model/labels.ts';
import { compareText } from '../../../support/text.ts';
import { arrayOf } from './client.ts';
import { userShape } from './people.ts';
import { listUnder, type Repository } from './repository.ts';

const eventShape = z.object({
  id: z.number(),
  event: z.string(),
  created_at: z.string(),
  actor: userShape,
  commit_id: z.string().nullish(),
  label: z.object({ name: z.string() }).nullish(),
});

export type IssueEvent = z.infer<typeof eventShape>;

const events = arrayOf(eventShape);

/** Returns the events, oldest first. */
export async function readEvents(repository: Repository, number: number): Promise<Result<IssueEvent[]>> {
  const found = await listUnder(repository, 'issues', number, 'events', events);
  return failed(found) ? found : found.sort((a, b) => compareText(a.created_at, b.created_at) || a.id - b.id);
}

/** Finds the event that added a label. Returns undefined if the events lag, and still end with its removal. */
export function findLabelEvent(history: readonly IssueEvent[], name: string): IssueEvent | undefined {
  const last = history.findLast(({ label }) => label && isSameLabel(label.name, name));
  return last?.event === 'labeled' ? last : undefined;
}

/** Says who applied each of `labels`, which are the labels that the issue has now. */
export async function findLabelApplications(
  { people }: Repository,
  history: readonly IssueEvent[],
  labels: readonly string[],
): Promise<Result<LabelApplication[]>> {
  const applied: LabelApplication[] = [];
  for (const name of labels) {
    const event = findLabelEvent(history, name);
    const isByCollaborator = await people.isCollaborator(event?.actor);
    if (failed(isByCollaborator)) return isByCollaborator;
    const isByMe = await people.isMe(event?.actor);
    if (failed(isByMe)) return isByMe;
    applied.push({
      name,
      ...(event && { id: String(event.id), at: event.created_at }),
      isByCollaborator,
      isByMe,
    });
  }
  return applied;
}
