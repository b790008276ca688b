// Adds a label to a ticket's front matter, or removes one.
import { isDeepStrictEqual } from 'node:util';
import { isScalar, isSeq, type ParsedNode } from 'yaml';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isSameLabel } from '../../model/labels.ts';
import { lineEndOf, splice } from '../ticket-text/lines.ts';
import { isAsciiOnly, withEntry } from './edits.ts';
import { displayName } from './file-names.ts';
import { yamlString } from './front-matter.ts';
import { parseTicket, type TicketFile } from './ticket-file.ts';

/** Keeps the form in which the user wrote the labels if possible, and otherwise writes them in brackets. */
export function withLabel(ticket: TicketFile, name: string, isOn: boolean): Result<string> {
  const isTag = ticket.fields.tags?.some((tag) => isSameLabel(tag, name));
  const key = isTag ? 'tags' : 'labels';
  const labels = ticket.fields[key] ?? [];
  const at = labels.findIndex((label) => isSameLabel(label, name));
  if (at >= 0 === isOn) return ticket.text;
  const wanted = isOn ? [...labels, name.trim()] : labels.toSpliced(at, 1);

  for (const text of candidateTexts(ticket, key, name.trim(), isOn, wanted)) {
    // YAML has more forms than a text edit can handle, so each candidate is parsed again to check it.
    const result = parseTicket(ticket.file, text);
    if (failed(result)) continue;
    if (isDeepStrictEqual({ [key]: [], ...result.fields }, { ...ticket.fields, [key]: wanted }))
      return withLabel({ ...ticket, ...result }, name, isOn);
  }
  const cause = `tflo cannot change the labels in ${displayName(ticket.file)} without rewriting its front matter.`;
  return failure('refused', cause, 'Write them on one line, such as `labels: [bug, agent]`.');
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
    const form = node.flow ? inBrackets : onLines;
    if (item) yield isOn ? form.add(text, spanOf(item), quoteLabel(name)) : form.remove(text, spanOf(item));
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

const inBrackets = {
  add: (text: string, last: Span, value: string) => splice(text, last.end, last.end, `, ${value}`),
  remove(text: string, { start, end }: Span): string {
    const before = /,[ \t]*$/.exec(text.slice(lineStart(text, start), start))?.[0];
    if (before) return splice(text, start - before.length, end, '');
    const after = /^[ \t]*,[ \t]*(?![ \t#])|^[ \t]*,/.exec(text.slice(end))?.[0] ?? '';
    return splice(text, start, end + after.length, '');
  },
};

const onLines = {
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
