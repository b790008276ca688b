// Reads learnings.md, in which each list item is one lesson from an earlier ticket. People may edit the file,
// so tflo only appends to it.
import { oneLine, splitWords } from '../support/text.ts';

const maxLearningLength = 400;
const source = / \(ticket [\w-]+\)$/;
const stopWords = new Set(
  'a an and are as at be by for from has in is it its of on or that the this to with'.split(' '),
);

function wordsOf(text: string): Set<string> {
  const found = splitWords(text.replace(source, '').replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));
  return new Set(found.filter((word) => !stopWords.has(word)).map((word) => word.replace(/(?<=...)s$/, '')));
}

/** Returns each list item or paragraph, and skips headings and comments. */
export function learningsIn(text: string): string[] {
  const body = text.replace(/<!--[^]*?-->|^#.*$/gm, '');
  return body
    .split(/\n\s*\n|^[ \t]*(?:[-*+]|\d+[.)])[ \t]+/m)
    .map((item) => oneLine(item, 1000))
    .filter(Boolean);
}

/** Two learnings are the same only if all their significant words are, since one "not" changes the meaning. */
function isRepeat(a: Set<string>, b: Set<string>): boolean {
  return a.size === b.size && [...a].every((word) => b.has(word));
}

/** Returns the lines to append, for the learnings in `found` that the file does not have yet. */
export function newLearnings(text: string, found: readonly string[], ticket: string): string[] {
  const known = learningsIn(text).map(wordsOf);
  return found.flatMap((learning) => {
    const line = oneLine(learning, maxLearningLength).replace(/<(?=!--)/g, '&lt;');
    const words = wordsOf(line);
    if (words.size === 0 || known.some((other) => isRepeat(words, other))) return [];
    known.push(words);
    return `- ${line} (ticket ${ticket})`;
  });
}

/** Returns as many as fit. Those that share the rarest words with the ticket come first, then the newest. */
export function relevantLearnings(text: string, ticketText: string, maxLength: number): string[] {
  const wanted = wordsOf(ticketText);
  const all = learningsIn(text).map((line, index) => ({
    line,
    index,
    shared: [...wordsOf(line)].filter((word) => wanted.has(word)),
  }));
  const counts = new Map<string, number>();
  for (const word of all.flatMap(({ shared }) => shared)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const scored = all.map((each) => ({
    ...each,
    score: each.shared.reduce((sum, word) => sum + Math.log((all.length + 1) / (counts.get(word) ?? 1)), 0),
  }));
  let room = maxLength;
  return scored
    .sort((a, b) => b.score - a.score || b.index - a.index)
    .map(({ line }) => line)
    .filter((line) => (room -= line.length + 3) >= 0);
}
