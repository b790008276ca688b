// Breaks source files on purpose, so that a test run shows whether it loads them.
import { spanOfMatch } from '../lines.ts';
import { languageOf, readSource, type Language } from './source.ts';

export const breakageMessage = 'tflo broke this file on purpose';

const otherSource =
  /\.(lua|p[lm]|[rR]|jl|exs?|erl|hs|ml|clj[sc]?|zig|nim|cr|fs|vb|mm?|cxx|f90|tcl|elm|ps1|el|rkt|scm|sol|gd|coffee)$/;

/** A family is the languages whose files can load each other. A file that does not run has none. */
export function familyOf(path: string): string | undefined {
  const language = languageOf(path);
  if (language === 'style' || /\.(html|d\.[cm]?ts|pyi)$/.test(path)) return undefined;
  return language === 'component' ? 'javascript' : (language ?? otherSource.exec(path)?.[1]);
}

const pythonHeader = '# flake8: noqa\n# pylint: skip-file\n# isort: skip_file\n# fmt: off\n';
const pythonFailingLine = `if __name__: raise RuntimeError("${breakageMessage}")\n`;

/**
 * These lines fail only when they run, and they turn linters off. A test command that lints or compiles first
 * therefore still reaches its tests, and a build carries the failure into its output.
 */
const failingLines: Record<string, string | undefined> = {
  javascript: `/* eslint-disable */\n// prettier-ignore\nif (Date.now() > 0) throw new Error('${breakageMessage}');\n`,
  python: pythonHeader + pythonFailingLine,
  ruby: `# rubocop:disable all\nraise '${breakageMessage}'\n`,
  shell: `echo '${breakageMessage}' >&2; [ -z "$0" ] || exit 1\n`,
};

/** Matches what must stay at the top of a file: a shebang, a byte-order mark or `__future__` imports. */
const preamble =
  /^(?:[^]*\nfrom __future__ import (?:\([^)]*\))?.*\n|from __future__ .*\n|\uFEFF?#!.*\n|\uFEFF?)/;

/** Makes Python code fail only when it reaches certain lines. `line` matches the indentation of those lines. */
export function breakPythonAt(line: RegExp, text: string): string {
  return text.replace(line, `$&${pythonFailingLine}$&`).replace(preamble, (top) => top + pythonHeader);
}

/** Returns a function that inserts `lines` after each match, outside comments and strings. */
const insertAfter = (place: RegExp, language: Language, lines: string) => (text: string) => {
  const ends = Array.from(readSource(text, language).code.matchAll(place), (match) => spanOfMatch(match).end);
  return [0, ...ends].map((start, index) => text.slice(start, ends[index])).join(lines);
};

const cFailingCode = `
#ifndef TFLO_BROKEN
#define TFLO_BROKEN
__attribute__((constructor)) static void tflo_broken(void) { __builtin_trap(); }
#endif
`;

// The places after which a statement can be inserted.
const rustFunction = /(?<!\bconst (?:unsafe )?)\bfn \w+(?:[^;{[]|\[[^\]]*\])*\{(?:\s*#!\[.*\])*/g;
const javaClass = /(?<![.\w])(?:class \w+|record \w+ *[(<])[^;{]*\{/g;
const phpOpening = /^[^]*?<\?php\b(?:\s*declare\s*\([^)]*\)\s*;)*(?:\s*namespace\b[^;{]*[;{])?/g;

const javaFailingBlock = ` static { if (true) throw new java.lang.Error("${breakageMessage}"); }`;
const definesFunctions = (header: string) =>
  /\)[^;{]*\{|#\s*define \w+\(/.test(readSource(header, 'braces').code);

/** These edits also compile, and fail when they run. They leave a file with no code to run unchanged. */
const breakers: [name: RegExp, breakText: (text: string) => string][] = [
  [/\.go$/, (text) => `${text}\nfunc init() { panic("${breakageMessage}") }\n`],
  [/\.rs$/, insertAfter(rustFunction, 'rust', ` if true { panic!("${breakageMessage}"); }`)],
  [/\.(c|cc|cpp|cxx|mm)$/, (text) => text + cFailingCode],
  // A header that only declares things may be used with a library that was built from another copy.
  [/\.(h|hpp)$/, (text) => (definesFunctions(text) ? text + cFailingCode : text)],
  [/\.java$/, insertAfter(javaClass, 'braces', javaFailingBlock)],
  [/\.php$/, insertAfter(phpOpening, 'php', ` if (time()) throw new \\Error('${breakageMessage}');`)],
  // Perl sets $^C while it only checks the syntax.
  [/\.p[lm]$/, (text) => text.replace(preamble, (top) => `${top}$^C or die '${breakageMessage}';\n`)],
  [/\.lua$/, (text) => text.replace(preamble, (top) => `${top}error("${breakageMessage}")\n`)],
];

export function breakSource(path: string, text: string): string {
  const lines = failingLines[languageOf(path) ?? ''];
  if (lines !== undefined) return text.replace(preamble, (top) => top + lines);
  const [, breakText] = breakers.find(([name]) => name.test(path)) ?? [];
  return breakText ? breakText(text) : makeUnparsable(path, text);
}

/** Replaces a file with a syntax error. This serves other languages, and files with only declarations. */
export function makeUnparsable(path: string, text: string): string {
  const language = languageOf(path);
  const opening = language === 'php' ? '<?php ' : language === 'component' ? '<script>' : '';
  const shebang = /^#!.*\n/.exec(text)?.[0] ?? '';
  return `${shebang}${opening})]} ${breakageMessage}\n`;
}
