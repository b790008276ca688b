// What `init` asks in a terminal, and what it takes for the answers elsewhere.
import { failed, type Result } from '../../model/failure.ts';
import {
  conductorSwitches,
  trelloBoards,
  type Choices,
  type ConductorChoice,
  type Findings,
} from '../../onboarding/init.ts';
import { indent, oneLine } from '../../support/text.ts';
import type { ProjectContext } from '../context.ts';
import { choose } from '../prompts.ts';
import { lines } from '../style.ts';
import { columns } from '../table.ts';

export interface InitFlags extends ConductorChoice {
  yes?: boolean;
  skills?: boolean;
  conductor?: boolean;
  actions?: boolean;
}

const switchQuestions = {
  dispatch: 'May it start work on new issues by itself? Labels that you apply start work either way.',
  merge: 'May it merge pull requests that are approved and green?',
};

/** Undefined if the person cancels. */
export async function askChoices(
  context: ProjectContext,
  found: Findings,
  flags: InitFlags,
): Promise<Result<Choices | undefined>> {
  const { actions, dispatch, merge } = flags;
  const wantsConductor = [flags.conductor, actions, dispatch, merge].includes(true);
  const choices: Choices = {
    ...found.proposal,
    ...(actions && found.proposal.tracker && { tracker: { kind: 'github' } }),
    conductor: wantsConductor ? { dispatch, merge } : undefined,
    actions,
  };
  if (!context.terminal.isInteractive || flags.yes) return choices;

  const isOpen = found.proposal.tracker?.kind === 'local' || (actions && found.proposal.tracker);
  if (isOpen && (found.hasTrelloLogin || (found.hasGitHubIssues && !actions))) {
    const tracker = await askForTracker(context, found, actions);
    if (!tracker || failed(tracker)) return tracker;
    choices.tracker = tracker;
  }
  if (Object.keys(found.personas).length > 0) {
    context.terminal.say(personasFound(found.personas));
    const adds = await askNoOrYes("Add each to its role's prompt?");
    if (adds === undefined) return undefined;
    if (adds) choices.personas = found.personas;
  }
  if (!choices.conductor && !found.conductor) {
    const setsUp = await askNoOrYes('Set up the conductor, which carries issues to a merge by their labels?');
    if (setsUp === undefined) return undefined;
    if (setsUp) choices.conductor = {};
  }
  for (const key of conductorSwitches) {
    if (!choices.conductor || (choices.conductor[key] ?? found.conductor?.[key]) !== undefined) continue;
    choices.conductor[key] = await askNoOrYes(switchQuestions[key]);
    if (choices.conductor[key] === undefined) return undefined;
  }
  return choices;
}

export function personasFound(personas: Record<string, string>): string {
  return lines('This project has BMAD personas for these roles:', indent(columns(Object.entries(personas))));
}

/** Enter alone says no. Undefined if the person cancels. */
async function askNoOrYes(question: string): Promise<boolean | undefined> {
  const answer = await choose(question, [
    { value: 'no', label: 'No' },
    { value: 'yes', label: 'Yes' },
  ]);
  return answer === undefined ? undefined : answer === 'yes';
}

async function askForTracker(
  { project }: ProjectContext,
  { hasTrelloLogin, hasGitHubIssues }: Findings,
  isForActions = false,
): Promise<Result<Choices['tracker']>> {
  const boards = hasTrelloLogin ? await trelloBoards(project.host.env) : [];
  if (failed(boards)) return boards;
  const trello = boards.map(({ shortLink, name }) => ({
    value: `trello:${shortLink}`,
    label: `Trello: ${oneLine(name, 60)}`,
  }));
  const github = { value: 'github', label: 'GitHub Issues' };
  const local = { value: 'local', label: 'Markdown files in tickets/' };
  const options = isForActions
    ? [github, ...trello]
    : [...trello, local, ...(hasGitHubIssues ? [github] : [])];
  const chosen = await choose('Where are the tickets?', options);
  if (chosen === undefined) return undefined;
  if (chosen === 'github' || chosen === 'local') return { kind: chosen };
  return { kind: 'trello', board: chosen.slice('trello:'.length) };
}
