// What Claude Code may do in a step. Whatever `allow` says, it also runs the commands that it knows to be
// read-only, such as `ls` and `git log`, and those that the person's own settings allow. A denial beats both.
import { realpathSync } from 'node:fs';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { wordsOf } from '../command-words.ts';
import { editingTools, shellTools } from './tools.ts';

const readingTools = ['Read', 'Grep', 'Glob'];
const webTools = ['WebSearch', 'WebFetch'];

interface Permissions {
  mode: 'acceptEdits' | 'default' | 'dontAsk';
  /** Without a list, it has all its usual tools. */
  tools?: readonly string[];
  allowed: readonly string[];
  folders: readonly string[];
}

export function permissionArguments(task: AgentTask, platform = process.platform): string[] {
  const shells = shellTools(platform);
  const { mode, tools, allowed, folders } = task.writes ? writing(task, shells) : reading(task, shells);
  const web = task.web ? webTools : [];
  // Work done in a worktree of Claude's own would never reach the ticket's branch.
  const denied = [
    'EnterWorktree',
    // These wait for a person. `--tools` does not cover MCP servers, whose tools may write.
    ...(task.writes ? ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode'] : ['mcp__*']),
    ...(task.web ? [] : webTools),
    ...rulesFor(shells, task.deny.flatMap(denialsOf)),
  ];
  return [
    ...['--permission-mode', mode],
    ...(tools ? ['--tools', [...tools, ...web].join(',')] : []),
    // What the mode would ask a person, it asks tflo: see claude-approvals.ts.
    ...(task.writes ? ['--permission-prompt-tool', 'stdio'] : []),
    ...(allowed.length + web.length > 0 ? ['--allowedTools', ...allowed, ...web] : []),
    ...['--disallowedTools', ...denied],
    ...folders.flatMap((folder) => ['--add-dir', folder]),
  ];
}

function reading({ allow = [], readable }: AgentTask, shells: string[]): Permissions {
  const shell = shellFor(allow, shells);
  return {
    mode: 'dontAsk',
    tools: [...readingTools, ...shell.tools],
    allowed: shell.rules,
    folders: readable,
  };
}

/** Read is allowed outright, as a shell can read anything anyway: `--add-dir` would allow edits too. */
function writing({ allow, cwd, scratch }: AgentTask, shells: string[]): Permissions {
  const folders = scratch === undefined ? [] : [scratch];
  if (!allow) return { mode: 'acceptEdits', allowed: [...shells, 'Read'], folders };
  const shell = shellFor(allow, shells);
  return {
    // `acceptEdits` would also run `rm`, `mv`, `sed` and the like, so edits are allowed by folder instead.
    mode: 'default',
    // Skills and subagents are left out, as they can bring permissions of their own.
    tools: [...readingTools, ...editingTools, ...shell.tools],
    allowed: ['Read', ...[cwd, ...folders].flatMap(spellingsOf).map(editsIn), ...shell.rules],
    folders,
  };
}

function shellFor(allow: readonly string[], shells: string[]): { tools: string[]; rules: string[] } {
  const commands = allow.map((command) => wordsOf(command).join(' ')).filter(Boolean);
  return {
    tools: commands.length > 0 ? shells : [],
    rules: rulesFor(
      shells,
      commands.map((each) => `${each}:*`),
    ),
  };
}

function rulesFor(shells: string[], patterns: string[]): string[] {
  return shells.flatMap((shell) => patterns.map((pattern) => `${shell}(${pattern})`));
}

/** An edit through a link must be allowed both where the link is and where it leads. */
function spellingsOf(folder: string): string[] {
  try {
    return [...new Set([folder, realpathSync(folder)])];
  } catch {
    return [folder];
  }
}

/** The rule holds a gitignore pattern, in which `//` is the root and `C:\` is `//c/`. */
function editsIn(folder: string): string {
  const drive = /^([a-z]):[\\/]/i.exec(folder)?.[1];
  const posix = drive ? `/${drive.toLowerCase()}${folder.slice(2).replaceAll('\\', '/')}` : folder;
  const pattern = posix.replace(/\/$/, '').replace(/[\\*[\]]/g, '\\$&');
  // On the command line a parenthesis would end the rule, so a wildcard stands for it.
  return `Edit(/${pattern.replace(/[()]/g, '?')}/**)`;
}

/** `git push` also stands for `git -C folder push`. A glob cannot tell that from `git -C folder log --grep push`. */
function denialsOf(command: string): string[] {
  const [program, ...words] = wordsOf(command);
  if (!program) return [];
  const rest = words.join(' ');
  if (!rest) return [`${program}:*`];
  return [`${program} ${rest}:*`, `${program} -* ${rest}`, `${program} -* ${rest} *`];
}
