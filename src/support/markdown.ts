// Builds Markdown. Text from tickets, agents and programs is escaped, so that it cannot add formatting, mention
// anyone or close an issue.
import { clipMiddle, oneLine, plain } from './text.ts';

export const zeroWidthSpace = '\u200B';
const closingKeyword = /\b(clos|fi|resolv)(e[sd]?|x(?:e[sd])?)(?=:?\s+(?:[\w./-]*#\d|GH-\d|https?:))/gi;

/** GitHub closes an issue for `fixes #12` anywhere in a text, so an invisible character breaks up the keyword. */
export function withoutClosingKeywords(text: string): string {
  return text.replace(closingKeyword, `$1${zeroWidthSpace}$2`);
}

/** Breaks up whatever `mention` matches with an invisible character. In a URL, `@` is encoded instead. */
export function breakMentions(text: string, mention: RegExp): string {
  const urlOrMention = new RegExp(
    String.raw`https?://[^\s<>()[\]\x60"]+|(?<![a-z0-9])${mention.source}`,
    'gi',
  );
  return text.replace(urlOrMention, (found) =>
    /^http/i.test(found) ? found.replace(/(?<![a-z0-9])@/gi, '%40') : found + zeroWidthSpace,
  );
}

/** Makes a text close no issue, link to none and mention nobody, while it still looks the same. */
export function inert(text: string): string {
  return withoutClosingKeywords(text).replace(/(?<![^\W_])@(?=\w)|#(?=\d)/g, `$&${zeroWidthSpace}`);
}

/** Escapes a text as one line of prose. Only code spans keep their formatting. */
export function inline(text: string, maxLength = 1000): string {
  const escaped = oneLine(text, maxLength)
    .split(/((?<!`)`[^`|]+`(?!`))/)
    .map((part, index) =>
      index % 2 === 1
        ? withoutClosingKeywords(part)
        : inert(part).replace(/[\\`*[\]<>|~$]|&(?=[#\w]+;)|(?<![^\W_])_|_(?![^\W_])/g, '\\$&'),
    );
  return escaped
    .join('')
    .replace(/^[#+=-]/, '\\$&')
    .replace(/^(\d+)([.)] )/, '$1\\$2');
}

/** Escapes several lines of prose. Paragraphs and plain bullets are kept. */
export function prose(text: string, maxLength = 4000): string {
  const escape = (_all: string, bullet: unknown, rest: string) =>
    (bullet ? '- ' : '') + inline(rest, maxLength);
  const lines = clipMiddle(plain(text).trim(), maxLength).split('\n');
  return lines.map((line) => line.replace(/^(\s*[-*] )?(.*)$/, escape)).join('\n');
}

/** Undoes the escaping of `inline` and `prose`, for showing their result as plain text. */
export function unescaped(text: string): string {
  return text.replace(/\\([^\w\s]|_)|(`[^`\n]*`)|\u200B/g, '$1$2');
}

/** Makes a code span. Set `inTable` inside a table cell, where `|` must be escaped. */
export function code(text: string, { inTable = false } = {}): string {
  const content = withoutClosingKeywords(oneLine(text, 500));
  const fence = '`'.repeat(longestBacktickRun(content) + 1);
  const padding = content.includes('`') ? ' ' : '';
  return fence + padding + (inTable ? content.replaceAll('|', '\\|') : content) + padding + fence;
}

export function fenced(text: string, maxLength = 8000): string {
  const content = withoutClosingKeywords(clipMiddle(plain(text).trimEnd(), maxLength));
  const fence = '`'.repeat(Math.max(3, longestBacktickRun(content) + 1));
  return `${fence}text\n${content}\n${fence}`;
}

function longestBacktickRun(text: string): number {
  return (text.match(/`+/g) ?? []).reduce((longest, run) => Math.max(longest, run.length), 0);
}

export function bullets(items: readonly string[]): string {
  return items.map((item) => `- ${item}`).join('\n');
}

export function table(head: readonly string[], rows: readonly (readonly string[])[]): string {
  return [head, head.map(() => '---'), ...rows].map((cells) => `| ${cells.join(' | ')} |`).join('\n');
}

/** A heading with its body, or nothing if there is no body. */
export function section(heading: string, body: string | undefined, level = 2): string {
  return body ? `${'#'.repeat(level)} ${heading}\n\n${body}` : '';
}

/** Joins blocks with blank lines, and leaves out the empty ones. */
export function blocks(...parts: (string | undefined | false)[]): string {
  return parts.filter(Boolean).join('\n\n');
}

export function numbered(items: readonly string[]): string {
  return items.map((item, index) => `${index + 1}. ${item}`).join('\n');
}
