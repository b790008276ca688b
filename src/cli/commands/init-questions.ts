// The questions that `tflo init` asks in a terminal, and the answers that it assumes without one.
import {
  conductorSwitches,
  type Choices,
  type ConductorChoice,
  type Findings,
} from '../../api/onboarding.ts';
import { trackerProviders } from '../../integrations/providers.ts';
import { failed, type Result } from '../../model/failure.ts';
import type { WithTracker } from '../../model/provider.ts';
import { localSource } from '../../model/ticket.ts';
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

/** Returns undefined if the user cancels. */
export async function askChoices(
  context: ProjectContext,
  found: Findings,
  flags: InitFlags,
): Promise<Result<Choices | undefined>> {
  const { actions, dispatch, merge } = flags;
  const wantsConductor = [flags.conductor, actions, dispatch, merge].includes(true);
  const actionsTracker = actions
    ? trackerProviders().find(({ tracker }) => tracker.triggersActions)
    : undefined;
  const choices: Choices = {
    ...found.proposal,
    ...(actionsTracker && found.proposal.tracker && { tracker: { kind: actionsTracker.kind } }),
    conductor: wantsConductor ? { dispatch, merge } : undefined,
    actions,
  };
  if (!context.terminal.isInteractive || flags.yes) return choices;

  // A job in Actions cannot keep changes to files, so the local board is not offered for it.
  const offered = actionsTracker
    ? [actionsTracker, ...found.trackers.filter((each) => each !== actionsTracker && !each.tracker.folder)]
    : found.trackers.toSorted((a, b) => Number(!a.tracker.listBoards) - Number(!b.tracker.listBoards));
  const isUndecided = found.proposal.tracker && (actions || found.proposal.tracker.kind === localSource);
  if (isUndecided && offered.length > 1) {
    const tracker = await askForTracker(context, offered);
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

/** Enter alone says no. Returns undefined if the user cancels. */
async function askNoOrYes(question: string): Promise<boolean | undefined> {
  const answer = await choose(question, [
    { value: 'no', label: 'No' },
    { value: 'yes', label: 'Yes' },
  ]);
  return answer === undefined ? undefined : answer === 'yes';
}

/** A tracker that has several boards gets one option for each. */
async function askForTracker(
  { project }: ProjectContext,
  offered: WithTracker[],
): Promise<Result<Choices['tracker']>> {
  const options: { label: string; tracker: Choices['tracker'] }[] = [];
  for (const { kind, name: service, tracker } of offered) {
    const boards = await tracker.listBoards?.(project.host.env);
    if (failed(boards)) return boards;
    if (!boards)
      options.push({ label: tracker.choice.terminalLabel ?? tracker.choice.label, tracker: { kind } });
    for (const { board, name } of boards ?? [])
      options.push({ label: `${service}: ${oneLine(name, 60)}`, tracker: { kind, board } });
  }
  const chosen = await choose(
    'Where are the tickets?',
    options.map(({ label }, index) => ({ value: String(index), label })),
  );
  return chosen === undefined ? undefined : options[Number(chosen)]?.tracker;
}
