// Stores untrusted text in a ticket as a block quote, below an HTML comment that says what it is. Every line
// starts with `>`, so the text cannot become such a comment, a heading, a criterion or a code fence.
import type { Comment } from '../../model/ticket.ts';
import { escapeText, unescapeText } from './escaping.ts';
import { skipBlanks, type Line } from './lines.ts';

export interface Quote {
  /** A comment's author, time and comment key. Undefined if the quote is a description. */
  commentInfo?: Omit<Comment, 'text'>;
  text: string;
  /** The offsets of the quoted lines alone, which is all that a rewrite replaces. */
  start: number;
  end: number;
}

const openingLine = /^<!-- tflo:(description|comment)(?: ([a-z0-9-]+))? -->\s*$/;
const byline = /^\*\*([^*]*)\*\*(?: \(([^)]*)\))?\s*$/;

export function isCommentKey(commentKey: string): boolean {
  return /^[a-z0-9-]+$/.test(commentKey);
}

/** Returns the quote that starts at this line, if any, and the index of the line after it. */
export function readQuote(lines: readonly Line[], index: number): { quote: Quote; next: number } | undefined {
  const [, kind, commentKey] = openingLine.exec(lines[index]?.text ?? '') ?? [];
  if (!kind) return undefined;
  // Formatters put blank lines between the parts.
  const bylineIndex = skipBlanks(lines, index + 1);
  const bylineMatch = byline.exec(lines[bylineIndex]?.text ?? '');
  const firstQuotedIndex = bylineMatch ? skipBlanks(lines, bylineIndex + 1) : bylineIndex;
  let next = firstQuotedIndex;
  while (lines[next]?.text.startsWith('>')) next++;

  const quoted = lines.slice(firstQuotedIndex, next);
  const [first, last] = [quoted[0], quoted.at(-1)];
  if (!first || !last) return undefined;
  const [author = '', at = ''] = [bylineMatch?.[1], bylineMatch?.[2]].map((part) => unescapeText(part ?? ''));
  const quote = {
    ...(kind === 'comment'
      ? { commentInfo: { author, at, ...(commentKey ? { marker: commentKey } : {}) } }
      : {}),
    text: quoted.map(({ text }) => unescapeText(text.replace(/^> ?/, ''))).join('\n'),
    start: first.start,
    end: last.start + last.text.length,
  };
  return { quote, next };
}

/** `asciiOnly` is for a file whose encoding cannot hold every character. */
export function quoteLines(text: string, asciiOnly = false): string[] {
  const alsoEscape = asciiOnly ? /\P{ASCII}/gu : undefined;
  return text.split('\n').map((line) => (line === '' ? '>' : `> ${escapeText(line, alsoEscape)}`));
}

export function commentLines({ author, at, text, marker }: Comment, asciiOnly = false): string[] {
  const [who = '', when = ''] = [author, at].map((part) => escapeText(part, /[*)]/g));
  return [
    marker && isCommentKey(marker) ? `<!-- tflo:comment ${marker} -->` : '<!-- tflo:comment -->',
    when ? `**${who}** (${when})` : `**${who}**`,
    '',
    ...quoteLines(text, asciiOnly),
  ];
}

export function descriptionLines(text: string): string[] {
  return ['<!-- tflo:description -->', ...quoteLines(text)];
}
