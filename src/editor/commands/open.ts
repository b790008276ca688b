// The commands that open something that belongs to a ticket: its page, pull request, worktree, files or artifacts.
import path from 'node:path';
import * as vscode from 'vscode';
import { findFileInside, findFile, readTicketChange } from '../../api/use-cases/changes.ts';
import type { TicketAction } from '../../api/views/panel-messages.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { TicketView } from '../../model/views.ts';
import { diskFailure, exists } from '../../support/files.ts';
import { oneLine } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { showInStatusBar } from '../messages.ts';
import { columnBesidePanel, openAddress, openAsText, loadWithoutCommandLinks } from '../open-safely.ts';
import { sanitizeLine } from '../sanitize.ts';
import { appliesTo, artifactsOf, pullOf } from '../ticket-actions.ts';
import { commitUri } from '../views/reports.ts';
import {
  chooseTicket,
  onTicket,
  pickName,
  targetProjects,
  textOption,
  type Command,
  type CommandArgs,
} from './command.ts';

/** Makes a command that finds a ticket's URL or path, and opens it. */
function openCommand(
  action: TicketAction,
  noun: string,
  find: (ticket: TicketView) => string | null | false | undefined,
  open: (location: string, id: string) => Promise<Result>,
): Command {
  return onTicket(`open the ${noun} of`, appliesTo[action], async (_context, { id, ticket }) => {
    const location = ticket && appliesTo[action](ticket) && find(ticket);
    return location
      ? open(location, id)
      : failure('usage', `${formatId(id)} has no ${noun}.`, 'The Tickets view shows where it stands.');
  });
}

const openTicketPage = openCommand('openCard', 'tracker page', ({ url }) => url, openAddress);

/** Looks on the board first, which has the newer URL and also the tickets that tflo has never worked on. */
export const openCard: Command = (editor, args) => {
  const onBoard = targetProjects(editor.workspace, args)
    .map((folder) => editor.boards.of(folder))
    .flatMap((board) => (!board || failed(board) ? [] : board.lists.flatMap(({ cards }) => cards)))
    .find(({ id }) => id === args.id);
  return onBoard ? openAddress(onBoard.url) : openTicketPage(editor, args);
};

const openTicketPull = openCommand(
  'openPullRequest',
  'pull request',
  (view) => pullOf(view)?.url,
  openAddress,
);

/** The `pull` option is the number of a row in the Pull requests view, which may belong to no ticket. */
export const openPullRequest: Command = (editor, args) => {
  const pull = targetProjects(editor.workspace, args)
    .flatMap(({ conductor }) => conductor.pass?.pulls ?? [])
    .find(({ number }) => number === Number(args.options.pull));
  return pull ? openAddress(pull.url) : openTicketPull(editor, args);
};

export const openWorktree = openCommand('openWorktree', 'worktree', (view) => view.worktree, openInNewWindow);
export const openTerminal = openCommand('openWorktree', 'worktree', (view) => view.worktree, openShellIn);

/** The terminal gets the user's usual environment. tflo adds none of its tokens. */
async function openShellIn(cwd: string, id: string): Promise<Result> {
  if (!(await exists(cwd)))
    return failure('missing', `${cwd} is not there.`, 'Run `tflo resume` to make it again.');
  vscode.window.createTerminal({ name: `tflo ${formatId(id)}`, cwd }).show();
  return undefined;
}

/** Opening the folder in this window would close the project, and so pause its tickets. */
export async function openInNewWindow(folder: string): Promise<undefined> {
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder), {
    forceNewWindow: true,
  });
  return undefined;
}

type OpenFile = (project: Project, id: string, file: string, args: CommandArgs) => Promise<Result>;

function onFile(open: OpenFile): Command {
  return async ({ workspace }, args) => {
    const file = textOption(args, 'file');
    if (file === undefined)
      return failure('usage', 'No file is named.', "Give `file`, a path from the repository's root.");
    const chosen = await chooseTicket(workspace, args, 'open a file of', () => true);
    if (!chosen || failed(chosen)) return chosen;
    const { project, settingsProblem } = chosen.folder;
    return project ? open(project, chosen.id, file, args).catch(diskFailure) : settingsProblem;
  };
}

/** Opens the option `file` at the option `line`. */
export const openFile = onFile(async (project, id, file, { options }) => {
  const location = await findFile(project, id, file);
  if (failed(location)) return location;
  const uri =
    'onDisk' in location
      ? vscode.Uri.file(location.onDisk)
      : commitUri(project.folder, location.commit, file);
  const document = await loadWithoutPreview(uri);
  if (!document) return failure('refused', `"${oneLine(file)}" is not text.`, 'Open the worktree to see it.');
  const line = Math.min(Math.max(Math.trunc(Number(options.line)) || 1, 1), document.lineCount) - 1;
  await vscode.window.showTextDocument(document, {
    selection: new vscode.Range(line, 0, line, 0),
    viewColumn: columnBesidePanel(),
  });
  return undefined;
});

export const openDiff = onFile(async (project, id, file) => {
  const found = await readTicketChange(project, id);
  if (failed(found)) return found;
  const { base, commit, worktree, files } = found;
  const changed = files.find((each) => each.path === file);
  if (!changed)
    return failure(
      'missing',
      `${formatId(id)} does not change "${oneLine(file)}".`,
      'Open its changed files.',
    );
  const { change, previousPath = file, isBinary } = changed;
  if (isBinary) {
    showInStatusBar(`${file} is binary, so it has no lines to compare. It was ${change}.`);
    return undefined;
  }
  // A symbolic link is shown as git stores it, not as the file that it points to.
  const onDisk =
    worktree === undefined || change === 'deleted' ? undefined : await findFileInside(worktree, file);
  const before = commitUri(project.folder, change === 'added' ? undefined : base, previousPath);
  const after =
    typeof onDisk === 'string'
      ? vscode.Uri.file(onDisk)
      : commitUri(project.folder, change === 'deleted' ? undefined : commit, file);
  await Promise.all([before, after].map(loadWithoutPreview));
  const names = new Set([previousPath, file].map((each) => path.posix.basename(each)));
  const title = sanitizeLine(`${[...names].join(' → ')} (${formatId(id)}, ${change})`);
  await vscode.commands.executeCommand('vscode.diff', before, after, title);
  return undefined;
});

/** Opens Markdown and HTML as plain text, so that the editor offers no preview of a page that an agent wrote. */
function loadWithoutPreview(uri: vscode.Uri): Promise<vscode.TextDocument | undefined> {
  return loadWithoutCommandLinks(uri, { isAlwaysPlain: /\.(md|markdown|html?)$/i.test(uri.path) });
}

export const openSummary = openCommand('openSummary', 'summary', (view) => view.document?.file, openAsText);

/** The `name` option must be one of the ticket's artifacts, so that this cannot open any other file. */
export const openArtifact = onTicket(
  'open an artifact of',
  (ticket) => artifactsOf(ticket).length > 0,
  async ({ args }, { id, ticket }) => {
    const names = ticket ? artifactsOf(ticket) : [];
    const missing = (what: string) =>
      failure('usage', `${formatId(id)} has no ${what}.`, 'The Tickets view shows what each step made.');
    if (!ticket || names.length === 0) return missing('artifact');
    const name = textOption(args, 'name') ?? (await pickName(names, 'Which artifact?'));
    if (name === undefined) return undefined;
    return names.includes(name)
      ? openAsText(path.join(ticket.folder, name))
      : missing(`artifact "${oneLine(name, 60)}"`);
  },
);
