// Produces the GitHub Actions workflow that `tflo init --actions` writes, for any settings.
import path from 'node:path';
import { parseSettings } from '../../src/settings/parse.ts';
import { draftWorkflow } from '../../src/onboarding/setup/actions.ts';
import { agentSetting } from '../../src/model/playbook-settings.ts';
import { scratchFolder } from './scratch.js';

export const agentKinds = agentSetting.options.map(({ shape }) => shape.kind.value);
export const trackerKinds = ['github', 'trello', 'local'];

export const agentOfKind = (kind) =>
  ['acp', 'command'].includes(kind) ? { kind, command: ['./mine'] } : { kind };

export function workflowFor(settings, subfolder = '') {
  const root = scratchFolder();
  return draftWorkflow({
    root,
    folder: path.join(root, subfolder),
    settings: parseSettings(JSON.stringify(settings)),
  });
}

/**
 * Returns a workflow for each pair of agent and tracker, and one with several agents in an awkwardly named
 * folder.
 */
export function everyWorkflow() {
  const each = agentKinds.flatMap((agent) =>
    trackerKinds.map((kind) => workflowFor({ agent: agentOfKind(agent), tracker: { kind } })),
  );
  const roles = { developer: { agent: { kind: 'codex' } }, reviewer: { agent: { kind: 'opencode' } } };
  return Promise.all([...each, workflowFor({ agent: { kind: 'claude' }, roles }, 'apps/a: "b" #c')]);
}
