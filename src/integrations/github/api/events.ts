// The history of an issue or a pull request.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { isSameLabel, type Applied } from '../../../model/labels.ts';
import { compareText } from '../../../support/text.ts';
import { arrayOf } from './client.ts';
import { missingIssue } from './failures.ts';
import { userShape } from './people.ts';
import type { Repository } from './repository.ts';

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

/** Oldest first. */
export async function readEvents(
  { client, at, name }: Repository,
  number: number,
): Promise<Result<IssueEvent[]>> {
  const found = await client.listIfAny(
    `read the events of #${number}`,
    events,
    'GET /repos/{owner}/{repo}/issues/{issue_number}/events',
    { ...at, issue_number: number },
  );
  if (found === undefined) return missingIssue(name, number);
  return failed(found) ? found : found.sort((a, b) => compareText(a.created_at, b.created_at) || a.id - b.id);
}

/** The event that put a present label there. None if the events lag, and end with its removal. */
export function applicationOf(history: readonly IssueEvent[], name: string): IssueEvent | undefined {
  const last = history.findLast(({ label }) => label && isSameLabel(label.name, name));
  return last?.event === 'labeled' ? last : undefined;
}

/** One for each of `labels`, the names of those that are there now. */
export async function appliedOf(
  { people }: Repository,
  history: readonly IssueEvent[],
  labels: readonly string[],
): Promise<Result<Applied[]>> {
  const applied: Applied[] = [];
  for (const name of labels) {
    const event = applicationOf(history, name);
    const isByWriter = await people.isWriter(event?.actor);
    if (failed(isByWriter)) return isByWriter;
    const isByMe = await people.isMe(event?.actor);
    if (failed(isByMe)) return isByMe;
    applied.push({ name, ...(event && { id: String(event.id), at: event.created_at }), isByWriter, isByMe });
  }
  return applied;
}
