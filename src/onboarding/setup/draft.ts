// Turns the choices of set-up into a draft of tflo.json, which can be previewed, and then writes the draft.
import { mkdir, readFile } from 'node:fs/promises';
import path from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { applyEdits, findNodeAtLocation, modify, parseTree } from 'jsonc-parser';
import { findTracker } from '../../integrations/providers.ts';
import type { KnownAgentKind } from '../../model/agents.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { ListNames } from '../../model/lists.ts';
import { settingsFile, type Project } from '../../model/project.ts';
import type { CheckSetting, Settings } from '../../model/settings.ts';
import { ticketNumber } from '../../model/ticket.ts';
import { parseSettings } from '../../settings/parse.ts';
import { diskFailure, exists, ifExists, writeAtomically } from '../../support/files.ts';
import { decodeText, encodeText, type TextFormat } from '../../support/text-file.ts';
import { tryTracker } from '../connections.ts';
import { draftWorkflow, type WorkflowDraft } from './actions.ts';
import { previewLabels, type LabelPlan } from './labels.ts';

export interface Choices {
  tracker?: { kind: string; board?: string; lists?: ListNames };
  agent?: { kind: KnownAgentKind | 'manual' };
  checks?: Record<string, CheckSetting>;
  /** The build command. It is written together with the checks, which may depend on it. */
  build?: string;
  setup?: string;
  preview?: { run: string; pages: string[] };
  titles?: Partial<Settings['titles']>;
  /** For each role, the file that becomes its `instructions`. */
  personas?: Record<string, string>;
  /** Sets the conductor up. */
  conductor?: ConductorChoice;
  /** Sets the conductor up, and adds the GitHub Actions workflow and the `shared` setting. */
  actions?: boolean;
}

export interface Draft {
  file: string;
  /** The file's text when the draft was made. */
  before: string;
  text: string;
  isChanged: boolean;
  format: TextFormat;
  settings: Settings;
  /** The labels that are missing. Pass the plan to `createLabels` once the draft is written. */
  labels: { names: string[]; plan: LabelPlan };
  workflow?: WorkflowDraft;
  /** Each warning includes its fix. */
  warnings: string[];
}

type Edit = [at: string[], value: unknown];

/** Computes the new tflo.json and writes nothing. Comments and untouched settings are kept. */
export async function draftSetup(project: Project, choices: Choices): Promise<Result<Draft>> {
  const { text: before, format } = await readSettingsText(project);
  const textWithoutConductor = applyAll(
    parseTree(before) ? before : `${before}{}\n`,
    basicEdits(project, choices),
  );
  // The conductor's settings depend on the tickets, and so on the tracker that was just chosen.
  const chosenSettings = parseSettings(textWithoutConductor);
  if (failed(chosenSettings)) return chosenSettings;
  const switches = choices.conductor ?? (choices.actions ? {} : undefined);
  const conductor = switches && (await conductorValues({ ...project, settings: chosenSettings }, switches));
  const text = applyAll(textWithoutConductor, [
    ...editsOf('conductor', conductor?.values),
    ...(choices.actions ? [[['shared'], true] satisfies Edit] : []),
  ]);
  const settings = parseSettings(text);
  if (failed(settings)) return settings;

  const workflow = choices.actions ? await draftWorkflow({ ...project, settings }) : undefined;
  if (failed(workflow)) return workflow;
  const { warnings, ...labels } = await previewLabels({ ...project, settings }, hasKey(text, ['conductor']));
  return {
    file: path.join(project.folder, settingsFile),
    before,
    text,
    isChanged: text !== before,
    format,
    settings,
    labels,
    workflow,
    warnings: [...(conductor?.warnings ?? []), ...warnings, ...(workflow?.warnings ?? [])],
  };
}

function editsOf(key: string, values: object = {}): Edit[] {
  return Object.entries(values).map(([name, value]) => [[key, name], value]);
}

function basicEdits({ settings }: Project, choices: Choices): Edit[] {
  const { tracker, agent, checks = {}, setup, build, preview, titles, personas = {} } = choices;
  // Another kind of agent takes other keys, so then the whole object is replaced.
  const isNewAgent = agent && agent.kind !== settings.agent.kind;
  const agentEdits: Edit[] = isNewAgent ? [[['agent'], agent]] : editsOf('agent', agent);
  // A board means something else to another tracker.
  const dropsBoard = tracker && tracker.kind !== settings.tracker.kind && settings.tracker.board;
  // Writing a check again would drop the comments inside it.
  const newChecks = Object.entries(checks).filter(
    ([name, check]) => !isDeepStrictEqual(check, settings.checks[name]),
  );
  const topEdits = (values: object) =>
    Object.entries(values).flatMap(([key, value]): Edit[] => (value === undefined ? [] : [[[key], value]]));
  return [
    ...editsOf('tracker', dropsBoard ? { board: undefined, ...tracker } : tracker),
    ...agentEdits,
    ...topEdits({ setup, build }),
    ...editsOf('checks', Object.fromEntries(newChecks)),
    ...topEdits({ preview }),
    ...editsOf('titles', titles),
    ...Object.entries(personas).map(([role, file]): Edit => [['roles', role, 'instructions'], file]),
  ];
}

function applyAll(text: string, edits: Edit[]): string {
  const formattingOptions = {
    insertSpaces: !/^\t/m.test(text),
    tabSize: /^( +)"/m.exec(text)?.[1]?.length ?? 2,
  };
  return edits.reduce(
    (result, [keyPath, value]) => applyEdits(result, modify(result, keyPath, value, { formattingOptions })),
    text,
  );
}

export function hasKey(text: string, keys: string[]): boolean {
  const tree = parseTree(text);
  return tree !== undefined && findNodeAtLocation(tree, keys) !== undefined;
}

export async function writeSetup(
  project: Project,
  { file, before, text, isChanged, format, settings, workflow }: Draft,
): Promise<Result> {
  try {
    // The user may have edited the files while the preview was shown.
    const changedFile =
      (isChanged && (await readSettingsText(project)).text !== before && file) ||
      (workflow?.state === 'new' && (await exists(workflow.file)) && workflow.file);
    if (changedFile) {
      const cause = `${changedFile} has changed meanwhile, so nothing was written.`;
      return failure('busy', cause, 'Run `tflo init` again.');
    }
    if (isChanged) await writeAtomically(file, encodeText(text, format));
    if (workflow?.state === 'new') await writeAtomically(workflow.file, workflow.text);
    const folder = findTracker(settings.tracker.kind)?.tracker.folder;
    if (folder) await mkdir(path.join(project.folder, folder), { recursive: true });
    return undefined;
  } catch (error) {
    return diskFailure(error);
  }
}

export async function readSettingsText({ folder }: Project): Promise<{ text: string; format: TextFormat }> {
  return decodeText((await ifExists(readFile(path.join(folder, settingsFile)))) ?? Buffer.alloc(0));
}

/** The settings that let the conductor start jobs, and merge pull requests. */
export const conductorSwitches = ['dispatch', 'merge'] as const;

/** A switch that is left out stays as tflo.json has it, or is written as false. */
export type ConductorChoice = Partial<Record<(typeof conductorSwitches)[number], boolean>>;

/**
 * `project` must already name the chosen tracker. `triageFrom` is set above the newest ticket, so that the
 * conductor leaves the existing backlog alone.
 */
async function conductorValues(project: Project, choice: ConductorChoice) {
  const switches = Object.fromEntries(
    conductorSwitches.map((key) => [key, choice[key] ?? project.settings.conductor[key]]),
  );
  if (project.settings.conductor.triageFrom !== undefined) return { values: switches, warnings: [] };
  const board = await tryTracker(project, project.settings.tracker.kind);
  if (failed(board)) {
    const warning = `"conductor.triageFrom" is not set. ${board.cause} ${board.fix} \`tflo init --conductor\` then sets it.`;
    return { values: switches, warnings: [warning] };
  }
  const highest = [...board.cards, ...board.unreadable]
    .map(({ id }) => ticketNumber(id))
    .filter((number) => Number.isSafeInteger(number + 1))
    .reduce((a, b) => Math.max(a, b), 0);
  return { values: { ...switches, triageFrom: highest + 1 }, warnings: [] };
}
