// Detects what a project already has: agents, checks, logins and title conventions. `tflo init` and the editor's
// Set Up start from these findings.
import { checkRemoteHost, chooseForge } from '../integrations/choose-forge.ts';
import { trackerProviders } from '../integrations/providers.ts';
import { createTokenFinder } from '../integrations/tokens.ts';
import { knownAgentKinds } from '../model/agents.ts';
import { failed, type Result } from '../model/failure.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import type { WithTracker } from '../model/provider.ts';
import type { Git } from '../model/services.ts';
import { localSource } from '../model/ticket.ts';
import { withTemporaryAdapters } from './connections.ts';
import { detectChecks } from './detect/checks.ts';
import { findPersonas } from './detect/personas.ts';
import { detectTitles, type RunCommand } from './detect/titles.ts';
import {
  conductorSwitches,
  readSettingsText,
  hasKey,
  type Choices,
  type ConductorChoice,
} from './setup/draft.ts';

export interface Findings {
  /** Proposed values for the settings that tflo.json does not have yet. */
  proposal: Choices;
  /** The agents on this machine, best first. `manual` is always among them. */
  agents: NonNullable<Choices['agent']>['kind'][];
  /** The trackers that can be offered without asking for a login. */
  trackers: WithTracker[];
  /** The kind of the project's forge, if it has one. */
  forge?: string;
  /** Whether tflo.json lets the conductor start jobs and merge. Undefined until the conductor is set up. */
  conductor?: ConductorChoice;
  /** Agent prompts from the BMAD planning method, for roles without instructions. The user must agree to them. */
  personas: Record<string, string>;
  /** What could not be set up, each with its fix. */
  warnings: string[];
}

export async function detectSetup(project: Project): Promise<Result<Findings>> {
  const { folder, settings } = project;
  const adapters = adaptersFor(project);
  const [git, agentPaths, { text }] = await Promise.all([
    adapters.git(),
    Promise.all(knownAgentKinds.map((name) => adapters.processes.locate(name))),
    readSettingsText(project),
  ]);
  if (failed(git)) return git;
  const agents = [...knownAgentKinds.filter((_name, index) => agentPaths[index]), 'manual' as const];
  const hasSetting = (...keys: string[]) => hasKey(text, keys);
  const trackers = await findAvailableTrackers(project, git);
  const runCommand = createRunner(project);
  // Checks that a person has removed stay removed, unless that leaves no test command.
  const detectedChecks =
    settings.checks.test === undefined ? detectChecks(folder, await describeMachine(runCommand)) : undefined;
  const { pattern, warning } = hasSetting('titles') ? {} : await detectTitles(folder, runCommand);
  const proposal: Choices = {
    tracker: hasSetting('tracker') ? undefined : proposeTracker(project, trackers),
    agent: hasSetting('agent') ? undefined : { kind: agents[0] ?? 'manual' },
    checks: detectedChecks && { ...detectedChecks.checks, ...settings.checks },
    build: hasSetting('build') ? undefined : detectedChecks?.build,
    setup: hasSetting('setup') ? undefined : detectedChecks?.setup,
    preview: hasSetting('preview') ? undefined : detectedChecks?.preview,
    // A squashed pull request's title becomes a commit message.
    titles: pattern === undefined ? undefined : { commit: pattern, pullRequest: pattern },
  };
  const unknownHost = checkRemoteHost(project, git.repository.remote);
  const warnings = [warning, unknownHost && `${unknownHost.cause} ${unknownHost.fix}`].filter(
    (each) => each !== undefined,
  );
  const personas = Object.fromEntries(
    Object.entries(await findPersonas(folder)).filter(
      ([role]) => settings.roles[role]?.instructions === undefined,
    ),
  );
  const forge = chooseForge(project, git.repository.remote)?.kind;
  const switches = conductorSwitches.filter((key) => hasSetting('conductor', key));
  const conductor = hasSetting('conductor')
    ? Object.fromEntries(switches.map((key) => [key, settings.conductor[key]]))
    : undefined;
  return { proposal, agents, trackers, forge, conductor, personas, warnings };
}

function createRunner(project: Project): RunCommand {
  const { folder, host } = project;
  const scope = { processTag: `init${process.pid}`, signal: host.signal };
  return (command, options) =>
    withTemporaryAdapters(project, ({ processes }) =>
      processes.runTrusted({ command, cwd: folder, scope, timeoutMs: 60_000, ...options }),
    );
}

function findAvailableTrackers(project: Project, git: Git): Promise<WithTracker[]> {
  return withTemporaryAdapters(project, async ({ processes }) => {
    const findToken = createTokenFinder(project, processes);
    const available: WithTracker[] = [];
    for (const provider of trackerProviders()) {
      const context = { project, git: () => Promise.resolve(git), token: () => findToken(provider) };
      if (await provider.tracker.isAvailable(context)) available.push(provider);
    }
    return available;
  });
}

/** A tracker is proposed only if the environment names its board. Any other is merely offered. */
function proposeTracker({ host }: Project, available: WithTracker[]): Choices['tracker'] {
  for (const { kind, tracker } of available) {
    const board = tracker.board?.variable && host.env[tracker.board.variable.name];
    if (board) return { kind, board };
  }
  return { kind: localSource };
}

async function describeMachine(runCommand: RunCommand) {
  const major = /^v(\d+)/.exec((await runCommand(['node', '--version'])).stdout)?.[1];
  return {
    isWindows: process.platform === 'win32',
    nodeMajor: major === undefined ? undefined : Number(major),
  };
}
