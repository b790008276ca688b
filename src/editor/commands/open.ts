import * as vscode from 'vscode';
import type { TicketAction } from '../../api/views/panel-messages.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { exists } from '../../support/files.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { openAddress } from '../open-address.ts';
import { openAsText } from '../open-as-text.ts';
import { appliesTo, pullOf } from '../ticket-actions.ts';
import { chooseTicket } from './choose.ts';
import type { Command } from './command.ts';

function opening(
  action: TicketAction,
  thing: string,
  find: (ticket: TicketView) => string | null | false | undefined,
  open: (place: string, id: string) => Promise<Result>,
): Command {
  return async ({ workspace }, given) => {
    const chosen = await chooseTicket(workspace, given, `open the ${thing} of`, appliesTo[action]);
    if (!chosen || failed(chosen)) return chosen;
    const place = chosen.ticket && appliesTo[action](chosen.ticket) && find(chosen.ticket);
    const fix = 'The Tickets view shows where it stands.';
    return place ? open(place, chosen.id) : failure('usage', `${tagOf(chosen.id)} has no ${thing}.`, fix);
  };
}

const openTicketCard = opening('openCard', 'card', ({ url }) => url, openAddress);

/** The board has the newer address, and has the cards that tflo has never worked on. */
export const openCard: Command = (editor, given) => {
  const card = editor.workspace.projects
    .filter(({ path }) => given.folder === undefined || path === given.folder)
    .map((folder) => editor.boards.of(folder))
    .flatMap((board) => (!board || failed(board) ? [] : board.lists.flatMap(({ cards }) => cards)))
    .find(({ id }) => id === given.id);
  return card ? openAddress(card.url) : openTicketCard(editor, given);
};

const openTicketPull = opening(
  'openPullRequest',
  'pull request',
  (ticket) => pullOf(ticket)?.url,
  openAddress,
);

/** Options: `pull`, the number of one in the Pull requests view, which may be no ticket's. */
export const openPullRequest: Command = (editor, given) => {
  const pull = editor.workspace.projects
    .filter(({ path }) => given.folder === undefined || path === given.folder)
    .flatMap(({ conductor }) => conductor.pass?.pulls ?? [])
    .find(({ number }) => number === Number(given.options.pull));
  return pull ? openAddress(pull.url) : openTicketPull(editor, given);
};

export const openSummary = opening('openSummary', 'summary', ({ document }) => document?.file, openAsText);

export const openWorktree = opening('openWorktree', 'worktree', ({ worktree }) => worktree, openInNewWindow);

export const openTerminal = opening('openWorktree', 'worktree', ({ worktree }) => worktree, openShellIn);

/** It has the environment of any terminal of the person's, to which tflo adds nothing. */
async function openShellIn(cwd: string, id: string): Promise<Result> {
  if (!(await exists(cwd)))
    return failure('missing', `${cwd} is not there.`, 'Run `tflo resume` to make it again.');
  vscode.window.createTerminal({ name: `tflo ${tagOf(id)}`, cwd }).show();
  return undefined;
}

/** In this window, the folder would replace the project and so pause its tickets. */
export async function openInNewWindow(folder: string): Promise<undefined> {
  await vscode.commands.executeCommand('vscode.openFolder', vscode.Uri.file(folder), {
    forceNewWindow: true,
  });
  return undefined;
}
