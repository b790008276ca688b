// Compares the suppressions, such as `eslint-disable` comments, before and after a change. Moving or narrowing
// one does not count as adding one. Its `reach` is how much code it silences: a line, a block or a file.
import { groupBy } from '../../support/collections.ts';
import type { Directive } from './directives.ts';

/** One lint rule silenced in one place. In a renamed file, both sides use the new path. */
export interface Suppression extends Omit<Directive, 'rules'> {
  file: string;
  /** Absent if it silences every rule. */
  rule?: string;
  /** The text of its line, which tells a new suppression from an old one of the same kind. */
  text: string;
}

const breadthOf = ({ reach, rule }: Suppression) => reach * 2 + (rule ? 0 : 1);
const kindKey = ({ name, rule, reach }: Suppression) => `${name}\0${rule ?? ''}\0${reach}`;

/** Keys for matching an old suppression with a new one, from the surest to the least sure. */
const matchKeys: ((one: Suppression) => string)[] = [
  (one) => `${kindKey(one)}\0${one.file}\0${one.text}`,
  (one) => `${kindKey(one)}\0${one.text}`,
  (one) => `${kindKey(one)}\0${one.file}`,
  kindKey,
];

/** Returns the new suppressions. Each removed one offsets one added one that silences no more than it did. */
export function findAddedSuppressions(before: Suppression[], after: Suppression[]): Suppression[] {
  let [removed, added] = [before, after];
  for (const keyOf of matchKeys) {
    const unmatched = groupBy(removed, keyOf);
    added = added.filter((one) => !unmatched.get(keyOf(one))?.pop());
    removed = [...unmatched.values()].flat();
  }
  // One wide suppression may be replaced by several narrow ones in the same file.
  const narrowed = new Set<Suppression>();
  added = added.filter((one) => {
    const wider = removed.find((old) => isNarrowedTo(old, one));
    if (wider) narrowed.add(wider);
    return !wider;
  });
  removed = removed.filter((old) => !narrowed.has(old)).sort((a, b) => breadthOf(a) - breadthOf(b));
  return added.filter((one) => {
    const index = removed.findIndex((old) => old.reach >= one.reach && (!old.rule || one.rule !== undefined));
    if (index >= 0) removed.splice(index, 1);
    return index < 0;
  });
}

function isNarrowedTo(old: Suppression, one: Suppression): boolean {
  const isSameTool = old.name === one.name || (old.name === '@ts-nocheck' && one.name.startsWith('@ts-'));
  if (old.file !== one.file || !isSameTool) return false;
  if (old.reach > one.reach) return !old.rule || old.rule === one.rule;
  const [oldCode, newCode] = [old, one].map(({ text }) => text.replace(/(#|\/[/*]).*/, ''));
  return old.reach === one.reach && !old.rule && one.rule !== undefined && oldCode === newCode;
}
