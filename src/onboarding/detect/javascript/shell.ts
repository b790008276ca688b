// Just enough of the shell's grammar to take a script apart at `&&`.

/** A command's words as they were written, quotes included. */
export type Words = readonly string[];

const token = /&&|(?:[^\s"'\\&|;<>()`$#]|\\.|'[^']*'|"(?:[^"\\`$]|\\.)*")+|[^ \t]/g;
const otherSyntax = /^["'\\&|;<>()`$#\s]$/;

/** Undefined if the script has pipes, variables or anything else whose meaning a split might change. */
export function commandsOf(script: string): Words[] | undefined {
  const commands: string[][] = [[]];
  for (const [word] of script.trim().matchAll(token)) {
    if (otherSyntax.test(word)) return undefined;
    if (word === '&&') commands.push([]);
    else commands.at(-1)?.push(word);
  }
  return commands.every((words) => words.length > 0) ? commands : undefined;
}

export function unquote(word: string): string {
  return word.replace(/^(["'])(.*)\1$/, '$2');
}

export const isAssignment = (word: string): boolean => /^[A-Za-z_]\w*=/.test(word);
