// Reads the settings in a ticket's front matter, in the many spellings that people and other tools use.
import { isAlias, isScalar, isSeq, type Document } from 'yaml';
import type { Result } from '../../model/failure.ts';
import { ticketTypes, type TicketType } from '../../model/ticket.ts';
import { oneLine } from '../../support/text.ts';
import { damagedFile, withoutLeadingZeros } from './file-names.ts';
import type { Entry, FrontMatter } from './front-matter.ts';

export interface Fields {
  title?: string;
  status?: string;
  order?: number;
  labels?: string[];
  tags?: string[];
  assignees?: string[];
  type?: TicketType;
  blockedBy?: string[];
  dependencies?: string[];
  partOf?: string;
}

interface Field<T> {
  names: string[];
  /** Completes "Make it …". */
  expected: string;
  /** Receives a scalar's text or a list's items, never empty. Returns undefined to refuse, or null to ignore. */
  read(value: string | string[]): T | null | undefined;
}

const decimal = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

const singleValue = (value: string | string[]) =>
  [value].flat().length === 1 ? String(value).trim() : undefined;
const listValues = (value: string | string[]) =>
  Array.isArray(value) ? value : value.split(',').flatMap((item) => item.trim() || []);

/** Accepts `3`, `#3`, `task-3`, `3-totals.md` and `[[3-totals]]`. Any other item makes the result undefined. */
function ticketNumbers(value: string | string[]): string[] | undefined {
  const reference = /^(?:\[\[)?(?:[a-z]+[ -])?(\d+)(?:[ _-]+\p{L}.*|\.md)?(?:\]\])?$/iu;
  const ids = listValues(value)
    .filter((item) => !/^(none|n\/a)$/i.test(item))
    .flatMap((item) => (/^[\d\s,#]+$/.test(item) ? (item.match(/\d+/g) ?? []) : [reference.exec(item)?.[1]]));
  return ids.every((id) => id !== undefined) ? ids.map(withoutLeadingZeros) : undefined;
}

const nameList = 'a list of names, such as `[bug, urgent]`';
const numberList = 'a list of ticket numbers, such as `[3, 12]`';

const knownFields: { [Key in keyof Required<Fields>]: Field<Fields[Key]> } = {
  title: {
    names: ['title'],
    expected: 'one line of text',
    read: (value) => (Array.isArray(value) ? undefined : value.replace(/\s+/g, ' ').trim()),
  },
  status: { names: ['status'], expected: 'the name of one list, such as `To-Do`', read: singleValue },
  order: {
    names: ['order'],
    expected: 'a number, such as `3` or `2.5`',
    read(value) {
      const order = singleValue(value) ?? '';
      return decimal.test(order) && Number.isFinite(Number(order)) ? Number(order) : undefined;
    },
  },
  labels: { names: ['labels', 'label'], expected: nameList, read: listValues },
  tags: {
    names: ['tags'],
    expected: nameList,
    read: (value) =>
      Array.isArray(value) || value.includes(',')
        ? listValues(value).map((tag) => tag.trim())
        : value.trim().split(/\s+/),
  },
  assignees: {
    names: ['assignee', 'assignees'],
    expected: 'a name, or a list of names',
    read: (value) => listValues(value).map((name) => name.trim().replace(/^@/, '')),
  },
  type: {
    names: ['type'],
    expected: `one of ${ticketTypes.join(', ')}`,
    read: (value) => ticketTypes.find((name) => name === singleValue(value)?.toLowerCase()),
  },
  blockedBy: { names: ['blockedby'], expected: numberList, read: ticketNumbers },
  dependencies: {
    names: ['dependencies', 'dependson'],
    expected: numberList,
    // A dependency that is not a ticket number may be a package. It blocks the ticket, but is not an error.
    read: (value) =>
      listValues(value).flatMap((item) => ticketNumbers([item]) ?? JSON.stringify(item.slice(0, 60))),
  },
  partOf: {
    names: ['partof'],
    expected: 'the number of one ticket',
    read(value) {
      // People name epics and projects here too, which mean nothing to tflo.
      const id = /^#?(\d+)$/.exec(singleValue(value) ?? '')?.[1];
      return id === undefined ? null : withoutLeadingZeros(id);
    },
  },
};

const keysOfOtherTools = ['title', 'tags', 'dependencies', 'dependson', 'state'];

export function isSetting(name: string): boolean {
  return name === 'state' || Object.values(knownFields).some(({ names }) => names.includes(name));
}

/** Some tools call the status `state`, which counts where there is no `status`. */
export function statusEntry(entries: readonly Entry[]): Entry | undefined {
  return entries.find(({ name }) => name === 'status') ?? entries.find(({ name }) => name === 'state');
}

/** Keys that tflo does not know are ignored. An unquoted title is read from `source`, as YAML may misread it. */
export function readFields(file: string, { document, source, entries }: FrontMatter): Result<Fields> {
  const fields: Fields = {};
  const status = statusEntry(entries);
  for (const [property, field] of Object.entries(knownFields)) {
    const [entry, duplicate] = entries.filter((each) =>
      field.names.includes(each === status ? 'status' : each.name),
    );
    if (!entry) continue;
    const key = `"${String(entry.key)}"`;
    if (duplicate)
      return damagedFile(file, `sets ${key} a second time`, 'Remove one of the two.', duplicate.line);
    const node = entry.value;
    const isUnquotedTitle =
      entry.name === 'title' && isScalar(node) && node.type === 'PLAIN' && textOf(node) !== '';
    const value = isUnquotedTitle ? source.slice(node.range[0], node.range[1]) : valueOf(node, document);
    // Other tools use these keys for mappings that say nothing about a ticket.
    if (value === undefined ? keysOfOtherTools.includes(entry.name) : value.length === 0) continue;
    const found = value === undefined ? undefined : field.read(value);
    if (found === undefined) {
      const shown = value ? ` "${oneLine([value].flat().join(', '), 60)}"` : '';
      const what = `gives ${key} a value${shown} that tflo cannot use`;
      return damagedFile(file, what, `Make it ${field.expected}, or remove it.`, entry.line);
    }
    if (found !== null) Object.assign(fields, { [property]: found });
  }
  return fields;
}

/** Returns undefined for anything but a scalar or a list of scalars. */
function valueOf(source: unknown, document: Document): string | string[] | undefined {
  const node = isAlias(source) ? source.resolve(document) : source;
  if (!isSeq(node)) return textOf(node);
  const items = node.items.map((item) => textOf(isAlias(item) ? item.resolve(document) : item));
  return items.every((item) => item !== undefined) ? items.filter(Boolean) : undefined;
}

function textOf(node: unknown): string | undefined {
  if (!isScalar(node)) return node === null ? '' : undefined;
  const text = typeof node.value === 'string' ? node.value : '';
  return text.trim() === '' || (node.type === 'PLAIN' && /^(~|null)$/i.test(text)) ? '' : text;
}
