// Works out who labelled an issue or pull request. Only a collaborator's label, or tflo's own, starts work.
import { blockingLabels, labelIdOf, type LabelApplication, type LabelId } from '../../model/labels.ts';
import { addToList, type SubjectRecord } from './ledger.ts';
import type { Snapshot } from './snapshot.ts';

/** Moves a label from `applying` to `own` once the tracker or the forge reports its id. */
export function withOwnLabels(record: SubjectRecord, applied: readonly LabelApplication[]): SubjectRecord {
  // The label history can lag, and still show an earlier application that is known already.
  const isNew = (id: string) => !record.own.includes(id) && record.approvals?.[id] === undefined;
  const confirmed = applied.filter(
    ({ name, id, isByMe }) =>
      record.applying.includes(name.toLowerCase()) && isByMe && id !== undefined && isNew(id),
  );
  return {
    ...record,
    own: addToList(record.own, ...confirmed.flatMap(({ id }) => id ?? [])),
    applying: record.applying.filter((name) => !confirmed.some((each) => each.name.toLowerCase() === name)),
  };
}

/** The key in `told` (a record's list of things done once) which says that this labelling's job has ended. */
export const usedLabelKey = (id: string | undefined) => `spent ${id ?? ''}`;

export type Labels = ReturnType<typeof labelsOf>;

export function labelsOf(
  record: SubjectRecord,
  names: readonly string[],
  applied: readonly LabelApplication[],
  { settings }: Pick<Snapshot, 'settings'>,
) {
  const matchesLabel = (id: LabelId) => (name: string) => labelIdOf(name, settings.labels) === id;
  // The list of labels can lag, and still show one whose job has ended.
  const hasJobEnded = (id: LabelId) =>
    applied.some((each) => matchesLabel(id)(each.name) && record.told.includes(usedLabelKey(each.id)));
  const has = (id: LabelId) => names.some(matchesLabel(id)) && !hasJobEnded(id);
  const find = (id: LabelId) => (has(id) ? applied.find(({ name }) => matchesLabel(id)(name)) : undefined);
  const isOwn = ({ id }: LabelApplication) => id !== undefined && record.own.includes(id);
  return {
    has,
    find,
    isOwn,
    /** Whether the label is present, and a collaborator or tflo applied it. */
    counts(id: LabelId): boolean {
      const label = find(id);
      return label !== undefined && (label.isByCollaborator || isOwn(label));
    },
    whoAsked(id: LabelId): string {
      const label = find(id);
      return label && isOwn(label) ? 'tflo labelled it.' : 'A collaborator labelled it.';
    },
    /** The label that blocks work, such as `needs-human`. It counts whoever applied it. */
    blockingLabel: blockingLabels.find(has),
  };
}

/** Returns the review that a label asks for. If both do, the code review goes first. */
export function requestedReview(labels: Labels): 'review-agent' | 'security-agent' | undefined {
  return (['review-agent', 'security-agent'] as const).find((id) => labels.counts(id));
}
