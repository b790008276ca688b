// Edits a ticket file's status, order and comments. Each edit returns the new text. It replaces only the
// characters concerned, and never prints a parsed tree, so that every other byte stays as the user saved it.
import { isScalar, isSeq, type ParsedNode } from 'yaml';
import { failed, failure, type Result } from '../../model/failure.ts';
import { lineEndOf, splice } from '../ticket-text/lines.ts';
import { commentLines, quoteLines } from '../ticket-text/quotes.ts';
import { statusEntry } from './fields.ts';
import { displayName } from './file-names.ts';
import { yamlString, type Entry, type FrontMatter } from './front-matter.ts';
import { parseTicket, type TicketFile } from './ticket-file.ts';

export function withStatus(ticket: TicketFile, status: string): Result<string> {
  // YAML and Markdown have more forms than a text edit can handle, so the result is parsed again to check it.
  const text = [spliceBodyStatus(ticket, status), spliceStatus(ticket, status)].find((each) => {
    const result = parseTicket(ticket.file, each);
    return !failed(result) && result.fields.status === status.trim();
  });
  if (text !== undefined) return text;
  const cause = `tflo cannot change the status in ${displayName(ticket.file)} without rewriting its front matter.`;
  return failure('refused', cause, 'Write the status as a plain line, such as `status: To-Do`.');
}

export function withOrder(ticket: TicketFile, order: number): Result<string> {
  const entry = ticket.frontMatter?.entries.find(({ name }) => name === 'order');
  const text = withEntry(ticket, entry, 'order', String(order));
  const result = parseTicket(ticket.file, text);
  if (!failed(result) && result.fields.order === order) return text;
  const cause = `tflo cannot change the order in ${displayName(ticket.file)} without rewriting its front matter.`;
  return failure('refused', cause, 'Write the order as a plain line, such as `order: 3`.');
}

function spliceBodyStatus(ticket: TicketFile, status: string): string {
  const { text, body } = ticket;
  const isInBox = body.tasks.some(({ lines }) => lines[0] === body.status?.line);
  const canHold = !isInBox && (!isAsciiOnly(ticket) || /^[ -~]*$/.test(status));
  return body.status && canHold ? splice(text, body.status.start, body.status.end, status) : text;
}

function spliceStatus(ticket: TicketFile, status: string): string {
  return withEntry(
    ticket,
    statusEntry(ticket.frontMatter?.entries ?? []),
    'status',
    yamlString(status, isAsciiOnly(ticket)),
  );
}

/** Sets the value of `entry`. If there is no such entry, it adds one named `key`. */
export function withEntry(
  { text, frontMatter }: TicketFile,
  entry: Entry | undefined,
  key: string,
  value: string,
): string {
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

export function withComment(
  ticket: TicketFile,
  comment: { marker: string; text: string; at: string },
): string {
  const { text, body } = ticket;
  const eol = lineEndOf(text);
  const earlier = body.quotes.find(({ about }) => about?.marker === comment.marker);
  if (earlier)
    return splice(text, earlier.start, earlier.end, quoteLines(comment.text, isAsciiOnly(ticket)).join(eol));

  const at = body.activityEnd ?? Infinity;
  const [before, after] = [text.slice(0, at), text.slice(at)];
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
export function isAsciiOnly({ format }: TicketFile): boolean {
  return format.encoding === 'windows-1252';
}
