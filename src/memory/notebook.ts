// The two files that carry knowledge from ticket to ticket: index.md, and learnings.md, in which each list item
// is a learning. People may edit both, so tflo only appends learnings, and keeps to its own list in the index.
import type { Result } from '../model/failure.ts';
import type { Layout } from '../model/layout.ts';
import { maxMemoryLength } from '../model/text-limits.ts';
import { prepareMemoryDir } from '../store/layout.ts';
import { megabyte, readBytes, writeAtomically } from '../support/files.ts';
import { withLock } from '../support/lock.ts';
import { bullets } from '../support/markdown.ts';
import { redact } from '../support/secrets.ts';
import { decodeText, encodeText } from '../support/text-file.ts';
import { clip, oneLine, splitWords } from '../support/text.ts';

const maxRecentTickets = 10;
const maxBytes = 16 * megabyte;

const emptyLearnings =
  '# Learnings\n\n<!-- tflo adds to this after each ticket, and gives agents those that fit theirs. Edit it freely. -->\n\n';
const [listStartMarker, listEndMarker] = ['<!-- tflo keeps the list below -->', '<!-- end of the list -->'];
const emptyIndex = `# Index\n\n<!-- Agents read the start of this file. Say here what a newcomer to the project must know. -->\n\n## Recent tickets\n\n${listStartMarker}\n${listEndMarker}\n`;

async function readText(file: string) {
  const { text, format } = decodeText((await readBytes(file, maxBytes)) ?? Buffer.alloc(0));
  return { text: text.replaceAll('\r\n', '\n'), format, lineEnd: text.includes('\r\n') ? '\r\n' : '\n' };
}

/** Keeps the file's encoding and line endings. */
async function editFile(file: string, change: (text: string) => string): Promise<void> {
  const { text, format, lineEnd } = await readText(file);
  const changed = change(text);
  if (changed !== text)
    await writeAtomically(file, encodeText(redact(changed).replaceAll('\n', lineEnd), format));
}

/** Adds a ticket's learnings to learnings.md, and its summary `line` to index.md. It is safe to repeat. */
export function saveToNotebook(
  layout: Layout,
  { id, line, learnings }: { id: string; line: string; learnings: readonly string[] },
): Promise<Result<void>> {
  return withLock(layout.lock('notebook'), async () => {
    await prepareMemoryDir(layout);
    await editFile(layout.learnings, (text) => {
      const currentText = text || emptyLearnings;
      const added = newLearnings(currentText, learnings, id).map((each) => `${each}\n`);
      return added.length > 0 ? currentText.replace(/(?<!\n)$/, '\n') + added.join('') : currentText;
    });
    await editFile(layout.index, (text) => {
      const currentText = text || emptyIndex;
      const [from, to] = [currentText.indexOf(listStartMarker), currentText.indexOf(listEndMarker)];
      // The user has removed the list, so tflo does not put it back.
      if (from === -1 || to < from) return currentText;
      const others = currentText
        .slice(from + listStartMarker.length, to)
        .split('\n')
        .filter((each) => each.trim() && !each.startsWith(`- ${id}:`));
      const list = [`- ${id}: ${line}`, ...others].slice(0, maxRecentTickets).join('\n');
      return `${currentText.slice(0, from)}${listStartMarker}\n${list}\n${currentText.slice(to)}`;
    });
    await prepareMemoryDir(layout);
  });
}

/** Returns the parts of both files that go into a ticket's prompts, each at most `maxMemoryLength` long. */
export async function readNotebook(
  layout: Layout,
  ticketText: string,
): Promise<{ name: string; text: string }[]> {
  await prepareMemoryDir(layout);
  const [index, learnings] = await Promise.all([readText(layout.index), readText(layout.learnings)]);
  const indexText = learningsIn(index.text).length > 0 ? index.text.replace(/<!--[^]*?-->\n*/g, '') : '';
  return [
    { name: 'index.md', text: clip(indexText, maxMemoryLength) },
    { name: 'learnings.md', text: bullets(relevantLearnings(learnings.text, ticketText, maxMemoryLength)) },
  ].filter(({ text }) => text !== '');
}

const maxLearningLength = 400;
const ticketSuffix = / \(ticket [\w-]+\)$/;
const stopWords = new Set(
  'a an and are as at be by for from has in is it its of on or that the this to with'.split(' '),
);

function wordsOf(text: string): Set<string> {
  const found = splitWords(text.replace(ticketSuffix, '').replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' '));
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

/** Returns the lines to append, for the learnings in `candidates` that the file does not have yet. */
export function newLearnings(text: string, candidates: readonly string[], ticketId: string): string[] {
  const known = learningsIn(text).map(wordsOf);
  return candidates.flatMap((learning) => {
    const line = oneLine(learning, maxLearningLength).replace(/<(?=!--)/g, '&lt;');
    const words = wordsOf(line);
    if (words.size === 0 || known.some((other) => isRepeat(words, other))) return [];
    known.push(words);
    return `- ${line} (ticket ${ticketId})`;
  });
}

/** Returns as many as fit. Those that share the rarest words with the ticket come first, then the newest. */
export function relevantLearnings(text: string, ticketText: string, maxLength: number): string[] {
  const ticketWords = wordsOf(ticketText);
  const all = learningsIn(text).map((line, index) => ({
    line,
    index,
    shared: [...wordsOf(line)].filter((word) => ticketWords.has(word)),
  }));
  const counts = new Map<string, number>();
  for (const word of all.flatMap(({ shared }) => shared)) counts.set(word, (counts.get(word) ?? 0) + 1);
  const scored = all.map((each) => ({
    ...each,
    score: each.shared.reduce((sum, word) => sum + Math.log((all.length + 1) / (counts.get(word) ?? 1)), 0),
  }));
  let remainingLength = maxLength;
  return scored
    .sort((a, b) => b.score - a.score || b.index - a.index)
    .map(({ line }) => line)
    .filter((line) => (remainingLength -= line.length + 3) >= 0);
}
