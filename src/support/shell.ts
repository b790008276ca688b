// Reads shell command lines without running them. The gate uses this to find the scripts of a check, `init`
// to split a test script, and the agent adapters to enforce the `allow` and `deny` settings.
import parse from 'shell-quote/parse.js';

interface ShellLine {
  /** The unquoted words of each simple command, including the commands inside substitutions. */
  commands: string[][];
  /** False if the line may do more than run those words: it substitutes, or redirects to or from a file. */
  isPlain: boolean;
}

const syntax = new RegExp(
  [
    String.raw`((?:\d?>&[\d-]|[\d&]?>>? ?/dev/null)(?=$|[\s;&|)]))`, // A redirection that touches no file.
    String.raw`[(<>]|'(?<=\$['"]?(?:\\\n)*')[^']*'`, // A subshell, another redirection, or bash's $'…'.
    String.raw`('[^']*'|"(?:[^"\\]|\\[^])*"|\\[^\r\v\f])`, // Quoted text.
    String.raw`(\$\(|[\n\x60])`, // The start of another command.
    String.raw`\\?([#'"\r\v\f])`, // A character that shell-quote would drop.
  ].join('|'),
  'g',
);
const hereDocument = /(?<!<)<<-? ?\\?(['"]?)(\w+)\1(.*)\n(?:.*\n)*?\t*\2$/gm;
/** Stands in for `$` during parsing, because shell-quote would expand variables. */
const hiddenDollar = '\uE000';

/** Like `splitCommands`, but treats the body of a here-document as data. */
export const readShellLine = (line: string) => splitCommands(line.replace(hereDocument, '<$3'));

/** The target of a redirection counts as a word. With `marksOutput`, a `>` comes before a file that is written. */
export function splitCommands(script: string, { marksOutput = false } = {}): ShellLine {
  const substituted: string[][] = [];
  let isPlain = true;
  // shell-quote reads a line break as a space, knows no backticks, and drops comments and unclosed quotes.
  // Each of those could hide a command from a permission check, so they are rewritten first.
  const rewrite = (
    found: string,
    harmless?: string,
    quoted?: string,
    separator?: string,
    dropped?: string,
  ) => {
    if (harmless) return ' ';
    const substitution = quoted?.startsWith('"') ? quoted.search(/\$\(|`/) : -1;
    if (substitution >= 0) substituted.push(...readShellLine(found.slice(substitution, -1)).commands);
    if (quoted ? substitution >= 0 : found !== '\n') isPlain = false;
    if (dropped) return dropped === "'" ? `"'"` : `'${dropped}'`;
    return separator ? ' ; ' : found;
  };
  const commands: string[][] = [[]];
  for (const entry of parse(script.replace(syntax, rewrite).replaceAll('$', hiddenDollar))) {
    const word = typeof entry === 'string' ? entry : 'pattern' in entry ? entry.pattern : undefined;
    const operator = typeof entry === 'object' && 'op' in entry ? entry.op : '';
    if (word !== undefined) commands.at(-1)?.push(word.replaceAll(hiddenDollar, '$'));
    else if (marksOutput && /^&?>(?!\()/.test(operator)) commands.at(-1)?.push('>');
    else if (/[;&|()]/.test(operator)) commands.push([]);
  }
  return { commands: [...commands.filter((words) => words.length > 0), ...substituted], isPlain };
}

export const unquote = (word: string) => splitCommands(word).commands[0]?.[0] ?? word;

export const isAssignment = (word: string) => /^[A-Za-z_]\w*=/.test(word);

/** A command's words as they were written, quotes included. */
export type Words = readonly string[];

const literalWord = /&&|(?:'[^']*'|"(?:[^"\\`$]|\\.)*"|\\.|[^\s"'\\&|;<>()`$#])+/g;

/**
 * Splits a script at `&&`, keeping each word's quotes so that a command can be written out again. Returns
 * undefined if the script has pipes, variables or other syntax whose meaning a split might change.
 */
export function splitAtAnd(script: string): Words[] | undefined {
  if (/[^ \t]/.test(script.trim().replace(literalWord, ''))) return undefined;
  const commands: string[][] = [[]];
  for (const [word] of script.matchAll(literalWord)) {
    if (word === '&&') commands.push([]);
    else commands.at(-1)?.push(word);
  }
  return commands.every((words) => words.length > 0) ? commands : undefined;
}
