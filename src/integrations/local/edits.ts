// Edits a ticket file's status, order, labels and comments. Each edit returns the new text. It replaces only the
// characters concerned, and never prints a parsed tree, so that every other byte stays as the user saved it.
import { isDeepStrictEqual } from 'node:util';
import { isScalar, isSeq, type ParsedNode } from 'yaml';
import { failed, failure, type Failure, type Result } from '../../model/failure.ts';
import { isSameLabel } from '../../model/labels.ts';
import type { Comment } from '../../model/ticket.ts';
import { lineEndOf, splice } from '../ticket-text/lines.ts';
import { commentLines, quoteLines } from '../ticket-text/quotes.ts';
import { statusEntry } from './fields.ts';
import { displayName } from './file-names.ts';
import { yamlString, type Entry, type FrontMatter } from './front-matter.ts';
import { parseTicket, type TicketFile } from './ticket-file.ts';

export function withStatus(ticket: TicketFile, status: string): Result<string> {
  const entry = statusEntry(ticket.frontMatter?.entries ?? []);
  const inFrontMatter = withEntry(ticket, entry, 'status', yamlString(status, isAsciiOnly(ticket)));
  // YAML and Markdown have more forms than a text edit can handle, so the result is parsed again to check it.
  const text = [spliceBodyStatus(ticket, status), inFrontMatter].find((each) => {
    const result = parseTicket(ticket.file, each);
    return !failed(result) && result.fields.status === status.trim();
  });
  return text ?? cannotEdit(ticket, 'status', 'Write the status as a plain line, such as `status: To-Do`.');
}

export function withOrder(ticket: TicketFile, order: number): Result<string> {
  const entry = ticket.frontMatter?.entries.find(({ name }) => name === 'order');
  const text = withEntry(ticket, entry, 'order', String(order));
  const result = parseTicket(ticket.file, text);
  if (!failed(result) && result.fields.order === order) return text;
  return cannotEdit(ticket, 'order', 'Write the order as a plain line, such as `order: 3`.');
}

function cannotEdit({ file }: TicketFile, what: string, fix: string): Failure {
  const cause = `tflo cannot change the ${what} in ${displayName(file)} without rewriting its front matter.`;
  return failure('refused', cause, fix);
}

function spliceBodyStatus(ticket: TicketFile, status: string): string {
  const { text, body } = ticket;
  const isInCheckbox = body.tasks.some(({ lines }) => lines[0] === body.status?.line);
  const canEditInPlace = !isInCheckbox && (!isAsciiOnly(ticket) || /^[ -~]*$/.test(status));
  return body.status && canEditInPlace ? splice(text, body.status.start, body.status.end, status) : text;
}

/** Sets the value of `entry`. If there is no such entry, it adds one named `key`. */
function withEntry(ticket: TicketFile, entry: Entry | undefined, key: string, value: string): string {
  const { text, frontMatter } = ticket;
  if (!frontMatter) return ['---', `${key}: ${value}`, '---', text].join(lineEndOf(text));
  return entry
    ? replaceValue(text, frontMatter.start, entry, value)
    : addEntry(text, frontMatter, `${key}: ${value}`);
}

function replaceValue(text: string, offset: number, entry: Entry, value: string): string {
  const node = isSeq(entry.value) ? (entry.value.items[0] ?? entry.value) : entry.value;
  const start = offset + (node?.range[0] ?? 0);
  // A block scalar's range includes the line endings after it.
  const old = node ? text.slice(start, offset + node.range[1]).trimEnd() : '';
  if (node && old) return splice(text, start, start + old.length, quotedLike(node, value));
  const keyEnd = offset + entry.key.range[1];
  const colon = /^[ \t]*:/.exec(text.slice(keyEnd))?.[0] ?? '';
  return splice(text, keyEnd, keyEnd + colon.length, `${colon || ':'} ${value}`);
}

function quotedLike(node: ParsedNode, value: string): string {
  if (!isScalar(node) || value.startsWith('"')) return value;
  if (node.type === 'QUOTE_SINGLE') return `'${value}'`;
  return node.type === 'QUOTE_DOUBLE' ? `"${value}"` : value;
}

function addEntry(text: string, { map, start, end }: FrontMatter, entry: string): string {
  const mapStart = start + (map?.range[0] ?? 0);
  if (map?.flow) return splice(text, mapStart + 1, mapStart + 1, map.items.length > 0 ? `${entry}, ` : entry);
  const indent = /(?:^|[\r\n])([ \t]*)$/.exec(text.slice(start, mapStart))?.[1] ?? '';
  return splice(text, end, end, indent + entry + lineEndOf(text));
}

export function withComment(ticket: TicketFile, comment: Required<Omit<Comment, 'author'>>): string {
  const { text, body } = ticket;
  const eol = lineEndOf(text);
  const earlier = body.quotes.find(({ commentInfo }) => commentInfo?.marker === comment.marker);
  if (earlier)
    return splice(text, earlier.start, earlier.end, quoteLines(comment.text, isAsciiOnly(ticket)).join(eol));

  const insertAt = body.activityEnd ?? Infinity;
  const [before, after] = [text.slice(0, insertAt), text.slice(insertAt)];
  const lines = [
    ...(body.activityEnd === undefined ? ['## Activity', ''] : []),
    ...commentLines({ ...comment, author: 'tflo' }, isAsciiOnly(ticket)),
    ...(after ? [''] : []),
  ];
  return before + eol.repeat(lineEndsNeeded(before, eol)) + lines.join(eol) + eol + after;
}

/** Counts the line endings that are needed to leave a blank line after this text. */
function lineEndsNeeded(text: string, eol: string): number {
  if (text === '' || text.endsWith(eol + eol)) return 0;
  return text.endsWith(eol) ? 1 : 2;
}

/** Whether the file's encoding lacks most of Unicode, so that tflo must write only ASCII to it. */
function isAsciiOnly({ format }: TicketFile): boolean {
  return format.encoding === 'windows-1252';
}

/** Keeps the form in which the user wrote the labels if possible, and otherwise writes them in brackets. */
export function withLabel(ticket: TicketFile, name: string, isOn: boolean): Result<string> {
  const isTag = ticket.fields.tags?.some((tag) => isSameLabel(tag, name));
  const key = isTag ? 'tags' : 'labels';
  const labels = ticket.fields[key] ?? [];
  const index = labels.findIndex((label) => isSameLabel(label, name));
  if (index >= 0 === isOn) return ticket.text;
  const wanted = isOn ? [...labels, name.trim()] : labels.toSpliced(index, 1);

  for (const text of candidateTexts(ticket, key, name.trim(), isOn, wanted)) {
    // YAML has more forms than a text edit can handle, so each candidate is parsed again to check it.
    const result = parseTicket(ticket.file, text);
    if (failed(result)) continue;
    if (isDeepStrictEqual({ [key]: [], ...result.fields }, { ...ticket.fields, [key]: wanted }))
      return withLabel({ ...ticket, ...result }, name, isOn);
  }
  return cannotEdit(ticket, 'labels', 'Write them on one line, such as `labels: [bug, agent]`.');
}

/** Yields candidates for the file's new text, the smallest edit first. */
function* candidateTexts(
  ticket: TicketFile,
  key: 'labels' | 'tags',
  name: string,
  isOn: boolean,
  wanted: string[],
): Generator<string> {
  const { text, frontMatter } = ticket;
  const quoteLabel = (label: string) => yamlString(label, isAsciiOnly(ticket));
  const list = `[${wanted.map(quoteLabel).join(', ')}]`;
  const entry = frontMatter?.entries.find(
    (each) => each.name === key || (key === 'labels' && each.name === 'label'),
  );
  const node = entry?.value;
  const offset = frontMatter?.start ?? 0;
  const spanOf = ({ range }: ParsedNode): Span => {
    // A block's range includes the line endings after it.
    const start = offset + range[0];
    return { start, end: start + text.slice(start, offset + range[1]).trimEnd().length };
  };
  const span = node && spanOf(node);
  if (!span || span.start === span.end) {
    yield withEntry(ticket, entry, key, list);
    return;
  }
  if (isSeq(node)) {
    const items = node.items;
    const item = isOn
      ? items.at(-1)
      : items.find((each) => isScalar(each) && isSameLabel(String(each.value), name));
    const listStyle = node.flow ? bracketList : bulletList;
    if (item)
      yield isOn ? listStyle.add(text, spanOf(item), quoteLabel(name)) : listStyle.remove(text, spanOf(item));
  } else if (isScalar(node) && node.value !== '' && (!isAsciiOnly(ticket) || /^[ -~]*$/.test(name))) {
    const quote = /^["']/.exec(text.slice(span.start))?.[0] ?? '';
    yield splice(text, span.start, span.end, quote + wanted.join(', ') + quote);
  }
  yield splice(text, span.start, span.end, list);
}

interface Span {
  start: number;
  end: number;
}

const bracketList = {
  add: (text: string, last: Span, value: string) => splice(text, last.end, last.end, `, ${value}`),
  remove(text: string, { start, end }: Span): string {
    const before = /,[ \t]*$/.exec(text.slice(lineStart(text, start), start))?.[0];
    if (before) return splice(text, start - before.length, end, '');
    const after = /^[ \t]*,[ \t]*(?![ \t#])|^[ \t]*,/.exec(text.slice(end))?.[0] ?? '';
    return splice(text, start, end + after.length, '');
  },
};

const bulletList = {
  add(text: string, last: Span, value: string): string {
    const bullet = /^\s*-\s*/.exec(text.slice(lineStart(text, last.start), last.start))?.[0] ?? '';
    const next = nextLine(text, last.end);
    return splice(text, next, next, bullet + value + lineEndOf(text));
  },
  remove: (text: string, { start, end }: Span) =>
    splice(text, lineStart(text, start), nextLine(text, end), ''),
};

function lineStart(text: string, offset: number): number {
  return Math.max(text.lastIndexOf('\n', offset - 1), text.lastIndexOf('\r', offset - 1)) + 1;
}

function nextLine(text: string, offset: number): number {
  return offset + (/^[^\r\n]*(\r\n?|\n)?/.exec(text.slice(offset))?.[0].length ?? 0);
}
