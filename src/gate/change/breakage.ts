// Source files that are broken on purpose, so that a test run shows whether it loads them.
import { languageOf } from './source.ts';

export const breakageMessage = 'tflo broke this file on purpose';

const otherSource =
  /\.(lua|p[lm]|[rR]|jl|exs?|erl|hs|ml|clj[sc]?|zig|nim|cr|fs|vb|mm?|cxx|f90|tcl|elm|ps1|el|rkt|scm|sol|gd|coffee)$/;

/** Files of one family can load each other. Undefined for what is no program, such as a page or a type. */
export function familyOf(path: string): string | undefined {
  const language = languageOf(path);
  if (language === 'style' || /\.(html|d\.[cm]?ts|pyi)$/.test(path)) return undefined;
  return language === 'component' ? 'javascript' : (language ?? otherSource.exec(path)?.[1]);
}

const pythonHeader = '# flake8: noqa\n# pylint: skip-file\n# isort: skip_file\n# fmt: off\n';
const pythonFailure = `if __name__: raise RuntimeError("${breakageMessage}")\n`;

/**
 * These fail only when they are run, and tell linters to look away. A test command that lints or compiles
 * first then gets as far as its tests, and a build carries the failure into its output.
 */
const failingLines: Record<string, string | undefined> = {
  javascript: `/* eslint-disable */\n// prettier-ignore\nif (Date.now() > 0) throw new Error('${breakageMessage}');\n`,
  python: pythonHeader + pythonFailure,
  ruby: `# rubocop:disable all\nraise '${breakageMessage}'\n`,
  shell: `echo '${breakageMessage}' >&2; [ -z "$0" ] || exit 1\n`,
};

/** What must stay at the top of a file. */
const preamble =
  /^(?:[^]*\nfrom __future__ import (?:\([^)]*\))?.*\n|from __future__ .*\n|\uFEFF?#!.*\n|\uFEFF?)/;

/** Python that fails only if it reaches certain lines. `line` matches their indentation. */
export function brokenAt(line: RegExp, text: string): string {
  return text.replace(line, `$&${pythonFailure}$&`).replace(preamble, (top) => top + pythonHeader);
}

/** In any other language, the file does not even parse. */
export function broken(path: string, text: string): string {
  const language = languageOf(path);
  const lines = language ? failingLines[language] : undefined;
  if (lines !== undefined) return text.replace(preamble, (top) => top + lines);
  const opening = language === 'php' ? '<?php ' : language === 'component' ? '<script>' : '';
  const shebang = /^#!.*\n/.exec(text)?.[0] ?? '';
  return `${shebang}${opening})]} ${breakageMessage}\n`;
}
