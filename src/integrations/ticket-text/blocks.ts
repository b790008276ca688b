// Splits a ticket's Markdown into headings, checkboxes, quotes and text. The offsets let an edit leave the rest
// untouched.
import { fenceAfter } from '../../support/fences.ts';
import { unescapeInline } from './escaping.ts';
import { isBlank, skipBlanks, type Line } from './lines.ts';
import { readQuote, type Quote } from './quotes.ts';

type BlockKind =
  | { kind: 'blank' | 'text' }
  | { kind: 'heading'; level: number; text: string }
  // A task is a list item with a checkbox. `box` holds the offsets between its brackets.
  | { kind: 'task'; text: string; done: boolean; box: { start: number; end: number } }
  | { kind: 'quote'; quote: Quote };

export type Block = BlockKind & { lines: Line[] };

type Reader = (line: Line, lines: readonly Line[], index: number) => [BlockKind, next: number] | undefined;

const bullet = String.raw`(?:[-*+•]|\d{1,9}[.)])`;
const taskItem = new RegExp(String.raw`^(\s*${bullet}\s*\[)(\s?[xX]?\s?)\]\s(.*)$`, 's');
const blockOpening = new RegExp(
  String.raw`^\s*(?:${bullet}(?:\s|\[)|#{1,6}(?:\s|$)|>|<|\`{3}|~{3}|\||[-*_=]{3})`,
);
const hashHeading = /^ {0,3}(#{1,6})(?:\s(.*))?$/s;

export function readBlocks(lines: readonly Line[]): Block[] {
  const blocks: Block[] = [];
  for (let index = 0, line = lines[0]; line; line = lines[index]) {
    const [parsed, next] = readBlock(line, lines, index);
    blocks.push({ ...parsed, lines: lines.slice(index, next) });
    index = next;
  }
  return blocks;
}

export function isActivityHeading(block: BlockKind | undefined): boolean {
  return block?.kind === 'heading' && block.level === 2 && /^activity:?$/i.test(block.text);
}

function readBlock(line: Line, lines: readonly Line[], index: number): [BlockKind, next: number] {
  if (isBlank(line)) return [{ kind: 'blank' }, index + 1];
  for (const reader of readers) {
    const found = reader(line, lines, index);
    if (found) return found;
  }
  return [{ kind: 'text' }, index + 1];
}

const readQuoteBlock: Reader = (_line, lines, index) => {
  const found = readQuote(lines, index);
  return found && [{ kind: 'quote', quote: found.quote }, found.next];
};

/** Reads a code fence or an HTML comment, whose contents are plain text. */
const readLiteral: Reader = ({ text }, lines, index) => {
  const isClosingLine = closingLineTest(text);
  if (!isClosingLine) return undefined;
  let next = index + 1;
  // An unclosed one ends where tflo's own comments begin, so that it does not hide them.
  for (let line = lines[next]; line && !startsTfloText(line, lines, next); line = lines[next]) {
    next++;
    if (isClosingLine(line.text)) break;
  }
  return [{ kind: 'text' }, next];
};

function closingLineTest(text: string): ((line: string) => boolean) | undefined {
  if (/^\s*<!--/.test(text) && !text.includes('-->')) return (line) => line.includes('-->');
  const fence = fenceAfter(text);
  return fence ? (line) => fenceAfter(line, fence) === undefined : undefined;
}

function startsTfloText(line: Line, lines: readonly Line[], index: number): boolean {
  const isHeading = isActivityHeading(readHeading(line, lines, index)?.[0]);
  return readQuote(lines, isHeading ? skipBlanks(lines, index + 1) : index) !== undefined;
}

const readHeading: Reader = (line, lines, index) => {
  const [, hashes, rest = ''] = hashHeading.exec(line.text) ?? [];
  if (hashes && rest.trim() !== '') {
    const text = unescapeInline(rest.trimEnd().replace(/(^|\s)#+$/, ''));
    return [{ kind: 'heading', level: hashes.length, text }, index + 1];
  }
  const [, underline] = /^ {0,3}(={2,}|-{2,})\s*$/.exec(lines[index + 1]?.text ?? '') ?? [];
  const standsAlone = index === 0 || isBlank(lines[index - 1]);
  if (!underline || !standsAlone || isBlank(line) || blockOpening.test(line.text)) return undefined;
  return [{ kind: 'heading', level: underline.startsWith('=') ? 1 : 2, text: line.text.trim() }, index + 2];
};

const readTask: Reader = (line, lines, index) => {
  const [, before, mark = '', rest = ''] = taskItem.exec(line.text) ?? [];
  if (!before || rest.trim() === '') return undefined;
  let next = index + 1;
  while (continuesItem(lines[next])) next++;
  const wrapped = lines.slice(index + 1, next).map(({ text }) => text.trim());
  const start = line.start + before.length;
  const box = { start, end: start + mark.length };
  const text = unescapeInline([rest.trim(), ...wrapped].join(' '));
  return [{ kind: 'task', text, done: /x/i.test(mark), box }, next];
};

function continuesItem(line: Line | undefined): boolean {
  return line !== undefined && /^\s+\S/.test(line.text) && !blockOpening.test(line.text);
}

const readers = [readQuoteBlock, readLiteral, readHeading, readTask];

/** Joins the blocks into a description, without the title, the checkboxes and the comments. */
export function descriptionOf(content: readonly Block[], title: Block | undefined): string {
  const parts: string[] = [];
  let blankLines: string[] = [];
  for (const block of content) {
    if (block.kind === 'blank') blankLines.push('');
    else if (block === title || block.kind === 'task' || (block.kind === 'quote' && block.quote.commentInfo))
      blankLines = [];
    else {
      const text = block.kind === 'quote' ? block.quote.text : sourceOf(block);
      parts.push(parts.length > 0 ? [...blankLines, text].join('\n') : text);
      blankLines = [];
    }
  }
  return parts.join('\n');
}

/** Trims the end, because an unclosed fence ends in blank lines whose number changes when tflo adds a comment. */
export function sourceOf({ lines }: Block): string {
  return lines
    .map(({ text }) => text)
    .join('\n')
    .trimEnd();
}
