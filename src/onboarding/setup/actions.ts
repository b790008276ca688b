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
export interface Need {
  kind: 'secret' | 'variable';
  name: string;
  holds: string;
}

export interface WorkflowDraft {
  file: string;
  text: string;
  /** A `different` file was changed by a person, and is never overwritten. */
  state: 'new' | 'same' | 'different';
  needs: Need[];
  warnings: string[];
}

const secret = (name: string, holds: string): Need => ({ kind: 'secret', name, holds });

export async function draftWorkflow({ root, folder, settings }: Project): Promise<Result<WorkflowDraft>> {
  const subfolder = path.relative(root, folder).replaceAll(path.sep, '/');
  if (subfolder.includes('${{')) {
    const cause = `GitHub Actions would read the name of the folder ${subfolder} as an expression.`;
    return failure('settings', cause, 'Rename the folder.');
  }
  const used = [settings.agent, ...Object.values(settings.roles).flatMap(({ agent }) => agent ?? [])];
  const known = [...new Set(used.map(({ kind }) => kind))]
    .filter(isKnownAgent)
    .map((kind) => knownAgents[kind]);
  const keys = known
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
    install: known.flatMap(({ npmPackage, ubuntuSetup = [] }) => [
      // npm 12 skips the install script that puts some agents' programs in place, unless it is allowed.
      `npm install --global --allow-scripts=${npmPackage} ${npmPackage}`,
      ...ubuntuSetup,
    ]),
    serviceEnv: serviceNeeds.map(asVariable),
    agentEnv: keys.map(asVariable),
  });

  const file = path.join(root, '.github', 'workflows', workflowName);
  const present = await readIfExists(file).catch(diskFailure);
  if (failed(present)) return present;
  // Git may check the file out with other line endings.
  const state =
    present === undefined ? 'new' : present.replaceAll('\r\n', '\n') === text ? 'same' : 'different';
  const needs: Need[] = [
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
    ...keys,
    ...serviceNeeds,
  ];
  const kept = `${file} is not what tflo would write, and is left as it is. For a new one, move it away and run \`tflo init --actions\` again.`;
  return { file, text, state, needs, warnings: state === 'different' ? [kept] : warningsOf(settings, used) };
}

function asVariable({ kind, name }: Need): string {
  return `${name}: \${{ ${kind === 'secret' ? 'secrets' : 'vars'}.${name} }}`;
}

function trackerNeeds({ tracker }: Settings): Need[] {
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

function warningsOf({ tracker }: Settings, used: AgentSettings[]): string[] {
  const folder = findTracker(tracker.kind)?.tracker.folder;
  const hosted = trackerProviders().flatMap((each) => (each.tracker.folder ? [] : `"${each.kind}"`));
  return [
    folder !== undefined &&
      `A job cannot keep its changes to ${folder}/, such as labels. Set "tracker.kind" to ${hosted.sort().join(' or ')}.`,
    used.some(({ kind }) => kind === 'manual') &&
      'The agent "manual" needs a person, and a job has none. Set "agent" in tflo.json, and write the workflow anew.',
    used.some((agent) => 'command' in agent && agent.command) &&
      'tflo.json names a program as an agent. Unless a job has it already, add a step that installs it, and its key.',
  ].filter((warning) => warning !== false);
}
