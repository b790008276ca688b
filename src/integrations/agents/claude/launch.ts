// Builds Claude Code's command line, including its permissions for the step. Besides what `allow` lists, it runs
// commands that it knows to be read-only, such as `ls`, and those that the user's settings allow. A denial
// overrides both.
import { realpathSync } from 'node:fs';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { Access } from '../../../model/sandbox.ts';
import { wordsOf } from '../permissions.ts';
import { answerTool, editingTools, shellTools } from './transcript.ts';

export interface SettingsFile {
  file: string;
  access: Access;
}

export interface Launch {
  model: string;
  settings?: SettingsFile;
  isSandboxed: boolean;
  /** Claude Code refuses `--strict-mcp-config` on a machine with a `managed-mcp.json`. */
  hasManagedMcp: boolean;
}

export function claudeArguments(
  task: AgentTask,
  { model, settings, hasManagedMcp, isSandboxed }: Launch,
): string[] {
  // Claude Code rejects a schema whose `$schema` is not draft 7, and zod's name a later draft.
  const { $schema, ...schema } = task.schema;
  const { conversation } = task;
  return [
    ...['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
    '--replay-user-messages',
    ...(conversation ? [] : ['--no-session-persistence']),
    ...(conversation?.id === undefined ? [] : ['--resume', conversation.id]),
    ...['--json-schema', JSON.stringify(schema), '--model', model],
    ...(settings ? ['--settings', settings.file] : []),
    // A read-only step is denied the MCP tools anyway. This also keeps their servers from starting.
    ...(task.writes || hasUsualTools(task) || hasManagedMcp ? [] : ['--strict-mcp-config']),
    ...permissionArguments({ ...task, isSandboxed }),
  ];
}

/**
 * `client_composed` makes Claude Code take the prompt literally. Without it, `@/some/file` in a ticket would
 * attach that file from anywhere on the machine.
 */
export function claudeInput(prompt: string, uuid?: string): string {
  const message = { type: 'user', uuid, client_composed: true, message: { role: 'user', content: prompt } };
  return `${JSON.stringify(message)}\n`;
}

const readingTools = ['Read', 'Grep', 'Glob'];
const webTools = ['WebSearch', 'WebFetch'];
/**
 * A simple or standard ticket would pay for these tools' descriptions in every request. A subagent would also read the
 * code again, and the others serve a person's long session.
 */
const needlessTools = ['Agent', 'ListAgents', 'ReportFindings', 'ScheduleWakeup', 'Workflow'];

/**
 * Leaves more out of every request: Claude Code's own skills, its advice on committing, which is tflo's job, and its
 * notes to itself, through which a developer could brief its own reviewer. The user's and the project's skills stay.
 */
export const shortPromptEnvironment = {
  CLAUDE_CODE_DISABLE_BUNDLED_SKILLS: '1',
  CLAUDE_CODE_DISABLE_GIT_INSTRUCTIONS: '1',
  CLAUDE_CODE_DISABLE_AUTO_MEMORY: '1',
};

/** In a shared conversation, even a read-only turn lists them all, since another list would void the model's cache. */
const hasUsualTools = ({ writes, allow, conversation }: AgentTask) =>
  !allow && (writes || conversation?.isShared === true);

/**
 * Has Claude Code ask tflo, which refuses, before a read-only turn uses any tool that it only lists. This is a hook,
 * because a rule would take the tool off the list. None of the user's rules and hooks can override its refusal.
 */
export function readOnlyHookRequest(task: Step): string {
  if (task.writes || !hasUsualTools(task)) return '';
  const usable = [
    ...[...readingTools, answerTool, 'ToolSearch'],
    ...(task.isSandboxed ? shellTools(process.platform) : []),
    ...(task.web ? webTools : []),
  ];
  const hook = { matcher: `^(?!(?:${usable.join('|')})$)`, hookCallbackIds: ['read-only'] };
  const request = { subtype: 'initialize', hooks: { PreToolUse: [hook] } };
  return `${JSON.stringify({ type: 'control_request', request_id: 'read-only', request })}\n`;
}

/**
 * An administrator or Claude Code's bare mode can turn that hook off. These tools then need an approval that nobody
 * gives, since an `ask` rule beats the user's `allow` rules.
 */
export function readOnlyAskRules(task: Step): string[] {
  if (task.writes || !hasUsualTools(task)) return [];
  return ['mcp__*', 'Skill', 'Monitor', ...(task.isSandboxed ? [] : shellTools(process.platform))];
}

interface Permissions {
  mode: 'acceptEdits' | 'default' | 'dontAsk';
  /** If this is absent, Claude Code has all its usual tools. */
  tools?: readonly string[];
  allowed: readonly string[];
  folders: readonly string[];
}

type Step = AgentTask & { isSandboxed?: boolean };

export function permissionArguments(task: Step, platform = process.platform): string[] {
  const shells = shellTools(platform);
  const { mode, tools, allowed, folders } = choosePermissions(task, shells);
  const web = task.web ? webTools : [];
  // Work done in a worktree that Claude Code made itself would never reach the ticket's branch.
  const denied = [
    'EnterWorktree',
    // The first three wait for a person. MCP tools may write, and `--tools` does not cover them.
    ...(task.writes || hasUsualTools(task)
      ? ['AskUserQuestion', 'EnterPlanMode', 'ExitPlanMode']
      : ['mcp__*']),
    ...(!task.writes && hasUsualTools(task) ? ['Edit(//**)'] : []),
    ...(task.conversation?.isShared ? needlessTools : []),
    ...(task.web ? [] : webTools),
    ...shellRules(shells, task.deny.flatMap(denialPatterns)),
  ];
  return [
    ...['--permission-mode', mode],
    ...(tools ? ['--tools', [...tools, ...web].join(',')] : []),
    // Permission requests then go to tflo instead of a person: see approvals.ts.
    ...(task.writes ? ['--permission-prompt-tool', 'stdio'] : []),
    ...(allowed.length + web.length > 0 ? ['--allowedTools', ...allowed, ...web] : []),
    ...['--disallowedTools', ...denied],
    ...folders.flatMap((folder) => ['--add-dir', folder]),
  ];
}

function choosePermissions(task: Step, shells: string[]): Permissions {
  const { writes, allow, readable, cwd, scratch } = task;
  const commands = (allow ?? []).map((command) => wordsOf(command).join(' ')).filter(Boolean);
  const prefixes = commands.map((command) => `${command}:*`);
  const commandRules = shellRules(shells, prefixes);
  const shell = commands.length > 0 ? shells : [];
  // Beside a shell, Claude Code lists its search tools only if they are named. A read-only turn needs them.
  const search = task.conversation?.isShared && !task.isSandboxed ? ['Grep', 'Glob'] : [];
  if (!writes && hasUsualTools(task))
    return task.isSandboxed
      ? { mode: 'dontAsk', allowed: [...shells, 'Read'], folders: [] }
      : { mode: 'dontAsk', allowed: search, folders: readable };
  // The sandbox keeps the worktree read-only, so a shell can do no harm. It also serves for searching.
  if (!writes && !allow && task.isSandboxed)
    return {
      mode: 'dontAsk',
      tools: ['Read', ...shells],
      allowed: [...shells, 'Read'],
      folders: readable,
    };
  if (!writes)
    return { mode: 'dontAsk', tools: [...readingTools, ...shell], allowed: commandRules, folders: readable };
  // `Read` is allowed everywhere, since the shell can read anything anyway, and `--add-dir` would allow edits too.
  const folders = scratch === undefined ? [] : [scratch];
  if (!allow) return { mode: 'acceptEdits', allowed: [...shells, 'Read', ...search], folders };
  return {
    // `acceptEdits` would also run `rm`, `mv`, `sed` and the like, so edits are allowed by folder instead.
    mode: 'default',
    // Skills and subagents are left out, as they can bring permissions of their own.
    tools: [...readingTools, ...editingTools, ...shell],
    allowed: ['Read', ...[cwd, ...folders].flatMap(withRealPath).map(editRule), ...commandRules],
    folders,
  };
}

function shellRules(shells: string[], patterns: string[]): string[] {
  return shells.flatMap((shell) => patterns.map((pattern) => `${shell}(${pattern})`));
}

/** An edit through a link must be allowed both where the link is and where it leads. */
function withRealPath(folder: string): string[] {
  try {
    return [...new Set([folder, realpathSync(folder)])];
  } catch {
    return [folder];
  }
}

/** The rule holds a gitignore pattern, in which `//` is the root and `C:\` is `//c/`. */
function editRule(folder: string): string {
  const drive = /^([a-z]):[\\/]/i.exec(folder)?.[1];
  const posix = drive ? `/${drive.toLowerCase()}${folder.slice(2).replaceAll('\\', '/')}` : folder;
  const pattern = posix.replace(/\/$/, '').replace(/[\\*[\]]/g, '\\$&');
  // On the command line a parenthesis would end the rule, so a wildcard replaces it.
  return `Edit(/${pattern.replace(/[()]/g, '?')}/**)`;
}

/** Denying `git push` also denies `git -C folder push`. A glob cannot tell that from `git -C folder log --grep push`. */
function denialPatterns(command: string): string[] {
  const [program, ...words] = wordsOf(command);
  if (!program) return [];
  const rest = words.join(' ');
  if (!rest) return [`${program}:*`];
  return [`${program} ${rest}:*`, `${program} -* ${rest}`, `${program} -* ${rest} *`];
}
