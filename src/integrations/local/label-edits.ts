import { isDeepStrictEqual } from 'node:util';
import { isScalar, isSeq, type ParsedNode } from 'yaml';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isSameLabel } from '../../model/labels.ts';
import { lineEndOf, splice } from '../ticket-text/lines.ts';
import { isNarrow, withEntry } from './edits.ts';
import { yamlString } from './front-matter.ts';
import { parseTicket, shownName, type TicketFile } from './ticket-file.ts';

/** Keeps the form in which the person wrote the labels where it can, and else writes them in brackets. */
export function withLabel(ticket: TicketFile, name: string, isOn: boolean): Result<string> {
  const isTag = ticket.fields.tags?.some((tag) => isSameLabel(tag, name));
  const key = isTag ? 'tags' : 'labels';
  const labels = ticket.fields[key] ?? [];
  const at = labels.findIndex((label) => isSameLabel(label, name));
  if (at >= 0 === isOn) return ticket.text;
  const wanted = isOn ? [...labels, name.trim()] : labels.toSpliced(at, 1);

  for (const text of spellings(ticket, key, name.trim(), isOn, wanted)) {
    // YAML has more forms than a splice can allow for, so the result must prove itself.
    const result = parseTicket(ticket.file, text);
    if (failed(result)) continue;
    if (isDeepStrictEqual({ [key]: [], ...result.fields }, { ...ticket.fields, [key]: wanted }))
      return withLabel({ ...ticket, ...result }, name, isOn);
  }
  const cause = `tflo cannot change the labels in ${shownName(ticket.file)} without rewriting its front matter.`;
  return failure('refused', cause, 'Write them on one line, such as `labels: [bug, agent]`.');
}

function* spellings(
  ticket: TicketFile,
  key: 'labels' | 'tags',
  name: string,
  isOn: boolean,
  wanted: string[],
): Generator<string> {
  const { text, frontMatter } = ticket;
  const spell = (label: string) => yamlString(label, isNarrow(ticket));
  const list = `[${wanted.map(spell).join(', ')}]`;
  const entry = frontMatter?.entries.find(
    (each) => each.name === key || (key === 'labels' && each.name === 'label'),
  );
  const node = entry?.value;
  const offset = frontMatter?.start ?? 0;
  const spanOf = ({ range }: ParsedNode): Span => {
    // A block's range takes in the line ends after it.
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
    if (item) yield isOn ? form.add(text, spanOf(item), spell(name)) : form.remove(text, spanOf(item));
  } else if (isScalar(node) && node.value !== '' && (!isNarrow(ticket) || /^[ -~]*$/.test(name))) {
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
