// Holds a shell line to `allow` and `deny`. It stops an agent's mistakes, and is no sandbox: a script may run anything.
import path from 'node:path';
import { isInside } from '../../../support/files.ts';
import { readShellLine } from '../../../support/shell.ts';
import { keywords, wordsOf, wrappers } from '../command-words.ts';

const lead = new RegExp(String.raw`^(?:\w+=.*|${keywords}|${wrappers})$`, 's');
const shells = /^(?:(?:ba|da|z)?sh|eval)$/;

/** The entry of `deny` that the line runs, if any. */
export function deniedIn(line: string, deny: readonly string[]): string | undefined {
  for (const words of readShellLine(line).commands) {
    // A wrapper's options and their values come between it and the program.
    const isLead = (word: string) => lead.test(word) || /^[-\d]/.test(word);
    const [first = '', ...args] = words.slice(words.findIndex((word) => !isLead(word)));
    const program = nameOf(first);
    const denied =
      deny.find((entry) => runs(program, args, wordsOf(entry))) ??
      (shells.test(program) ? deniedIn(args.join(' '), deny) : undefined);
    if (denied !== undefined) return denied;
  }
  return undefined;
}

/** Whether every command in the line opens with an entry of `allow`, or only moves about in `cwd`. */
export function isAllowed(line: string, allow: readonly string[], cwd: string): boolean {
  const { commands, isPlain } = readShellLine(line);
  const staysInside = ([program, folder = '~']: string[]) =>
    program === 'cd' && !/^[~-]|\$/.test(folder) && isInside(cwd, path.resolve(cwd, folder));
  const isListed = (words: string[]) => allow.some((entry) => opensWith(words, wordsOf(entry)));
  return (
    isPlain && commands.some(isListed) && commands.every((words) => isListed(words) || staysInside(words))
  );
}

/** `git push` also stands for `git -C folder push`. */
function runs(program: string, args: string[], [denied = '', ...rest]: string[]): boolean {
  // Only options, and a value after each, may come between.
  const isOption = (at: number) => args[at]?.startsWith('-') === true;
  const firstPlain = args.findIndex((_, at) => !isOption(at) && !isOption(at - 1));
  const starts = args.slice(0, firstPlain === -1 ? args.length : firstPlain + 1);
  return (
    program === nameOf(denied) &&
    (rest.length === 0 || starts.some((_, at) => opensWith(args.slice(at), rest)))
  );
}

/** On Windows `npm.cmd` is npm, and there and on macOS so is `NPM`. */
const nameOf = (program: string) =>
  path.win32
    .basename(program)
    .toLowerCase()
    .replace(/\.(?:exe|cmd|bat|ps1)$/, '');
const opensWith = (words: string[], start: string[]) => start.every((word, index) => words[index] === word);
