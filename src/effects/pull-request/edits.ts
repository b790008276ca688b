// Keeps what people have written in a pull request's description when tflo updates it.
import { diffArrays } from 'diff';
import { blocks } from '../../support/markdown.ts';

interface Edits {
  /** The numbers of the old lines that are gone. */
  removed: Set<number>;
  /** New lines, by the number of the old line that they come before. */
  added: Map<number, string[]>;
}

const linesOf = (text: string) =>
  text
    .trim()
    .split(/\r?\n/)
    .map((line) => line.trimEnd());
const withoutBlankLines = (text: string) => linesOf(text).filter(Boolean).join('\n');

function editsBetween(old: string[], lines: string[]): Edits {
  const edits: Edits = { removed: new Set(), added: new Map() };
  let index = 0;
  for (const { added, removed, value } of diffArrays(old, lines)) {
    if (added) edits.added.set(index, [...(edits.added.get(index) ?? []), ...value]);
    else for (const end = index + value.length; index < end; index++) if (removed) edits.removed.add(index);
  }
  return edits;
}

/**
 * A three-way merge by lines that never conflicts: every line that either side added is kept. `written` is
 * what tflo last wrote, `current` is what the pull request says, and `fresh` is tflo's new text. Merging the
 * result again changes nothing.
 */
export function keepPeoplesEdits(text: {
  written: string | undefined;
  current: string;
  fresh: string;
}): string {
  const { written, current, fresh } = text;
  if (withoutBlankLines(current).includes(withoutBlankLines(fresh))) return current;
  const oldHeading = '<details><summary>The description before this update</summary>';
  if (written === undefined) return blocks(fresh, oldHeading, current, '</details>');

  const old = linesOf(written);
  const [theirs, ours] = [current, fresh].map((each) => editsBetween(old, linesOf(each))) as [Edits, Edits];
  const rewrittenByBoth = old.filter(
    (line, index) => line !== '' && ours.removed.has(index) && theirs.removed.has(index),
  );
  // If people appended to a line that tflo has now rewritten, keep only what they appended.
  const theirLinesAt = (index: number) =>
    (theirs.added.get(index) ?? [])
      .filter((line) => line === '' || !ours.added.get(index)?.includes(line))
      .map((line) => {
        const start = rewrittenByBoth.find((each) => line.startsWith(each));
        return start === undefined ? line : line.slice(start.length).trim();
      });
  const positions = [...old.keys(), old.length];

  // If people have replaced most of the text, too little is left to merge into, so tflo's text follows it.
  const kept = old.filter((line, index) => line !== '' && !theirs.removed.has(index));
  if (kept.length < old.filter(Boolean).length / 4)
    return blocks(positions.flatMap(theirLinesAt).join('\n').trim(), fresh);
  const merged = positions
    .flatMap((index) => [
      ...(ours.added.get(index) ?? []),
      ...theirLinesAt(index),
      ...(theirs.removed.has(index) || ours.removed.has(index) ? [] : old.slice(index, index + 1)),
    ])
    .join('\n');
  return withoutBlankLines(merged) === withoutBlankLines(current) ? current : merged;
}
