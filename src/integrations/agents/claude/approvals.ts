// Answers Claude Code's permission requests. Even in `acceptEdits` mode, it asks before it changes a file such as
// `.npmrc` or one in `.vscode`. tflo approves that inside the worktree, where the gate sees the change, and
// refuses everything else.
import path from 'node:path';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { readShellLine } from '../../../support/shell.ts';
import { isEditable, realPath } from '../permissions.ts';
import type { ControlRequest } from './events.ts';
import { editingTools } from './transcript.ts';

type Rules = Pick<AgentTask, 'cwd' | 'writes' | 'allow' | 'scratch'>;

const fileCommands = ['cat', 'chmod', 'cp', 'echo', 'mkdir', 'mv', 'printf', 'rm', 'sed', 'tee', 'touch'];

const generalRefusal = 'tflo does not allow this in this step, and nobody is here to ask. Go on without it.';
const unclearCommandRefusal =
  'tflo could not tell which files this command changes. Use the Write or Edit tool, or a simple command with plain paths inside the working folder.';

const readOnlyDecision = {
  hookSpecificOutput: {
    hookEventName: 'PreToolUse',
    permissionDecision: 'deny',
    permissionDecisionReason: 'This step only reads, so it may not use this tool. Go on without it.',
  },
};

/** Builds the reply to a request. It never echoes the tool's input, because tflo has only a redacted copy of that. */
export function controlResponse({ request_id, request }: ControlRequest, rules: Rules): string {
  const message = request?.subtype === 'can_use_tool' ? findRefusal(request, rules) : undefined;
  const decision = message ? { behavior: 'deny', message } : { behavior: 'allow', updatedInput: {} };
  // In a read-only step, only tflo's hook asks. A request that was cut at the size limit must be refused too.
  const reply = request?.subtype === 'can_use_tool' ? decision : !rules.writes && readOnlyDecision;
  const response = reply
    ? { subtype: 'success', request_id, response: reply }
    : { subtype: 'error', request_id, error: 'tflo cannot answer this request.' };
  return `${JSON.stringify({ type: 'control_response', response })}\n`;
}

function findRefusal(request: NonNullable<ControlRequest['request']>, rules: Rules): string | undefined {
  const { tool_name: tool = '', input = {}, decision_reason_type: reason } = request;
  // Claude Code says `safetyCheck` for such a file, and `subcommandResults` if part of a compound command needs approval.
  // A request with another reason comes from the user's own `ask` rules, or is about a dangerous command.
  const isAboutProtectedFile =
    (reason === 'safetyCheck' || reason === 'subcommandResults') && request.classifier_approvable === true;
  if (!rules.writes || !isAboutProtectedFile) return generalRefusal;
  const file = input.file_path ?? input.notebook_path;
  if (editingTools.includes(tool))
    return typeof file === 'string' && mayEdit(file, rules) ? undefined : generalRefusal;
  if (tool !== 'Bash' || rules.allow || typeof input.command !== 'string') return generalRefusal;
  return changesOnlyEditableFiles(input.command, rules) ? undefined : unclearCommandRefusal;
}

/**
 * Claude Code reloads its settings while it runs. An edit to them must not lift a role's allow list, and the
 * local ones are ignored by git, so the gate would never see that edit.
 */
function mayEdit(file: string, rules: Rules): boolean {
  const settingsPath = rules.allow
    ? /\/\.claude\/settings(\.local)?\.json$/i
    : /\/\.claude\/settings\.local\.json$/i;
  const target = path.resolve(rules.cwd, file);
  const isSettings = [target, realPath(target)].some((each) => settingsPath.test(each.replaceAll('\\', '/')));
  return !isSettings && isEditable(target, rules);
}

/** Claude Code names only the first protected path in a command, so every word is treated as a path. */
function changesOnlyEditableFiles(line: string, rules: Rules): boolean {
  const withoutLiterals = line.replace(/'[^']*'|"(?:[^"\\]|\\[^])*"|\\[^]/g, (quoted) =>
    quoted.startsWith('"') && /[$`]/.test(quoted) ? quoted : '',
  );
  if (/[$`*?[{~(]/.test(withoutLiterals)) return false;
  // The shell may have moved to a subfolder earlier, so `..` cannot be resolved.
  const isSafe = (word: string) => !/(^|[/=])\.\.(\/|$)|^-.*\//.test(word) && mayEdit(word, rules);
  return readShellLine(line).commands.every(
    ([program = '', ...words]) => fileCommands.includes(program) && words.every(isSafe),
  );
}
