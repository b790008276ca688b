// Tracks Claude Code's tool calls and their results, to report the commands and edits of a run.
import type { JsonObject } from '../last-json.ts';
import { reportCommand, shortPath, type RunListener } from '../progress.ts';
import type { ToolResultsEvent } from './events.ts';

export const answerTool = 'StructuredOutput';
export const editingTools = ['Edit', 'Write', 'NotebookEdit'];

/** On Windows, Claude Code may have either shell tool or both, and each needs its own rules. */
export function shellTools(platform: NodeJS.Platform): string[] {
  return platform === 'win32' ? ['Bash', 'PowerShell'] : ['Bash'];
}

const isShell = (tool: string) => shellTools('win32').includes(tool);

/** The calls that have no result yet, by id. */
export type OpenCalls = Map<string, { name: string; command: unknown }>;

export function isRunningCommand(calls: OpenCalls): boolean {
  return [...calls.values()].some(({ name }) => isShell(name));
}

const describingFields = ['command', 'file_path', 'notebook_path', 'pattern', 'url', 'query', 'description'];

export function describeCall(tool: string, input: JsonObject, cwd: string): string {
  if (tool === answerTool) return 'Answer';
  const subject =
    describingFields.map((name) => input[name]).find((value) => typeof value === 'string') ?? '';
  return isShell(tool) ? `Run ${subject}` : `${tool} ${shortPath(cwd, subject)}`;
}

export function readResults(calls: OpenCalls, event: ToolResultsEvent, listener: RunListener): void {
  const hasEnded = event.tool_use_result?.backgroundTaskId === undefined;
  for (const { tool_use_id: id = '', is_error: hasFailed = false, content = '' } of event.message.content) {
    const { name = '', command } = calls.get(id) ?? {};
    calls.delete(id);
    if (editingTools.includes(name) && !hasFailed) listener.onEdit?.();
    if (isShell(name) && typeof command === 'string' && hasEnded) {
      reportCommand(listener, command, hasFailed, content);
    }
  }
}
