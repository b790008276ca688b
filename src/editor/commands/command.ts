// What every editor command receives: the extension's parts, its caller's options, and the folder or ticket that it is
// for. If several could be meant, the user is asked, and a cancelled choice gives undefined.
import * as vscode from 'vscode';
import type * as z from 'zod';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { idAndTitle } from '../../support/ticket-wording.ts';
import type { Hosts } from '../hosts.ts';
import type { Log } from '../log.ts';
import type { Panel } from '../panel/panel.ts';
import { sanitizeLine } from '../sanitize.ts';
import type { Tasks } from '../tasks.ts';
import type { Tokens } from '../tokens.ts';
import type { ProveFindings } from '../views/problems.ts';
import type { Reports } from '../views/reports.ts';
import { iconOf, stateText } from '../wording.ts';
import type { Boards } from '../workspace/boards.ts';
import type { Folder } from '../workspace/folder.ts';
import type { UnsavedEdits } from '../workspace/unsaved-edits.ts';
import type { Target, Workspace, WorkspaceTicket } from '../workspace/workspace.ts';

/** The parts of the extension that a command may use. */
export interface Editor {
  workspace: Workspace;
  boards: Boards;
  tasks: Tasks;
  panel: Panel;
  reports: Reports;
  findings: ProveFindings;
  unsavedEdits: UnsavedEdits;
  hosts: Hosts;
  tokens: Tokens;
  log: Log;
}

/** A command's arguments: the ticket or folder, and options that answer what the command would otherwise ask. */
export interface CommandArgs extends Partial<Target> {
  options: Record<string, unknown>;
}

/** register.ts shows a failure that a command returns. A command returns undefined if the user cancelled. */
export type Command = (editor: Editor, args: CommandArgs) => Promise<unknown>;

/** What a command works with once its folder is known. */
export interface FolderContext extends Editor {
  folder: Folder;
  args: CommandArgs;
}

/** Checks the options against a schema in api/commands.ts. Every field is optional, as the editor asks for the rest. */
export function readInput<Input>(
  command: { input: z.ZodType<Input> & z.ZodObject },
  { id, options }: CommandArgs,
): Result<Partial<Input>> {
  const { data, error } = command.input.partial().safeParse({ ...options, id });
  const issue = error?.issues[0];
  return issue
    ? failure(
        'usage',
        `The option "${issue.path.join('.')}" is wrong: ${issue.message}`,
        'Correct it where the command is called, such as in a key binding.',
      )
    : (data as Partial<Input>);
}

export function textOption({ options }: CommandArgs, name: string): string | undefined {
  const value = options[name];
  return typeof value === 'string' ? value : undefined;
}

export interface ChosenTicket {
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
  return async (editor, args) => {
    const folder = await chooseFolder(editor.workspace, args, preferences);
    return !folder || failed(folder) ? folder : action({ ...editor, folder, args });
  };
}

/** Makes a command that first chooses one of the tickets to which it applies. */
export function onTicket(
  purpose: string,
  applies: (ticket: TicketView) => boolean,
  action: (context: FolderContext, chosen: ChosenTicket) => Promise<unknown>,
): Command {
  return async (editor, args) => {
    const chosen = await chooseTicket(editor.workspace, args, purpose, applies);
    return !chosen || failed(chosen) ? chosen : action({ ...editor, folder: chosen.folder, args }, chosen);
  };
}

/** The project that the caller named, or else all of them. */
export function targetProjects({ projects }: Workspace, { folder }: CommandArgs): Folder[] {
  return projects.filter(({ path }) => folder === undefined || path === folder);
}

/** Offers the folders that use tflo. The others are offered only with `orAny`, or if no folder uses tflo. */
export async function chooseFolder(
  { folders, projects }: Workspace,
  args: CommandArgs,
  { orAny = false, prefers }: { orAny?: boolean; prefers?: (folder: Folder) => boolean } = {},
): Promise<Result<Folder> | undefined> {
  const preferred = prefers && projects.some(prefers) ? projects.filter(prefers) : projects;
  const offered = orAny || projects.length === 0 ? folders : preferred;
  const candidates = args.folder === undefined ? offered : folders.filter(({ path }) => path === args.folder);
  if (candidates.length === 0)
    return failure(
      'usage',
      `${args.folder ?? 'No folder'} is ${args.folder ? 'not ' : ''}open.`,
      "Open your project's folder first.",
    );
  if (candidates.length === 1) return candidates[0];
  const items = candidates.map((folder) => ({
    label: sanitizeLine(folder.name),
    description: sanitizeLine(folder.path),
    folder,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which folder?' }))?.folder;
}

/** `purpose` completes "Which ticket to …?". */
export async function chooseTicket(
  workspace: Workspace,
  args: CommandArgs,
  purpose: string,
  applies: (ticket: TicketView) => boolean,
): Promise<Result<ChosenTicket> | undefined> {
  const candidates = workspace.tickets
    .filter(({ folder }) => args.folder === undefined || folder.path === args.folder)
    .filter(({ ticket }) => (args.id === undefined ? applies(ticket) : ticket.id === args.id));
  if (candidates.length > 0) {
    const chosen = candidates.length === 1 ? candidates[0] : await pickTicket(workspace, candidates, purpose);
    return chosen && { folder: chosen.folder, id: chosen.ticket.id, ticket: chosen.ticket };
  }
  if (args.id === undefined)
    return failure(
      'usage',
      `There is no ticket to ${purpose}.`,
      'The Tickets view shows what each can do next.',
    );
  const folder = await chooseFolder(workspace, args);
  return !folder || failed(folder) ? folder : { folder, id: args.id };
}

async function pickTicket(
  workspace: Workspace,
  candidates: WorkspaceTicket[],
  purpose: string,
): Promise<WorkspaceTicket | undefined> {
  const items = candidates.map((found) => ({
    label: sanitizeLine(idAndTitle(found.ticket)),
    iconPath: new vscode.ThemeIcon(iconOf(found.ticket)),
    description: stateText(found.ticket),
    detail: workspace.projects.length > 1 ? sanitizeLine(found.folder.name) : undefined,
    found,
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: `Which ticket to ${purpose}?` }))?.found;
}

export async function pickName(names: string[], placeHolder: string): Promise<string | undefined> {
  const items = names.map((name) => ({ label: sanitizeLine(name), name }));
  return (await vscode.window.showQuickPick(items, { placeHolder }))?.name;
}
