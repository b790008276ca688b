// Breaks source files on purpose, so that a test run shows whether it loads them.
import { breakageMessage, compiledBreakers, insertAfter, type Breaker } from './compiled-breakage.ts';
import { languageOf } from './source.ts';

const otherSource =
  /\.(lua|p[lm]|[rR]|jl|exs?|erl|hs|ml|clj[sc]?|zig|nim|cr|fs|vb|mm?|cxx|f90|tcl|elm|ps1|el|rkt|scm|sol|gd|coffee|gleam|purs|adb|pas|lisp|hx|vala|odin|cu)$/;

/** A family is the languages whose files can load each other. A file that does not run has none. */
export function familyOf(path: string): string | undefined {
  const language = languageOf(path);
  if (language === 'style' || /\.(html|d\.[cm]?ts|pyi)$/.test(path)) return undefined;
  if (path.endsWith('.exs')) return 'ex';
  return language === 'component' ? 'javascript' : (language ?? otherSource.exec(path)?.[1]);
}

const javascriptHeader =
  '/* eslint-disable */\n// biome-ignore format: tflo\n// dprint-ignore\n// prettier-ignore\n';
const pythonHeader = '# flake8: noqa\n# pylint: skip-file\n# isort: skip_file\n# fmt: off\n';
const pythonFailingLine = `if __name__: raise RuntimeError("${breakageMessage}")\n`;

/**
 * These lines fail only when they run, and they turn linters off. A test command that lints or compiles first
 * therefore still reaches its tests, and a build carries the failure into its output.
 */
const failingLines: Record<string, string | undefined> = {
  javascript: `${javascriptHeader}if (Date.now() > 0) throw new Error('${breakageMessage}');\n`,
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

const phpOpening = /^[^]*?<\?php\b(?:\s*declare\s*\([^)]*\)\s*;)*(?:\s*namespace\b[^;{]*[;{])?/g;

const breakers: Breaker[] = [
  ...compiledBreakers,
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
  return `${shebang}${opening})]} "${breakageMessage}"\n`;
}

/**
 * Whether output shows that broken code ran. A compiler or a linter that rejects the code may print its line,
 * but there the message ends in a quote. Older versions of Rust quote it in a panic too, before a comma.
 */
export const showsBreakage = (output: string) =>
  new RegExp(`${breakageMessage}(?!\\\\?"|'[^,]|'$)`).test(output);
