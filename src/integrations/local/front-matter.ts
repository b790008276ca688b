// Parses a ticket's YAML front matter leniently, and keeps the offsets that edits need.
import { isMap, isScalar, parseDocument, type Document, type ParsedNode, type YAMLMap } from 'yaml';
import { failed, messageOf, type Result } from '../../model/failure.ts';
import { oneLine } from '../../support/text.ts';
import { skipBlanks, type Line } from '../ticket-text/lines.ts';
import { damagedFile } from './file-names.ts';

export interface Entry {
  /** The key in lowercase without separators, so that `Blocked-By` is `blockedby`. */
  name: string;
  key: ParsedNode;
  value: ParsedNode | null;
  line: number;
}

export interface FrontMatter {
  document: Document.Parsed;
  /** The YAML as it was typed. */
  source: string;
  /** Undefined when there is nothing between the `---` lines but comments. */
  map?: YAMLMap.Parsed;
  entries: Entry[];
  /** The offsets of the YAML in the file. Its nodes count from `start`. */
  start: number;
  end: number;
  bodyLineIndex: number;
}

const maxLength = 64 * 1024;
const yamlFix =
  'Write each setting as `name: value` on a line of its own, and quote a value that has punctuation.';

/** `isSetting` tells the keys whose values must be valid YAML from those that may hold free text. */
export function readFrontMatter(
  file: string,
  text: string,
  lines: readonly Line[],
  isSetting: (name: string) => boolean,
): Result<FrontMatter | undefined> {
  const opening = skipBlanks(lines, 0);
  if (!/^-{3,}\s*$/.test(lines[opening]?.text ?? '')) return undefined;
  const closing = lines.findIndex((line, index) => index > opening && /^(-{3,}|\.{3})\s*$/.test(line.text));
  const [start, end] = [lines[opening + 1]?.start, lines[closing]?.start];
  if (start === undefined || end === undefined) {
    const fix = 'Add a line of `---` below it.';
    return damagedFile(file, 'opens front matter that is never closed', fix, opening + 1);
  }
  if (end - start > maxLength) {
    return damagedFile(file, 'has more than 64 KB of front matter', 'Move long text below it.', opening + 1);
  }
  const yamlLines = lines.slice(0, closing);
  const lineAt = (offset: number) => yamlLines.findLastIndex((line) => line.start <= start + offset) + 1;
  const source = text.slice(start, end);
  const document = parse(file, withTextMasked(fixCommonTypos(source), isSetting), lineAt);
  if (failed(document)) return document;

  const map = isMap(document.contents) ? document.contents : undefined;
  const entries = (map?.items ?? []).flatMap(({ key, value }) =>
    isScalar(key) ? [{ name: normalizeKey(String(key.value)), key, value, line: lineAt(key.range[0]) }] : [],
  );
  return { document, source, map, entries, start, end, bodyLineIndex: closing + 1 };
}

function parse(file: string, yaml: string, lineAt: (offset: number) => number): Result<Document.Parsed> {
  const invalidYaml = (why: string, offset: number) =>
    damagedFile(file, `has front matter that is not valid YAML: ${oneLine(why)}`, yamlFix, lineAt(offset));
  try {
    // The failsafe schema keeps every value as it was typed: a label `1.10` is not the number 1.1.
    const document = parseDocument(yaml, { schema: 'failsafe', uniqueKeys: false, prettyErrors: false });
    const { errors, contents } = document;
    if (errors[0]) return invalidYaml(errors[0].message, errors[0].pos[0]);
    return contents === null || isMap(contents)
      ? document
      : invalidYaml('It names no settings', contents.range[0]);
  } catch (error) {
    // Very deep nesting overflows the parser's stack.
    if (error instanceof RangeError) return invalidYaml(messageOf(error), 0);
    throw error;
  }
}

function normalizeKey(key: string): string {
  return key.toLowerCase().replace(/[\s_-]/g, '');
}

/**
 * Corrects what people type but YAML misreads: `#12` would be a comment, and `@sam` or a tab an error. Each
 * character is replaced by exactly one other, so that all offsets still match the file.
 */
function fixCommonTypos(yaml: string): string {
  let name = '';
  return yaml.replace(/\r(?!\n)/g, '\n').replace(/[^\n]+/g, (source) => {
    const line = source.replace(/^[ \t\u00A0]+|(?<=^[\w -]{1,40}:?)\u00A0/g, (gap) => ' '.repeat(gap.length));
    name = normalizeKey(/^([\w -]{1,40}):/.exec(line)?.[1] ?? name);
    if (line.trimStart().startsWith('#')) return line;
    if (/^(blockedby|dependencies|dependson|partof)$/.test(name)) return line.replace(/#(?=\d+\b)/g, ' ');
    if (name === 'tags') return line.replace(/(?<=[\s,["'])#(?=\p{L})/gu, ' ');
    return name.startsWith('assignee') ? line.replace(/(?<=[\s,["'])@/g, ' ') : line;
  });
}

const quotedText = /^("([^"\\]|\\.)*"|'([^']|'')*')(\s+#.*)?$/;
const blockText = /^[>|][\d+-]*(\s+#.*)?$/;

/**
 * People type `title: Bug fix: VAT` or `title: [UI] Fix #12`, which YAML rejects or cuts short. This hides
 * such text from the parser behind as many letters, and the title is then read from the source.
 */
function withTextMasked(yaml: string, isSetting: (name: string) => boolean): string {
  const entry = /^(\w[\w -]{0,40}):[ \t]+(\S.*)(?=(\r?\n[ \t\]}])?)/gm;
  return yaml.replace(entry, (line, key: string, rest: string, continuation: string | undefined) => {
    const value = rest.trimEnd();
    const isTitle = normalizeKey(key) === 'title';
    const isYaml =
      quotedText.test(value) ||
      blockText.test(value) ||
      (isTitle ? /^(#(\s|$)|~$|null$)/ : /^[#&]/).test(value) ||
      (continuation !== undefined && /^["'[{]/.test(value));
    if (isYaml || (!isTitle && isSetting(normalizeKey(key)))) return line;
    const { length } = value.replace(/\s#\s.*/, '').trimEnd();
    return line.slice(0, -rest.length) + 'x'.repeat(length) + rest.slice(length);
  });
}

/** Quotes a value if necessary, so that any YAML parser reads it as this text, also inside brackets. */
export function yamlString(text: string, asciiOnly = false): string {
  const isWords =
    /^\p{L}[\p{L}\p{N} _./-]*$/u.test(text) && !/ $|^(null|true|false|yes|no|on|off)$/i.test(text);
  const unsafe = asciiOnly ? /[^ -~]/g : /[\u007F-\u00A0\u2028\u2029\uFEFF\uFFFE\uFFFF]/g;
  if (isWords && text.search(unsafe) === -1) return text;
  return JSON.stringify(text).replace(
    unsafe,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}
