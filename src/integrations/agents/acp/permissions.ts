// Decides an ACP agent's permission requests. The agent does not ask about what its own settings allow.
import path from 'node:path';
import type { RequestPermissionResponse } from '@agentclientprotocol/sdk';
import type { AgentTask } from '../../../model/ports/agent.ts';
import { isInside } from '../../../support/files.ts';
import { isEditable, realPath } from '../editable.ts';
import { commandOf, editingKinds, type Call } from './calls.ts';
import { deniedIn, isAllowed } from './commands.ts';
import type { PermissionRequest } from './messages.ts';

export type Rules = Pick<AgentTask, 'cwd' | 'writes' | 'readable' | 'deny' | 'allow' | 'web' | 'scratch'>;

const onlyReads = 'This step only reads.';

/** Returns the reason for refusing a call, worded for the agent, or undefined if the call is allowed. */
export function findRefusal(call: Call, rules: Rules): string | undefined {
  const { cwd, writes, readable, allow, web, scratch } = rules;
  const { kind = 'other', paths } = call;
  const isWithin = (folders: readonly string[]) =>
    paths.every((file) =>
      folders.some((folder) => isInside(realPath(folder), realPath(path.resolve(cwd, file)))),
    );
  if (kind === 'execute') return findCommandRefusal(commandOf(call) ?? '', rules);
  if (editingKinds.includes(kind)) {
    if (!writes) return onlyReads;
    if (paths.length === 0) return 'An edit must name its files.';
    const folders = scratch === undefined ? [cwd] : [cwd, scratch];
    if (paths.every((file) => isEditable(file, rules))) return undefined;
    return `Files may be changed only in ${folders.join(' and ')}, and not in .git.`;
  }
  switch (kind) {
    case 'read':
    case 'search':
      // A step that writes has a shell, which can read anything anyway.
      return writes || isWithin([cwd, ...readable]) ? undefined : 'That is outside the folders of this step.';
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

function findCommandRefusal(line: string, { cwd, writes, allow, deny }: Rules): string | undefined {
  const denied = deniedIn(line, deny);
  if (denied !== undefined) return `\`${denied}\` may not be run.`;
  if (!allow) return writes ? undefined : onlyReads;
  if (isAllowed(line, allow, cwd)) return undefined;
  if (allow.length === 0) return 'This step may run no commands.';
  return `Only these commands may be run, with no substitution or redirection: ${allow.join(', ')}.`;
}

/** Option ids differ between agents. An `always` option would outlast the step, or stop the agent from asking again. */
export function selectOption({ options }: PermissionRequest, isGranted: boolean): RequestPermissionResponse {
  const option = options.find(({ kind }) => kind === (isGranted ? 'allow_once' : 'reject_once'));
  return { outcome: option ? { outcome: 'selected', optionId: option.optionId } : { outcome: 'cancelled' } };
}
