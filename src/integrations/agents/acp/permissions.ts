// Decides an ACP agent's permission requests. The agent does not ask about what its own settings allow.
import path from 'node:path';
import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { isInside } from '../../../support/files.ts';
import { readShellLine } from '../../../support/shell.ts';
import { isEditable, realPath, shellKeywords, wordsOf, wrapperPrograms } from '../permissions.ts';
import { commandOf, editingKinds, type TrackedCall } from './calls.ts';
import type { PermissionRequest } from './messages.ts';

export type StepPermissions = Pick<
  AgentTask,
  'cwd' | 'writes' | 'readable' | 'deny' | 'allow' | 'web' | 'scratch' | 'conversation'
> & { isSandboxed?: boolean };

/** Whether a step may run any command that is not denied. The sandbox keeps a read-only step from doing harm. */
export const hasShell = ({ writes, allow, isSandboxed = false }: StepPermissions) =>
  (writes || isSandboxed) && !allow;

const readOnlyRefusal = 'This step only reads.';

/** Returns the reason for refusing a call, worded for the agent, or undefined if the call is allowed. */
export function findRefusal(call: TrackedCall, rules: StepPermissions): string | undefined {
  const { cwd, writes, readable, allow, web, scratch } = rules;
  const { kind = 'other', paths } = call;
  const isWithin = (folders: readonly string[]) =>
    paths.every((file) =>
      folders.some((folder) => isInside(realPath(folder), realPath(path.resolve(cwd, file)))),
    );
  if (kind === 'execute') return findCommandRefusal(commandOf(call) ?? '', rules);
  if (editingKinds.includes(kind)) {
    if (!writes) return readOnlyRefusal;
    if (paths.length === 0) return 'An edit must name its files.';
    const folders = scratch === undefined ? [cwd] : [cwd, scratch];
    if (paths.every((file) => isEditable(file, rules))) return undefined;
    return `Files may be changed only in ${folders.join(' and ')}, and not in .git.`;
  }
  switch (kind) {
    case 'read':
    case 'search':
      // A shell can read anything anyway.
      return writes || hasShell(rules) || isWithin([cwd, ...readable])
        ? undefined
        : 'That is outside the folders of this step.';
    case 'fetch':
      return web ? undefined : 'This step may not use the web.';
    case 'think':
      return undefined;
    case 'switch_mode':
      return 'The mode may not be changed.';
    default:
      // tflo cannot know what a tool of another kind does.
      return writes && !allow ? undefined : 'This step may not use that tool.';
  }
}

function findCommandRefusal(line: string, rules: StepPermissions): string | undefined {
  const { cwd, allow, deny } = rules;
  const denied = findDeniedEntry(line, deny);
  if (denied !== undefined) return `\`${denied}\` may not be run.`;
  if (!allow) return hasShell(rules) ? undefined : readOnlyRefusal;
  if (isAllowed(line, allow, cwd)) return undefined;
  if (allow.length === 0) return 'This step may run no commands.';
  return `Only these commands may be run, with no substitution or redirection: ${allow.join(', ')}.`;
}

/** Option ids differ between agents. An `always` option would outlast the step, or stop the agent from asking again. */
export function selectOption({ options }: PermissionRequest, isGranted: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (isGranted ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}

// The checks of a shell line below stop an agent's mistakes. They are no sandbox, as a script may run anything.

/** Matches a word that may come before a command's program: an assignment, a keyword, or a wrapper such as `env`. */
const prefixWord = new RegExp(String.raw`^(?:\w+=.*|${shellKeywords}|${wrapperPrograms})$`, 's');
const shells = /^(?:(?:ba|da|z)?sh|eval)$/;

/** The entry of `deny` that the line runs, if any. */
function findDeniedEntry(line: string, deny: readonly string[]): string | undefined {
  for (const words of readShellLine(line).commands) {
    // A wrapper's options and their values come between it and the program.
    const isPrefix = (word: string) => prefixWord.test(word) || /^[-\d]/.test(word);
    const [first = '', ...args] = words.slice(words.findIndex((word) => !isPrefix(word)));
    const program = programName(first);
    const denied =
      deny.find((entry) => matchesDenied(program, args, wordsOf(entry))) ??
      (shells.test(program) ? findDeniedEntry(args.join(' '), deny) : undefined);
    if (denied !== undefined) return denied;
  }
  return undefined;
}

/** Whether every command in the line starts with an entry of `allow`, or is a `cd` that stays inside `cwd`. */
function isAllowed(line: string, allow: readonly string[], cwd: string): boolean {
  const { commands, isPlain } = readShellLine(line);
  const staysInside = ([program, folder = '~']: string[]) =>
    program === 'cd' && !/^[~-]|\$/.test(folder) && isInside(cwd, path.resolve(cwd, folder));
  const isListed = (words: string[]) => allow.some((entry) => startsWith(words, wordsOf(entry)));
  if (!isPlain || !commands.some(isListed)) return false;
  return commands.every((words) => isListed(words) || staysInside(words));
}

/** Whether a command matches an entry of `deny`. `git push` also matches `git -C folder push`. */
function matchesDenied(program: string, args: string[], [denied = '', ...rest]: string[]): boolean {
  // Only options, and a value after each, may come between the program and the entry's other words.
  const isOption = (index: number) => args[index]?.startsWith('-') === true;
  const firstNonOption = args.findIndex((_, index) => !isOption(index) && !isOption(index - 1));
  const leadingArgs = args.slice(0, firstNonOption === -1 ? args.length : firstNonOption + 1);
  if (program !== programName(denied)) return false;
  return rest.length === 0 || leadingArgs.some((_, index) => startsWith(args.slice(index), rest));
}

/** On Windows `npm.cmd` is npm, and there and on macOS so is `NPM`. */
const programName = (program: string) =>
  path.win32
    .basename(program)
    .toLowerCase()
    .replace(/\.(?:exe|cmd|bat|ps1)$/, '');
const startsWith = (words: string[], start: string[]) => start.every((word, index) => words[index] === word);
