// Gives an agent's processes what they need in the sandbox, and reports what they were denied.
import path from 'node:path';
import type { Agent, AgentTask } from '../../../model/ports/agent.ts';
import type { Processes } from '../../../model/ports/processes.ts';
import type { Access, Denial, Mount } from '../../../model/sandbox.ts';
import { withUserFacingPaths } from '../../../support/shown-paths.ts';
import type { AgentOptions } from '../program.ts';

/** With the sandbox off, this is just `create(options)`. */
export function inSandbox<Options extends AgentOptions>(
  options: Options,
  create: (options: Options) => Agent,
): Agent {
  const agent = create(options);
  const { processes, command = [] } = options;
  if (!processes.isSandboxed) return agent;
  return {
    ...agent,
    async run(task) {
      const denials: Denial[] = [];
      const access = { ...taskAccess(task), programs: command.filter((word) => path.isAbsolute(word)) };
      const runUntrusted: Processes['runUntrusted'] = async (spec) => {
        const result = await processes.runUntrusted({
          ...spec,
          isReadOnly: !task.writes,
          access: { ...access, web: task.web && agent.canBrowse },
        });
        denials.push(...(result.denials ?? []));
        return result;
      };
      const run = await create({ ...options, processes: { ...processes, runUntrusted } }).run(task);
      return denials.length > 0 ? { ...run, denials } : run;
    },
  };
}

/** Artifacts name each other by the paths that people see, which lead through links in the checkout. */
function taskAccess({ artifacts, readable, schemaFile, scratch, writes }: AgentTask): Access {
  const shown = [...(artifacts === undefined ? [] : [artifacts]), ...readable, schemaFile];
  const mounts = [...shown, ...shown.map(withUserFacingPaths)].map((file): Mount => ({
    kind: 'read',
    path: file,
  }));
  if (writes && scratch !== undefined) mounts.push({ kind: 'write', path: scratch });
  return { mounts };
}
