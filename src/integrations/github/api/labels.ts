// Reads, creates, adds and removes the labels of issues and pull requests, and finds out from their events who
// applied each one.
import * as z from 'zod';
import { failed, type Result } from '../../../model/failure.ts';
import { isSameLabel } from '../../../model/labels.ts';
import type { EnsureLabelsOptions, LabelApplication, LabelSpec } from '../../../model/labels.ts';
import { compareText, oneLine } from '../../../support/text.ts';
import { arrayOf, type Send } from './client.ts';
import { acceptStatuses } from './failures.ts';
import { userShape } from './people.ts';
import { listSubresource, type Repository } from './repository.ts';
import { applyWrites } from './writes.ts';

const labelPages = arrayOf(z.object({ name: z.string() }));
const maxDescriptionLength = 100;

const colours: Record<LabelSpec['colour'], string> = {
  purple: '8250df',
  blue: '0969da',
  green: '1a7f37',
  yellow: 'd4a72c',
  red: 'cf222e',
  sky: '80ccff',
};

export async function readLabels({ list, name }: Repository): Promise<Result<string[]>> {
  const found = await list(`list the labels of ${name}`, labelPages, 'labels');
  return failed(found) ? found : found.map((label) => label.name);
}

/** GitHub itself creates a label that is added and does not exist. */
export function addLabelRequest({ ownerAndRepo }: Repository, number: number, name: string): Send {
  return ({ rest }) => rest.issues.addLabels({ ...ownerAndRepo, issue_number: number, labels: [name] });
}

/** A 404 means that the label is already gone, because someone else or an earlier attempt removed it. */
export function removeLabelRequest({ ownerAndRepo }: Repository, number: number, name: string): Send {
  return ({ rest }) =>
    acceptStatuses([404], rest.issues.removeLabel({ ...ownerAndRepo, issue_number: number, name }));
}

export function setLabel(
  repository: Repository,
  number: number,
  name: string,
  isOn: boolean,
): Promise<Result> {
  const goal = isOn ? `add the label ${name} to #${number}` : `take the label ${name} off #${number}`;
  return applyWrites(repository, number, goal, async () => {
    const present = await listSubresource(repository, 'issues', number, 'labels', labelPages, { goal });
    if (failed(present)) return present;
    const found = present.find((label) => isSameLabel(label.name, name));
    if (isOn) return found ? [] : [addLabelRequest(repository, number, name)];
    return found ? [removeLabelRequest(repository, number, found.name)] : [];
  });
}

/** Creates the missing labels, and returns their names. */
export async function ensureLabels(
  repository: Repository,
  specs: readonly LabelSpec[],
  { isPreview }: EnsureLabelsOptions = {},
): Promise<Result<string[]>> {
  const distinct = specs.filter(
    (spec, index) => specs.findIndex(({ name }) => isSameLabel(name, spec.name)) === index,
  );
  let created: string[] | undefined;
  const problem = await applyWrites(repository, 'labels', `create labels in ${repository.name}`, async () => {
    const present = await readLabels(repository);
    if (failed(present)) return present;
    const missing = distinct.filter(({ name }) => !present.some((other) => isSameLabel(name, other)));
    created ??= missing.map(({ name }) => name);
    if (isPreview) return [];
    return missing.map(({ name, colour, description }): Send => {
      const style = { color: colours[colour], description: oneLine(description, maxDescriptionLength) };
      return ({ rest }) => rest.issues.createLabel({ ...repository.ownerAndRepo, name, ...style });
    });
  });
  return problem ?? created ?? [];
}

const eventShape = z.object({
  id: z.number(),
  event: z.string(),
  created_at: z.string(),
  actor: userShape,
  commit_id: z.string().nullish(),
  label: z.object({ name: z.string() }).nullish(),
  dismissed_review: z.object({ review_id: z.number(), state: z.string() }).nullish(),
});

export type IssueEvent = z.infer<typeof eventShape>;

const eventPages = arrayOf(eventShape);

/** Returns the events, oldest first. */
export async function readEvents(repository: Repository, number: number): Promise<Result<IssueEvent[]>> {
  const found = await listSubresource(repository, 'issues', number, 'events', eventPages);
  return failed(found) ? found : found.sort((a, b) => compareText(a.created_at, b.created_at) || a.id - b.id);
}

/** Finds the event that added a label. Returns undefined if the events lag, and still end with its removal. */
export function findLabelEvent(events: readonly IssueEvent[], name: string): IssueEvent | undefined {
  const last = events.findLast(({ label }) => label && isSameLabel(label.name, name));
  return last?.event === 'labeled' ? last : undefined;
}

/** Says who applied each of `labels`, which are the labels that the issue has now. */
export async function findLabelApplications(
  { people }: Repository,
  events: readonly IssueEvent[],
  labels: readonly string[],
): Promise<Result<LabelApplication[]>> {
  const applied: LabelApplication[] = [];
  for (const name of labels) {
    const event = findLabelEvent(events, name);
    const isByCollaborator = await people.isCollaborator(event?.actor);
    if (failed(isByCollaborator)) return isByCollaborator;
    const isByMe = await people.isMe(event?.actor);
    if (failed(isByMe)) return isByMe;
    const eventIdAndTime = event && { id: String(event.id), at: event.created_at };
    applied.push({ name, ...eventIdAndTime, isByCollaborator, isByMe });
  }
  return applied;
}
