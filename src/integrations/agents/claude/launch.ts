import type { AgentTask } from '../../../model/ports/agent.ts';
import { permissionArguments } from './permissions.ts';

export interface Launch {
  model: string;
  settingsFile?: string;
  /** Claude Code refuses `--strict-mcp-config` on a machine with a `managed-mcp.json`. */
  hasManagedMcp: boolean;
}

export function claudeArguments(task: AgentTask, { model, settingsFile, hasManagedMcp }: Launch): string[] {
  // Claude Code knows only draft 7 by name, and refuses a schema that names another, as zod's do.
  const { $schema, ...schema } = task.schema;
  return [
    ...['-p', '--verbose', '--input-format', 'stream-json', '--output-format', 'stream-json'],
    // Otherwise every step would be listed among the person's own conversations.
    '--no-session-persistence',
    ...['--json-schema', JSON.stringify(schema), '--model', model],
    ...(settingsFile === undefined ? [] : ['--settings', settingsFile]),
    // A read-only step is denied the MCP tools anyway. This also keeps their servers from starting.
    ...(task.writes || hasManagedMcp ? [] : ['--strict-mcp-config']),
    ...permissionArguments(task),
  ];
}

/**
 * `client_composed` has the prompt taken as it stands. Without it, `@/some/file` in a ticket makes Claude
 * Code attach that file from anywhere on the machine, whatever its tools may read.
 */
export function claudeInput(prompt: string): string {
  const message = { type: 'user', client_composed: true, message: { role: 'user', content: prompt } };
  return `${JSON.stringify(message)}\n`;
}
