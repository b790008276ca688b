// Applies Set Up's answers: stores the logins, and writes tflo.json, the first ticket and the labels.
import { isDeepStrictEqual } from 'node:util';
import {
  addFirstTicket,
  createLabels,
  draftSetup,
  writeSetup,
  type Choices,
  type Draft,
} from '../../../api/onboarding.ts';
import { findTracker, providers } from '../../../integrations/providers.ts';
import { failed, type Result } from '../../../model/failure.ts';
import { localSource } from '../../../model/ticket.ts';
import { failureText } from '../../advice.ts';
import { loadProject } from '../../hosts.ts';
import type { Editor } from '../command.ts';
import { answersFor, type SetupState } from './steps.ts';

export interface Written {
  draft: Draft;
  ticketFile?: string;
  warnings: string[];
}

export function choicesOf(state: SetupState): Choices {
  const { project, findings, answers } = state;
  const { tracker: kind = localSource, agent, personas, conductor, test } = answers;
  const { board, lists } = answersFor(state, kind);
  const hasNewLists = !isDeepStrictEqual(lists, { ...project.settings.tracker.lists });
  const tracker = board === undefined ? { kind } : { kind, board, ...(hasNewLists && { lists }) };
  const checks = { ...(test && { test }), ...answers.checks };
  return { ...findings.proposal, tracker, agent, checks, personas, conductor };
}

export async function applyAnswers(editor: Editor, state: SetupState): Promise<Result<Written>> {
  const { tracker, firstTicket } = state.answers;
  await storeLogins(editor, state);
  const project = await loadProject(state.project.folder, await editor.hosts.worker());
  if (failed(project)) return project;
  const draft = await draftSetup(project, choicesOf(state));
  if (failed(draft)) return draft;
  const problem = await writeSetup(project, draft);
  if (problem) return problem;
  const ticketFile =
    findTracker(tracker)?.tracker.folder && firstTicket
      ? await addFirstTicket(project, firstTicket)
      : undefined;
  if (failed(ticketFile)) return ticketFile;
  const labels = await createLabels({ ...project, settings: draft.settings }, draft.labels.plan);
  const warnings = [
    ...state.findings.warnings,
    ...Object.values(state.answers.providers).flatMap((each) =>
      each.problem && !each.secrets ? [failureText(each.problem)] : [],
    ),
    ...draft.warnings,
    ...labels.warnings,
  ];
  return { draft, ticketFile, warnings: [...new Set(warnings)] };
}

/** Skips what was typed for a tracker that the user then turned down. */
async function storeLogins({ tokens }: Editor, state: SetupState): Promise<void> {
  const changes = providers
    .filter(({ kind, credentials }) => kind === state.answers.tracker || credentials?.findToken)
    .flatMap(({ kind }) => Object.entries(answersFor(state, kind).secrets ?? {}));
  await tokens.store(Object.fromEntries(changes), state.project.host.env);
}
