// Small functions on strings.
import { createHash } from 'node:crypto';
import { stripVTControlCharacters } from 'node:util';

/** Removes escape sequences and control characters, so that untrusted text is safe to print. */
export function plain(text: string): string {
  return stripVTControlCharacters(text)
    .replace(/\r\n?/g, '\n')
    .replace(/[^\P{Cc}\n\t]|\p{Bidi_Control}/gu, '');
}

/** Like `plain`, and on one line of at most `maxLength` characters. */
export function oneLine(text: string, maxLength = 200): string {
  return clip(plain(text).replace(/\s+/g, ' ').trim(), maxLength);
}

/** Keeps the start, and never splits a surrogate pair. */
export function clip(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  return `${text.slice(0, maxLength - 1).replace(/[\uD800-\uDBFF]$/, '')}…`;
}

/** Keeps the start and the end, and says how much is left out between them. */
export function clipMiddle(text: string, maxLength: number): string {
  if (text.length <= maxLength) return text;
  const note = (count: number) => `\n[… ${count} characters left out …]\n`;
  const half = Math.max(0, Math.floor((maxLength - note(text.length).length) / 2));
  const start = text.slice(0, half).replace(/[\uD800-\uDBFF]$/, '');
  const end = text.slice(text.length - half).replace(/^[\uDC00-\uDFFF]/, '');
  return start + note(text.length - start.length - end.length) + end;
}

/** Quotes any text as one word for a POSIX shell. */
export function singleQuoted(word: string): string {
  return `'${word.replaceAll("'", `'"'"'`)}'`;
}

/** Shortens a commit's id. Text that tflo has already posted is matched by it, so the length must not change. */
export function shortId(commit: string): string {
  return commit.slice(0, 10);
}

/** Compares times and ids. `localeCompare` would first load its tables, which slows a short command. */
export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

export function plural(count: number, noun: string, nouns = `${noun}s`): string {
  return `${count} ${count === 1 ? noun : nouns}`;
}

export function digest(content: string | Uint8Array): string {
  return createHash('sha256').update(content).digest('hex').slice(0, 16);
}

/** The candidate that `word` is most likely a misspelling of. */
export function nearest(word: string, candidates: readonly string[]): string | undefined {
  const typed = word.normalize('NFKC').toLowerCase();
  const scored = candidates.map((name) => ({ name, edits: distance(typed, name.toLowerCase()) }));
  return scored.sort((a, b) => a.edits - b.edits)[0]?.name;
}

/** The Levenshtein distance. */
function distance(a: string, b: string): number {
  let row = Array.from({ length: b.length + 1 }, (_, index) => index);
  for (let i = 0; i < a.length; i++) {
    const next = [i + 1];
    for (let j = 0; j < b.length; j++) {
      const replace = (row[j] ?? 0) + (a[i] === b[j] ? 0 : 1);
      next.push(Math.min(replace, (row[j + 1] ?? 0) + 1, (next[j] ?? 0) + 1));
    }
    row = next;
  }
  return row[b.length] ?? 0;
}

export function indent(text: string, width = 2): string {
  return text.replace(/^(?=.)/gm, ' '.repeat(width));
}

const cjkCharacter = String.raw`[\p{sc=Han}\p{sc=Hiragana}\p{sc=Katakana}ー]`;
const word = new RegExp(String.raw`(${cjkCharacter})|(?:(?!${cjkCharacter})[\p{L}\p{N}])+`, 'gu');

/** Returns lower-case words. In Chinese and Japanese each character is a word, whatever `minLength` is. */
export function splitWords(text: string, minLength = 1): string[] {
  return [...text.toLowerCase().matchAll(word)]
    .filter(([found, character]) => character !== undefined || found.length >= minLength)
    .map(([found]) => found);
}
