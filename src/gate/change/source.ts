// Knows just enough of each programming language to tell code from comments and strings.
import { blankOut, spanOfMatch } from '../lines.ts';

const doubleQuoted = String.raw`"(?:[^"\\\n]|\\[^])*"`;
const singleQuoted = String.raw`'(?:[^'\\\n]|\\[^])*'`;
const tripleQuoted = String.raw`"""(?:[^\\]|\\[^])*?"""|'''(?:[^\\]|\\[^])*?'''`;
const slashComment = String.raw`//[^\n]*|/\*[^]*?(?:\*/|$)`;
const hashComment = String.raw`#[^\n]*`;
const slashesOrMarkup = String.raw`${slashComment}|<!--[^]*?(?:-->|$)`;
const template = String.raw`\x60(?:[^\x60\\]|\\[^])*\x60`;
/** A slash begins a regular expression only where a value is expected. */
const pattern = String.raw`/(?<=(?:[(,=:[!&|?;\n]|=>|\breturn)[ \t]{0,40}/)(?:[^/\\\n[]|\\.|\[(?:[^\]\\\n]|\\.){0,200}\]){1,1000}/`;
const rustStrings = String.raw`\b[bc]?r(?<fence>#*)"[^]*?"\k<fence>|"(?:[^"\\]|\\[^])*"|'(?:[^'\\\n]|\\.[^'\n]{0,8})'`;

function syntax(comments: string, ...strings: string[]): RegExp {
  // An escaped quote cannot begin a string. Without this check, one long line could take minutes.
  return new RegExp(`(?<comment>${comments})|(?<!\\\\)(?:${strings.join('|')})`, 'g');
}

const languages = {
  javascript: [/\.[cm]?[jt]sx?$/, syntax(slashComment, doubleQuoted, singleQuoted, template, pattern)],
  component: [
    /\.(vue|svelte|astro|html)$/,
    syntax(slashesOrMarkup, doubleQuoted, singleQuoted, template, pattern),
  ],
  python: [/\.py[ix]?$/, syntax(hashComment, tripleQuoted, doubleQuoted, singleQuoted)],
  go: [/\.go$/, syntax(slashComment, doubleQuoted, singleQuoted, String.raw`\x60[^\x60]*\x60`)],
  rust: [/\.rs$/, syntax(slashComment, rustStrings)],
  ruby: [/\.(rb|rake)$/, syntax(hashComment, doubleQuoted, singleQuoted)],
  shell: [/\.(sh|bash|zsh)$/, syntax(hashComment, doubleQuoted, singleQuoted)],
  php: [/\.php$/, syntax(`${slashComment}|#(?!\\[)[^\\n]*`, doubleQuoted, singleQuoted)],
  style: [/\.(s?css|less)$/, syntax(slashComment, doubleQuoted, singleQuoted)],
  braces: [
    /\.(java|kts?|scala|groovy|cs|swift|dart|c|cc|cpp|h|hpp)$/,
    syntax(slashComment, tripleQuoted, doubleQuoted, singleQuoted),
  ],
} satisfies Record<string, [RegExp, RegExp]>;

export type Language = keyof typeof languages;

const names = Object.keys(languages) as Language[];

export function languageOf(path: string): Language | undefined {
  return names.find((name) => languages[name][0].test(path));
}

/** `code` is the text with its comments and strings turned into spaces, so that offsets do not change. */
export function readSource(text: string, language: Language) {
  const matches = [...text.matchAll(languages[language][1])];
  const comments = matches.filter(({ groups }) => groups?.comment);
  return {
    code: blankOut(text, matches.map(spanOfMatch)),
    comments: comments.map((match) => ({ ...spanOfMatch(match), text: match[0] })),
  };
}

export function countOf(text: string, pattern: RegExp): number {
  return text.match(pattern)?.length ?? 0;
}
