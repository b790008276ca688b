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
  let at = 0;
  for (const { added, removed, value } of diffArrays(old, lines)) {
    if (added) edits.added.set(at, [...(edits.added.get(at) ?? []), ...value]);
    else for (const end = at + value.length; at < end; at++) if (removed) edits.removed.add(at);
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
  const outdated = old.filter((line, at) => line !== '' && ours.removed.has(at) && theirs.removed.has(at));
  // If people appended to a line that tflo has now rewritten, keep only what they appended.
  const theirsAt = (at: number) =>
    (theirs.added.get(at) ?? [])
      .filter((line) => line === '' || !ours.added.get(at)?.includes(line))
      .map((line) => {
        const start = outdated.find((each) => line.startsWith(each));
        return start === undefined ? line : line.slice(start.length).trim();
      });
  const positions = [...old.keys(), old.length];

  // If people have replaced most of the text, too little is left to merge into, so tflo's text follows it.
  const kept = old.filter((line, at) => line !== '' && !theirs.removed.has(at));
  if (kept.length < old.filter(Boolean).length / 4)
    return blocks(positions.flatMap(theirsAt).join('\n').trim(), fresh);
  const merged = positions
    .flatMap((at) => [
      ...(ours.added.get(at) ?? []),
      ...theirsAt(at),
      ...(theirs.removed.has(at) || ours.removed.has(at) ? [] : old.slice(at, at + 1)),
    ])
    .join('\n');
  return withoutBlankLines(merged) === withoutBlankLines(current) ? current : merged;
}
