import path from 'node:path';
import type { AgentSettings } from '../../model/playbook-settings.ts';
import type { Agent } from '../../model/ports/agent.ts';
import type { Processes } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';

/** Loads and creates the agent that the settings name. Returns undefined for `manual`, where a person does the work. */
export async function agentFor(
  { folder, host }: Project,
  agent: AgentSettings,
  processes: Processes,
): Promise<Agent | undefined> {
  // A relative path to a program is resolved in the checkout, so that the ticket's branch cannot replace the program.
  const fromCheckout = ([program = '', ...args]: readonly string[]) => [
    /[\\/]/.test(program) ? path.resolve(folder, program) : program,
    ...args,
  ];
  if (agent.kind === 'manual') return undefined;
  const user = { env: host.env, checkout: folder };
  const command = agent.command && fromCheckout(agent.command);
  switch (agent.kind) {
    case 'claude': {
      const { createClaudeAgent } = await import('../../integrations/agents/claude/claude.ts');
      return createClaudeAgent({ processes, command, models: agent.models, user });
    }
    case 'codex': {
      const { createCodexAgent } = await import('../../integrations/agents/codex/codex.ts');
      return createCodexAgent({ ...agent, processes, command, user });
    }
    case 'command': {
      const { createCommandAgent } = await import('../../integrations/agents/command.ts');
      return createCommandAgent({ ...agent, processes, command: fromCheckout(agent.command), user });
    }
    default: {
      const { createAcpAgent } = await import('../../integrations/agents/acp/acp.ts');
      return createAcpAgent({ ...agent, kind: agent.kind, processes, command, user });
    }
  }
}
