// The commands that open something that belongs to a ticket: its page, its pull request or its worktree.
import * as vscode from 'vscode';
import type { TicketAction } from '../../api/views/panel-messages.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { exists } from '../../support/files.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { openAddress } from '../open-safely.ts';
import { appliesTo, pullOf } from '../ticket-actions.ts';
import { onTicket, targetProjects } from './choose.ts';
import type { Command } from './command.ts';

/** Makes a command that finds a ticket's URL or path, and opens it. */
export function openCommand(
  action: TicketAction,
  thing: string,
  find: (ticket: TicketView) => string | null | false | undefined,
  open: (place: string, id: string) => Promise<Result>,
): Command {
  return onTicket(`open the ${thing} of`, appliesTo[action], async (_context, { id, ticket }) => {
    const place = ticket && appliesTo[action](ticket) && find(ticket);
    return place
      ? open(place, id)
      : failure('usage', `${tagOf(id)} has no ${thing}.`, 'The Tickets view shows where it stands.');
  });
}

const openTicketPage = openCommand('openCard', 'tracker page', ({ url }) => url, openAddress);

/** Looks on the board first, which has the newer URL and also the tickets that tflo has never worked on. */
export const openCard: Command = (editor, given) => {
  const onBoard = targetProjects(editor.workspace, given)
    .map((folder) => editor.boards.of(folder))
    .flatMap((board) => (!board || failed(board) ? [] : board.lists.flatMap(({ cards }) => cards)))
    .find(({ id }) => id === given.id);
  return onBoard ? openAddress(onBoard.url) : openTicketPage(editor, given);
};

const openTicketPull = openCommand(
  'openPullRequest',
  'pull request',
  (ticket) => pullOf(ticket)?.url,
  openAddress,
);

/** The `pull` option is the number of a row in the Pull requests view, which may belong to no ticket. */
export const openPullRequest: Command = (editor, given) => {
  const pull = targetProjects(editor.workspace, given)
    .flatMap(({ conductor }) => conductor.pass?.pulls ?? [])
    .find(({ number }) => number === Number(given.options.pull));
  return pull ? openAddress(pull.url) : openTicketPull(editor, given);
};

export const openWorktree = openCommand(
  'openWorktree',
  'worktree',
  ({ worktree }) => worktree,
  openInNewWindow,
);

export const openTerminal = openCommand('openWorktree', 'worktree', ({ worktree }) => worktree, openShellIn);

/** The terminal gets the user's usual environment. tflo adds none of its tokens. */
async function openShellIn(cwd: string, id: string): Promise<Result> {
  if (!(await exists(cwd)))
    return failure('missing', `${cwd} is not there.`, 'Run `tflo resume` to make it again.');
  vscode.window.createTerminal({ name: `tflo ${tagOf(id)}`, cwd }).show();
  return undefined;
}

/** Opening the folder in this window would close the project, and so pause its tickets. */
export async function openInNewWindow(folder: string): Promise<undefined> {
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder), {
    forceNewWindow: true,
  });
  return undefined;
}
