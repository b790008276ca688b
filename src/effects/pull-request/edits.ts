// Carries what people wrote in a pull request's description over to tflo's new text.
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
const wordsOf = (text: string) => linesOf(text).filter(Boolean).join('\n');

function editsBetween(old: string[], lines: string[]): Edits {
  const edits: Edits = { removed: new Set(), added: new Map() };
  let at = 0;
  for (const { added, removed, value } of diffArrays(old, lines)) {
    if (added) edits.added.set(at, [...(edits.added.get(at) ?? []), ...value]);
    else for (const end = at + value.length; at < end; at++) if (removed) edits.removed.add(at);
  }
  return edits;
}

/**
 * A three-way merge by lines, in which nothing conflicts: every line that either side added is kept. `written`
 * is what tflo last wrote, `current` what the pull request says now. Merging the result again changes nothing.
 */
export function keepPeoplesEdits(text: {
  written: string | undefined;
  current: string;
  fresh: string;
}): string {
  const { written, current, fresh } = text;
  if (wordsOf(current).includes(wordsOf(fresh))) return current;
  if (written === undefined)
    return blocks(
      fresh,
      '<details><summary>The description before this update</summary>',
      current,
      '</details>',
    );

  const old = linesOf(written);
  const [theirs, ours] = [current, fresh].map((each) => editsBetween(old, linesOf(each))) as [Edits, Edits];
  const outdated = old.filter((line, at) => line !== '' && ours.removed.has(at) && theirs.removed.has(at));
  // Where they appended to a line that tflo has now rewritten, only their own words stay.
  const theirsAt = (at: number) =>
    (theirs.added.get(at) ?? [])
      .filter((line) => line === '' || !ours.added.get(at)?.includes(line))
      .map((line) => {
        const start = outdated.find((each) => line.startsWith(each));
        return start === undefined ? line : line.slice(start.length).trim();
      });
  const places = [...old.keys(), old.length];

  // They have replaced most of it, so too little is left for tflo's changes to fit into.
  const kept = old.filter((line, at) => line !== '' && !theirs.removed.has(at));
  if (kept.length < old.filter(Boolean).length / 4)
    return blocks(places.flatMap(theirsAt).join('\n').trim(), fresh);
  const merged = places
    .flatMap((at) => [
      ...(ours.added.get(at) ?? []),
      ...theirsAt(at),
      ...(theirs.removed.has(at) || ours.removed.has(at) ? [] : old.slice(at, at + 1)),
    ])
    .join('\n');
  return wordsOf(merged) === wordsOf(current) ? current : merged;
}
