// For `init --actions`: drafts the GitHub Actions workflow, and lists the secrets and variables that it needs.
import path from 'node:path';
import { findTracker, trackerProviders } from '../../integrations/providers.ts';
import { isKnownAgent, knownAgents } from '../../model/agents.ts';
import { channels, webhookVariable } from '../../model/channels.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { AgentSettings } from '../../model/playbook-settings.ts';
import type { Project } from '../../model/project.ts';
import type { Settings } from '../../model/settings.ts';
import { diskFailure, readIfExists } from '../../support/files.ts';
import { packageVariable, tokenSecret, workflowName, workflowText } from './workflow.ts';

/** A secret or a variable to set in the repository's settings for Actions. */
export interface RequiredSetting {
  kind: 'secret' | 'variable';
  name: string;
  holds: string;
}

export interface WorkflowDraft {
  file: string;
  text: string;
  /** A `different` file was changed by a person, and is never overwritten. */
  state: 'new' | 'same' | 'different';
  needs: RequiredSetting[];
  warnings: string[];
}

const secret = (name: string, holds: string): RequiredSetting => ({ kind: 'secret', name, holds });

export async function draftWorkflow({ root, folder, settings }: Project): Promise<Result<WorkflowDraft>> {
  const subfolder = path.relative(root, folder).replaceAll(path.sep, '/');
  if (subfolder.includes('${{')) {
    const cause = `GitHub Actions would read the name of the folder ${subfolder} as an expression.`;
    return failure('settings', cause, 'Rename the folder.');
  }
  const usedAgents = [settings.agent, ...Object.values(settings.roles).flatMap(({ agent }) => agent ?? [])];
  const installableAgents = [...new Set(usedAgents.map(({ kind }) => kind))]
    .filter(isKnownAgent)
    .map((kind) => knownAgents[kind]);
  const agentKeys = installableAgents
    .flatMap((agent) => Object.entries(agent.keys).map(([name, holds]) => secret(name, holds)))
    .filter((key, index, all) => all.findIndex(({ name }) => name === key.name) === index);
  const serviceNeeds = [
    ...trackerNeeds(settings),
    ...channels.map((channel) =>
      secret(webhookVariable(channel), `optional: a Slack or Discord webhook for the ${channel} channel`),
    ),
  ];
  const text = workflowText({
    subfolder,
    watchesIssues: findTracker(settings.tracker.kind)?.tracker.triggersActions === true,
    // npm 12 skips the install script that puts some agents' programs in place, unless it is allowed.
    install: installableAgents.map(
      ({ npmPackage }) => `npm install --global --allow-scripts=${npmPackage} ${npmPackage}`,
    ),
    serviceEnv: serviceNeeds.map(toEnvLine),
    agentEnv: agentKeys.map(toEnvLine),
  });

  const file = path.join(root, '.github', 'workflows', workflowName);
  const existingText = await readIfExists(file).catch(diskFailure);
  if (failed(existingText)) return existingText;
  // Git may check the file out with other line endings.
  const state =
    existingText === undefined
      ? 'new'
      : existingText.replaceAll('\r\n', '\n') === text
        ? 'same'
        : 'different';
  const needs: RequiredSetting[] = [
    {
      kind: 'variable',
      name: packageVariable,
      holds:
        "the path of tflo's tarball in this repository, or a public address of the tarball or of tflo's git repository",
    },
    secret(
      tokenSecret,
      'a fine-grained token that may write contents, issues and pull requests, and read Actions and commit statuses',
    ),
    ...agentKeys,
    ...serviceNeeds,
  ];
  const keptWarning = `${file} is not what tflo would write, and is left as it is. For a new one, move it away and run \`tflo init --actions\` again.`;
  return {
    file,
    text,
    state,
    needs,
    warnings: state === 'different' ? [keptWarning] : warningsOf(settings, usedAgents),
  };
}

function toEnvLine({ kind, name }: RequiredSetting): string {
  return `${name}: \${{ ${kind === 'secret' ? 'secrets' : 'vars'}.${name} }}`;
}

function trackerNeeds({ tracker }: Settings): RequiredSetting[] {
  const provider = findTracker(tracker.kind);
  // A tracker in the job's own repository is reached with the job's token.
  if (!provider || provider.tracker.triggersActions) return [];
  const { name, credentials } = provider;
  const board = tracker.board === undefined && provider.tracker.board?.variable;
  return [
    ...(credentials?.secrets ?? []).map(({ variable, noun }) => secret(variable, `${name}'s ${noun}`)),
    ...(board ? [{ kind: 'variable' as const, ...board }] : []),
  ];
}

function warningsOf({ tracker }: Settings, usedAgents: AgentSettings[]): string[] {
  const folder = findTracker(tracker.kind)?.tracker.folder;
  const hostedKinds = trackerProviders().flatMap((each) => (each.tracker.folder ? [] : `"${each.kind}"`));
  return [
    folder !== undefined &&
      `A job cannot keep its changes to ${folder}/, such as labels. Set "tracker.kind" to ${hostedKinds.sort().join(' or ')}.`,
    usedAgents.some(({ kind }) => kind === 'manual') &&
      'The agent "manual" needs a person, and a job has none. Set "agent" in tflo.json, and write the workflow anew.',
    usedAgents.some((agent) => 'command' in agent && agent.command) &&
      'tflo.json names a program as an agent. Unless a job has it already, add a step that installs it. Give the job its key, and name that in "sandbox.agent.env".',
  ].filter((warning) => warning !== false);
}
