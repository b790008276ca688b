// `init`, and the editor's Set Up: find what the project has, then write it into tflo.json.
import { checkRemoteHost, findGitHubToken, repoOnGitHub } from '../api/wiring/forges.ts';
import { trelloLogin } from '../api/wiring/trackers.ts';
import { knownKinds } from '../model/agents.ts';
import { failed, type Result } from '../model/failure.ts';
import type { Remote } from '../model/ports/git.ts';
import type { Environment } from '../model/ports/processes.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import { detectChecks } from './detect/checks.ts';
import { findPersonas } from './detect/personas.ts';
import { detectTitles, type Run } from './detect/titles.ts';
import { conductorSwitches, type ConductorChoice } from './setup/conductor.ts';
import { currentText, holds, type Choices } from './setup/draft.ts';
import { withoutTraces } from './setup/without-traces.ts';

export { addAgentSkills, missingAgentSkills } from './agent-skills.ts';
export { trelloKeyPage, trelloTokenPage } from '../api/wiring/trackers.ts';
export type { WorkflowDraft } from './setup/actions.ts';
export { conductorSwitches, type ConductorChoice } from './setup/conductor.ts';
export { draftSetup, writeSetup, type Choices, type Draft } from './setup/draft.ts';
export { createLabels } from './setup/labels.ts';

export interface Findings {
  /** What was found for the settings that tflo.json does not have yet. */
  proposal: Choices;
  /** The agents on this machine, best first. `manual` is always one. */
  agents: NonNullable<Choices['agent']>['kind'][];
  hasTrelloLogin: boolean;
  /** The repository is on GitHub, and there is a token. It is to be offered, and is never proposed. */
  hasGitHubIssues: boolean;
  /** The switches that tflo.json sets. Undefined until the conductor is set up. */
  conductor?: ConductorChoice;
  /** BMAD personas for the roles that have no instructions. They change the prompts, so a person must say yes. */
  personas: Record<string, string>;
  /** What could not be set up, each with its fix. */
  warnings: string[];
}

export async function detectSetup(project: Project): Promise<Result<Findings>> {
  const { folder, host, settings } = project;
  const adapters = adaptersFor(project);
  const [git, programs, { text }] = await Promise.all([
    adapters.git(),
    Promise.all(knownKinds.map((name) => adapters.processes.locate(name))),
    currentText(project),
  ]);
  if (failed(git)) return git;
  const agents = [...knownKinds.filter((_name, index) => programs[index]), 'manual' as const];
  const has = (...keys: string[]) => holds(text, keys);
  const hasTrelloLogin = !failed(trelloLogin(host.env));
  const board = hasTrelloLogin ? host.env.TRELLO_BOARD_ID : undefined;
  const run = runnerFor(project);
  // Checks that a person has removed stay removed, unless that leaves no test command.
  const offer = settings.checks.test === undefined ? detectChecks(folder, await machineOf(run)) : undefined;
  const { pattern, warning } = has('titles') ? {} : await detectTitles(folder, run);
  const proposal: Choices = {
    tracker: has('tracker') ? undefined : board ? { kind: 'trello', board } : { kind: 'local' },
    agent: has('agent') ? undefined : { kind: agents[0] ?? 'manual' },
    checks: offer && { ...offer.checks, ...settings.checks },
    build: has('build') ? undefined : offer?.build,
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
  const hasGitHubIssues = await canUseIssues(project, git.repository.remote);
  const switches = conductorSwitches.filter((key) => has('conductor', key));
  const conductor = has('conductor')
    ? Object.fromEntries(switches.map((key) => [key, settings.conductor[key]]))
    : undefined;
  return { proposal, agents, hasTrelloLogin, hasGitHubIssues, conductor, personas, warnings };
}

function runnerFor(project: Project): Run {
  const { folder, host } = project;
  const scope = { marker: `init${process.pid}`, signal: host.signal };
  return (command, options) =>
    withoutTraces(project, ({ processes }) =>
      processes.runTrusted({ command, cwd: folder, scope, timeoutMs: 60_000, ...options }),
    );
}

async function canUseIssues(project: Project, remote: Remote | undefined): Promise<boolean> {
  const { host, settings } = project;
  if (!repoOnGitHub(remote, host.env) && settings.forge.repo === undefined) return false;
  return (await withoutTraces(project, ({ processes }) => findGitHubToken(project, processes))) !== undefined;
}

async function machineOf(run: Run) {
  const major = /^v(\d+)/.exec((await run(['node', '--version'])).stdout)?.[1];
  return {
    isWindows: process.platform === 'win32',
    nodeMajor: major === undefined ? undefined : Number(major),
  };
}

export async function trelloBoards(
  env: Environment,
): Promise<Result<{ id: string; shortLink: string; name: string }[]>> {
  const login = trelloLogin(env);
  return failed(login) ? login : (await import('../integrations/trello/boards.ts')).listTrelloBoards(login);
}
