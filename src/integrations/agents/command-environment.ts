import type { AgentTask } from '../../model/ports/agent.ts';
import type { Environment } from '../../model/ports/processes.ts';

/** Every name is here, set or not: an undefined one takes away what an outer tflo left in the environment. */
export function commandEnvironment(task: AgentTask, model: string | undefined): Environment {
  return {
    TFLO_SCHEMA: task.schemaFile,
    TFLO_TIER: task.tier,
    TFLO_MODEL: model,
    TFLO_WRITES: task.writes ? '1' : '0',
    TFLO_WEB: task.web ? '1' : '0',
    TFLO_DENY: JSON.stringify(task.deny),
    TFLO_ALLOW: task.allow && JSON.stringify(task.allow),
    TFLO_SCRATCH: task.scratch,
    ...task.env,
  };
}
