// Describes the conductor and its passes in the editor's words, and decides which of its commands apply.
import {
  problemsOf,
  effectiveConductorSettings,
  type DecisionView,
  type PassView,
  type PullView,
  type SubjectView,
} from '../model/conductor-views.ts';
import type { Settings } from '../model/settings.ts';
import { oneLine, plural } from '../support/text.ts';
import { describeConductorSettings, formatId } from '../support/ticket-wording.ts';
import { failureText, inEditorWords } from './advice.ts';
import { isActive } from './ticket-actions.ts';
import type { ConductorState } from './workspace/conductor.ts';
import type { Folder } from './workspace/folder.ts';

export const stateWords: Record<ConductorState, string> = {
  off: 'not conducting',
  here: 'conducting',
  stopping: 'stopping',
  elsewhere: 'conducting elsewhere',
};

export const stateSentences: Record<ConductorState, string | undefined> = {
  off: undefined,
  here: 'Conducting here.',
  stopping: 'The conductor is stopping.',
  elsewhere: 'The CLI or another window is conducting, and it is stopped there.',
};

/** The settings that this window's conductor uses. Those of a conductor in another process are unknown. */
function settingsInForce({ conductor: { own }, project, settingsProblem }: Folder): Settings | undefined {
  if (!own?.settings) return undefined;
  const latest = settingsProblem ? undefined : project?.settings.conductor;
  return { ...own.settings, conductor: effectiveConductorSettings(own.settings.conductor, latest) };
}

export function describeSettings(folder: Folder): string | undefined {
  const settings = settingsInForce(folder);
  return settings && describeConductorSettings(settings.conductor).join(' ');
}

export function oldSettingsNote(folder: Folder): string | undefined {
  const settings = settingsInForce(folder);
  return settings && JSON.stringify(settings) !== JSON.stringify(folder.project?.settings)
    ? 'tflo.json has changed. A switch that you turn off is off at once. Otherwise the conductor goes by the old settings until you stop and start it.'
    : undefined;
}

export function ageOf(at: string, nowMs = Date.now()): string {
  const minutes = Math.floor((nowMs - Date.parse(at)) / 60_000);
  if (minutes < 1) return 'just now';
  if (minutes < 60) return `${minutes} min ago`;
  const hours = Math.floor(minutes / 60);
  return `${hours < 48 ? plural(hours, 'hour') : plural(Math.floor(hours / 24), 'day')} ago`;
}

function subjectName(subject: SubjectView | null): string {
  if (!subject) return 'The merge queue';
  return `${subject.kind === 'pull' ? 'Pull request' : 'Issue'} ${formatId(subject.id)}, ${oneLine(subject.title, 100)}`;
}

export function decisionLines({ item, action, reason, problem }: DecisionView): string[] {
  return [
    `${subjectName(item)}:`,
    `    ${oneLine(action)}. ${inEditorWords(oneLine(reason, 1000))}`,
    ...(problem ? [`    Left for the next pass. ${inEditorWords(oneLine(problem.cause, 1000))}`] : []),
  ];
}

export function previewLines({ decisions, waiting, problems }: PassView): string[] {
  const section = (heading: string, lines: string[]) => (lines.length > 0 ? ['', heading, '', ...lines] : []);
  return [
    decisions.length > 0
      ? 'Nothing was changed. "tflo: Sync" makes a real pass.'
      : 'A pass would do nothing now.',
    ...section('A pass would now:', decisions.flatMap(decisionLines)),
    ...section(
      'Waiting:',
      waiting.flatMap(({ item, reason }) => [
        `${subjectName(item)}:`,
        `    ${inEditorWords(oneLine(reason, 1000))}`,
      ]),
    ),
    ...section('Could not be read:', problems.map(failureText)),
  ];
}

export function problemTexts(pass: PassView): string[] {
  return [...new Set(problemsOf(pass).map(failureText))];
}

/** A project is assumed to have a forge until its git remote has been checked. */
export function hasForge({ project, conductor }: Folder): boolean {
  const kind = project?.settings.forge.kind;
  return kind ? kind !== 'none' : conductor.isForgeFound !== false;
}

/** Whether the pull request is tflo's and no run is working on it. Its ticket need not be a recent one. */
export function canRework({ tickets }: Folder, pull: PullView): boolean {
  return pull.ticket !== null && !tickets.some((ticket) => ticket.id === pull.ticket && isActive(ticket));
}

export function pullsToRework(folder: Folder): PullView[] {
  return folder.conductor.pass?.pulls.filter((pull) => canRework(folder, pull)) ?? [];
}

/** Returns context keys for the `when` clauses in package.json. */
export function conductorContextKeys(projects: Folder[]): Record<string, boolean> {
  const states = projects.map(({ conductor }) => conductor.state);
  return {
    canConduct: states.includes('off'),
    canStopConducting: states.includes('here'),
    isConducting: states.some((state) => state !== 'off'),
    hasForge: projects.some(hasForge),
    hasPass: projects.some(({ conductor }) => conductor.pass),
    hasPullToRework: projects.some((folder) => pullsToRework(folder).length > 0),
  };
}
