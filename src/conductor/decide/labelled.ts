// Who put an item's labels there, and so which of them count.
import { holdLabels, labelIdOf, type Applied, type LabelId } from '../../model/labels.ts';
import { including, type Item } from './ledger.ts';
import type { Snapshot } from './snapshot.ts';

/** Gives each label that tflo was applying its id, once the service shows one. */
export function withOwnLabels(item: Item, applied: readonly Applied[]): Item {
  // A record that lags can still show an earlier application, which is known already.
  const isNew = (id: string) => !item.own.includes(id) && item.approvals?.[id] === undefined;
  const found = applied.filter(
    ({ name, id, isByMe }) =>
      item.applying.includes(name.toLowerCase()) && isByMe && id !== undefined && isNew(id),
  );
  return {
    ...item,
    own: including(item.own, ...found.flatMap(({ id }) => id ?? [])),
    applying: item.applying.filter((name) => !found.some((each) => each.name.toLowerCase() === name)),
  };
}

export const spentKey = (id: string | undefined) => `spent ${id ?? ''}`;

export type Labels = ReturnType<typeof labelsOf>;

export function labelsOf(
  item: Item,
  names: readonly string[],
  applied: readonly Applied[],
  { settings }: Pick<Snapshot, 'settings'>,
) {
  const is = (id: LabelId) => (name: string) => labelIdOf(name, settings.labels) === id;
  // A list that lags can still show a label whose run is over.
  const isSpent = (id: LabelId) =>
    applied.some((each) => is(id)(each.name) && item.told.includes(spentKey(each.id)));
  const has = (id: LabelId) => names.some(is(id)) && !isSpent(id);
  const find = (id: LabelId) => (has(id) ? applied.find(({ name }) => is(id)(name)) : undefined);
  const isOwn = ({ id }: Applied) => id !== undefined && item.own.includes(id);
  return {
    has,
    find,
    isOwn,
    /** It is there, and a writer or tflo put it there. */
    counts(id: LabelId): boolean {
      const label = find(id);
      return label !== undefined && (label.isByWriter || isOwn(label));
    },
    whoAsked(id: LabelId): string {
      const label = find(id);
      return label && isOwn(label) ? 'tflo labelled it.' : 'A writer labelled it.';
    },
    /** Anyone who can label may hold. */
    hold: holdLabels.find(has),
  };
}

/** The review that is asked for, or the first of the two. */
export function askedReview(labels: Labels): 'review-agent' | 'security-agent' | undefined {
  return (['review-agent', 'security-agent'] as const).find((id) => labels.counts(id));
}
