// Finds the comments and attributes that silence a linter, a compiler or a coverage tool.
import { languageOf, readSource, type Language } from '../change/source.ts';
import { lineFinder } from '../lines.ts';

/** How much code a directive silences. A larger number means more. */
export const reach = { line: 0, block: 1, file: 2 };

export interface Directive {
  /** The usual name, such as `noqa`. */
  name: string;
  /** The lint rules that it names. An empty list means all of them. */
  rules: string[];
  reach: number;
  line: number;
}

/** A name, how far it reaches, and a pattern whose first group lists its rules. */
type Form = [string, number, RegExp];

const eslintInFile = /^(?:es|ox)lint-disable(?![\w-])(\s*(?:[\w@/-]+\s*,\s*)*[\w@/-]*,?\s*(?:--[^]*)?)$/;
const javascript: Form[] = [
  ['eslint-disable', reach.line, /^(?:es|ox)lint-disable-(?:next-)?line(?![\w-])([^]*)/],
  ['eslint-disable', reach.file, eslintInFile],
  ['@ts-ignore', reach.line, /^@ts-ignore\b/],
  ['@ts-expect-error', reach.line, /^@ts-expect-error\b/],
  ['@ts-nocheck', reach.file, /^@ts-nocheck\b/],
  ['biome-ignore', reach.file, /^biome-ignore-(?:all|start) (lint[^:]*)/],
  ['biome-ignore', reach.line, /^biome-ignore (lint[^:]*)/],
  ['lint-ignore', reach.line, /^(?:deno-lint-ignore|svelte-ignore|jshint ignore:line)(?![\w-])(.*)/],
  ['lint-ignore', reach.line, /^(?:stylelint-|tslint:)disable-(?:next-)?line(?![\w-])(.*)/],
  ['lint-ignore', reach.file, /^(?:deno-lint-ignore-file|jshint ignore:start)(?![\w-])(.*)/],
  ['lint-ignore', reach.file, /^(?:stylelint-|tslint:)disable(?![\w-])(.*)/],
  ['$FlowFixMe', reach.line, /^\$Flow(?:FixMe|Ignore|ExpectedError)(?:\[(.*?)\])?/],
  ['coverage-ignore', reach.file, /^(?:istanbul|c8|v8) ignore file\b/],
  ['coverage-ignore', reach.block, /^(?:(?:istanbul|c8|v8) ignore start|node:coverage disable)\b/],
  ['coverage-ignore', reach.line, /^(?:istanbul|c8|v8|node:coverage) ignore (?:next|if|else)\b/],
];

const python: Form[] = [
  ['noqa', reach.file, /^(?:flake8|ruff)[:=]\s*noqa\b(?::\s*((?:[A-Z]+\d+[,\s]*)+))?/i],
  ['noqa', reach.line, /^noqa\b(?::\s*((?:[A-Z]+\d+[,\s]*)+))?/i],
  ['type: ignore', reach.line, /^(?:type|pyright|ty|pyrefly):\s*ignore\b(?:\[(.*?)\])?/],
  ['type: ignore', reach.file, /^mypy:\s*(?:ignore[-_]errors|disable[-_]error[-_]code\s*=(.*))/],
  ['type: ignore', reach.file, /^pyright:\s*(\w+)\s*=\s*(?:false|none)/],
  ['pylint: disable', reach.file, /^pylint:\s*skip-file/],
  ['pylint: disable', reach.line, /^pylint:\s*disable(?:-next)?\s*=\s*([\w-]+(?:\s*,\s*[\w-]+)*)/],
  ['nosec', reach.line, /^nosec\b((?:[:,\s]+B\d+)*)/],
  ['coverage-ignore', reach.line, /^pragma[:\s]\s*no\s*(?:cover|branch)/i],
];

const others: Form[] = [
  ['nolint', reach.line, /^nolint\b(?::\s*([\w-]+(?:,\s*[\w-]+)*))?/],
  ['nolint', reach.line, /^NOLINT(?:NEXTLINE|BEGIN)?\b(?:\((.*?)\))?/],
  ['lint:ignore', reach.line, /^lint:ignore (\S+)/],
  ['lint:ignore', reach.file, /^lint:file-ignore (\S+)/],
  ['nosec', reach.line, /^#?nosec\b((?:[,\s]+G\d+)*)/],
  ['lint-disable', reach.line, /^(?:rubocop|standard|revive)\s*:\s*(?:disable|todo|ignore)\S*(.*)/],
  ['lint-disable', reach.line, /^(?:swiftlint|phpcs)\s*:\s*(?:disable|todo|ignore)\S*(.*)/],
  ['lint-disable', reach.line, /^shellcheck disable=(\S+)/],
  ['lint-disable', reach.line, /^(?:@phpstan-ignore|@psalm-suppress (\w+)|CHECKSTYLE:\s?OFF|NOPMD\b)/],
  ['coverage-ignore', reach.line, /^(?:coverage[-:]ignore|:nocov:|@codeCoverageIgnore(?!End))/],
  ['coverage-ignore', reach.line, /^(?:LCOV|GRCOV)_EXCL_(?:LINE|START)/],
];

const anywhere: Form[] = [['nosonar', reach.line, /^(?:NOSONAR|nosemgrep)\b/]];
type FormsByLanguage = Partial<Record<Language, Form[]>>;
const inComments: FormsByLanguage = { javascript, component: javascript, style: javascript, python };

const inCode: FormsByLanguage = {
  rust: [
    ['#[allow]', reach.line, /#\[\s*(?:cfg_attr\([^\]]*?)?\b(?:allow|expect)\s*\(([^)]*)\)/dg],
    ['#[allow]', reach.file, /#!\[\s*(?:cfg_attr\([^\]]*?)?\b(?:allow|expect)\s*\(([^)]*)\)/dg],
    ['coverage-ignore', reach.line, /#!?\[[^\]]*?(?:coverage\(off\)|no_coverage|not\(tarpaulin_include\))/dg],
  ],
  braces: [
    ['@SuppressWarnings', reach.line, /@Suppress(?:Warnings|FBWarnings|Lint)?\s*\(([^)]*)\)/dg],
    ['#pragma warning disable', reach.block, /#\s*pragma\s+warning\s+disable\b(.*)/dg],
    ['coverage-ignore', reach.line, /\[ExcludeFromCodeCoverage/dg],
    ['SuppressMessage', reach.line, /\bSuppressMessage\(/dg],
  ],
};

export function directivesIn(path: string, text: string): Directive[] {
  const language = languageOf(path);
  if (!language) return [];
  const { code, comments } = readSource(text, language);
  const lineAt = lineFinder(text);
  const forms = [...(inComments[language] ?? others), ...anywhere];
  const lastEnable =
    comments.findLast((comment) => /^\/\*\s*eslint-enable\b/.test(comment.text))?.start ?? -1;
  const firstCode = code.search(/\S/);
  const commented = comments.flatMap(({ start: index, text: comment }) =>
    directiveCandidates(comment, language).flatMap((candidate) => {
      const found = parseDirective(candidate, forms);
      if (!found) return [];
      // For these directives, the position in the file decides how far they reach.
      if (found.name === 'eslint-disable' && found.reach === reach.file && index < lastEnable)
        found.reach = reach.block;
      if (/^(type: ignore|nolint)$/.test(found.name) && index < firstCode) found.reach = reach.file;
      const isUnindented = (text[index - 1] ?? '\n') === '\n';
      if (found.name === 'pylint: disable' && isUnindented && !candidate.includes('-next'))
        found.reach = reach.file;
      return [{ ...found, line: lineAt(index) }];
    }),
  );
  const attributes = (inCode[language] ?? []).flatMap(([name, formReach, pattern]) =>
    Array.from(code.matchAll(pattern), ({ index, indices }) => {
      const [start, end] = indices?.[1] ?? [0, 0];
      const list = (language === 'rust' ? code : text).slice(start, end).replace(/\breason\s*=|\/\/.*/g, '');
      return { name, reach: formReach, rules: rulesIn(list), line: lineAt(index) };
    }),
  );
  return [...commented, ...attributes];
}

/** Returns the parts of a comment that could be directives. A directive further inside a comment has no effect. */
function directiveCandidates(comment: string, language: Language): string[] {
  if (comment.startsWith('#')) return comment.split('#').map((part) => part.trim());
  if (language === 'rust' && /^\/\/[/!]/.test(comment)) return [];
  const body = comment.replace(/^(\/\/+|\/\*+|<!--)[\s*]*|(\*\/|-->)$/g, '').trim();
  return language === 'php' ? body.split(/\n[\s*]*/) : [body];
}

function parseDirective(candidate: string, forms: readonly Form[]): Omit<Directive, 'line'> | undefined {
  if (/^eslint\s/.test(candidate)) {
    const off = candidate.matchAll(/([\w@/-]{1,100})["']?\s*:\s*\[?\s*["']?(?:off|0)\b/g);
    const rules = Array.from(off, ([, rule = '']) => rule);
    return rules.length > 0 ? { name: 'eslint-disable', reach: reach.file, rules } : undefined;
  }
  for (const [name, formReach, pattern] of forms) {
    const found = pattern.exec(candidate);
    if (found) return { name, reach: formReach, rules: rulesIn(found[1] ?? '') };
  }
  return undefined;
}

function rulesIn(list: string): string[] {
  const rules = list.replace(/(^|\s)--[^]*/, '').match(/[\w@][\w@/:.-]*/g) ?? [];
  return rules.some((rule) => /^(all|warnings|clippy::all)$/i.test(rule)) ? [] : rules;
}
