// MCP servers run outside Codex's sandbox, so their tools could write during a read-only step.
import * as z from 'zod';
import { cancelled, failed, type Result } from '../../../model/failure.ts';
import type { AgentTask } from '../../../model/ports/agent.ts';
import type { Processes } from '../../../model/ports/processes.ts';
import { parseJson } from '../../../support/json.ts';
import { askProgram } from '../ask-program.ts';
import { crash } from '../failures.ts';
import { settingArguments } from './launch.ts';
import { codexProfile } from './profile.ts';

const servers = z.array(z.object({ name: z.string() }));

/** Plugins and apps bring servers of their own. */
const noExtensions = { 'features.plugins': false, 'features.apps': false };

/** The settings that turn every server off. Codex has no single switch, so it is asked for their names. */
export async function withoutMcpServers(
  processes: Processes,
  program: readonly string[],
  { worktree, cwd, scope }: AgentTask,
): Promise<Result<{ settings: Record<string, unknown> }>> {
  const command = [...program, 'mcp', 'list', '--json', ...settingArguments(noExtensions)];
  const asked = await askProgram(processes, codexProfile, command, { worktree, cwd, scope });
  if (failed(asked)) return asked;
  if (asked.ended === 'cancelled') return cancelled();
  const listed = parseJson(asked.stdout, servers);
  if (!listed) {
    // Standard output may hold the servers' variables, so only the rest is quoted.
    const complaint = asked.output.replace(asked.stdout, '');
    const fix = 'Run `codex mcp list` to see what is wrong. tflo needs that list to turn the servers off.';
    return crash(codexProfile, asked.exitCode, complaint, fix);
  }
  const disabled = Object.fromEntries(listed.map(({ name }) => [name, { enabled: false }]));
  return { settings: { ...noExtensions, mcp_servers: disabled } };
}
