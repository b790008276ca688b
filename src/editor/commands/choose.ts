// Works out which folder or ticket a command is for, and asks if there are several. A cancelled choice gives undefined.
import * as vscode from 'vscode';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { nameOf } from '../../support/ticket-wording.ts';
import { inertLine } from '../inert.ts';
import { iconOf, stateOf } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Located, Workspace } from '../workspace/workspace.ts';
import type { Command, FolderContext, Given } from './command.ts';

export interface Chosen {
  folder: Folder;
  id: string;
  /** Absent if the ticket is neither active nor recent. The use case then decides whether the id is valid. */
  ticket?: TicketView;
}

/** Makes a command that first chooses its folder. */
export function inFolder(
  action: (context: FolderContext) => Promise<unknown>,
  preferences?: Parameters<typeof chooseFolder>[2],
): Command {
  return async (editor, given) => {
    const folder = await chooseFolder(editor.workspace, given, preferences);
    return !folder || failed(folder) ? folder : action({ ...editor, folder, given });
  };
}

/** Makes a command that first chooses one of the tickets to which it applies. */
export function onTicket(
  purpose: string,
  applies: (ticket: TicketView) => boolean,
  action: (context: FolderContext, chosen: Chosen) => Promise<unknown>,
): Command {
  return async (editor, given) => {
    const chosen = await chooseTicket(editor.workspace, given, purpose, applies);
    return !chosen || failed(chosen) ? chosen : action({ ...editor, folder: chosen.folder, given }, chosen);
  };
}

/** The project that the caller named, or else all of them. */
export function projectsMeant({ projects }: Workspace, { folder }: Given): Folder[] {
  return projects.filter(({ path }) => folder === undefined || path === folder);
}

/** Offers the folders that use tflo. The others are offered only with `orAny`, or if no folder uses tflo. */
export async function chooseFolder(
  { folders, projects }: Workspace,
  given: Given,
  { orAny = false, prefers }: { orAny?: boolean; prefers?: (folder: Folder) => boolean } = {},
): Promise<Result<Folder> | undefined> {
  const preferred = prefers && projects.some(prefers) ? projects.filter(prefers) : projects;
  const offered = orAny || projects.length === 0 ? folders : preferred;
  const candidates =
    given.folder === undefined ? offered : folders.filter(({ path }) => path === given.folder);
  if (candidates.length === 0)
    return failure(
      'usage',
      `${given.folder ?? 'No folder'} is ${given.folder ? 'not ' : ''}open.`,
      "Open your project's folder first.",
    );
  if (candidates.length === 1) return candidates[0];
  const items = candidates.map((folder) => ({
    label: inertLine(folder.name),
    description: inertLine(folder.path),
    folder,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which folder?' }))?.folder;
}

/** `purpose` completes "Which ticket to …?". */
export async function chooseTicket(
  workspace: Workspace,
  given: Given,
  purpose: string,
  applies: (ticket: TicketView) => boolean,
): Promise<Result<Chosen> | undefined> {
  const candidates = workspace.tickets
    .filter(({ folder }) => given.folder === undefined || folder.path === given.folder)
    .filter(({ ticket }) => (given.id === undefined ? applies(ticket) : ticket.id === given.id));
  if (candidates.length > 0) {
    const one = candidates.length === 1 ? candidates[0] : await pick(workspace, candidates, purpose);
    return one && { folder: one.folder, id: one.ticket.id, ticket: one.ticket };
  }
  if (given.id === undefined)
    return failure(
      'usage',
      `There is no ticket to ${purpose}.`,
      'The Tickets view shows what each can do next.',
    );
  const folder = await chooseFolder(workspace, given);
  return !folder || failed(folder) ? folder : { folder, id: given.id };
}

async function pick(
  workspace: Workspace,
  candidates: Located[],
  purpose: string,
): Promise<Located | undefined> {
  const items = candidates.map((located) => ({
    label: inertLine(nameOf(located.ticket)),
    iconPath: new vscode.ThemeIcon(iconOf(located.ticket)),
    description: stateOf(located.ticket),
    detail: workspace.projects.length > 1 ? inertLine(located.folder.name) : undefined,
    located,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Which ticket to ${purpose}?` }))?.located;
}
