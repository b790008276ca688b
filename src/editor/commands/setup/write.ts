// All that Set Up changes, once every question has its answer.
import { isDeepStrictEqual } from 'node:util';
import { failed, type Result } from '../../../model/failure.ts';
import { addFirstTicket } from '../../../onboarding/first-ticket.ts';
import { createLabels, draftSetup, writeSetup, type Choices, type Draft } from '../../../onboarding/init.ts';
import { loadProject } from '../../hosts.ts';
import { failureText } from '../../palette.ts';
import type { TokenChanges } from '../../tokens.ts';
import type { Editor } from '../command.ts';
import type { Setting } from './steps.ts';

export interface Written {
  draft: Draft;
  ticketFile?: string;
  warnings: string[];
}

export function choicesOf({ project, findings, answers }: Setting): Choices {
  const { tracker: kind = 'local', trello, agent, personas, conductor, test } = answers;
  const hasOwnLists = !isDeepStrictEqual(trello.lists, { ...project.settings.tracker.lists });
  const tracker =
    kind === 'trello'
      ? { kind, board: trello.board ?? '', ...(hasOwnLists && { lists: trello.lists }) }
      : { kind };
  const checks = { ...(test && { test }), ...answers.checks };
  return { ...findings.proposal, tracker, agent, checks, personas, conductor };
}

export async function write(editor: Editor, setting: Setting): Promise<Result<Written>> {
  const { tracker, firstTicket, gitHub } = setting.answers;
  await storeLogins(editor, setting);
  const project = await loadProject(setting.project.folder, await editor.hosts.worker());
  if (failed(project)) return project;
  const draft = await draftSetup(project, choicesOf(setting));
  if (failed(draft)) return draft;
  const problem = await writeSetup(project, draft);
  if (problem) return problem;
  const ticketFile =
    tracker === 'local' && firstTicket ? await addFirstTicket(project, firstTicket) : undefined;
  if (failed(ticketFile)) return ticketFile;
  const labels = await createLabels({ ...project, settings: draft.settings }, draft.labels.plan);
  const warnings = [
    ...setting.findings.warnings,
    ...(gitHub.problem && !gitHub.login ? [failureText(gitHub.problem)] : []),
    ...draft.warnings,
    ...labels.warnings,
  ];
  return { draft, ticketFile, warnings: [...new Set(warnings)] };
}

async function storeLogins({ tokens }: Editor, { project, answers }: Setting): Promise<void> {
  const { key, token } = answers.trello;
  const { login } = answers.gitHub;
  const changes: TokenChanges =
    answers.tracker === 'trello' && key && token ? { TRELLO_API_KEY: key, TRELLO_TOKEN: token } : {};
  if (login?.way === 'paste') changes.GITHUB_TOKEN = login.token;
  // A stored token would come before the sign-in.
  if (login?.way === 'sign-in') changes.GITHUB_TOKEN = undefined;
  await tokens.store(changes, project.host.env);
}
