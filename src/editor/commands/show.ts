// The commands that only look.
import * as vscode from 'vscode';
import { followJournal } from '../../api/use-cases/follow.ts';
import { channels } from '../../model/channels.ts';
import { failed, failure } from '../../model/failure.ts';
import type { TicketView } from '../../model/views.ts';
import { compareText } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { localDay, localTime } from '../../support/time.ts';
import { isActive } from '../ticket-actions.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { chooseFolder, chooseTicket } from './choose.ts';
import type { Command } from './command.ts';

/** The editor takes a whole document in one task. */
const maxLogLines = 2000;

/** The active tickets or, if there is none, the latest one. */
function current({ tickets }: Workspace): (ticket: TicketView) => boolean {
  const all = tickets.map(({ ticket }) => ticket);
  const lastAt = ({ recent }: TicketView) => recent.at(-1)?.at ?? '';
  const [latest] = all.toSorted((a, b) => compareText(lastAt(b), lastAt(a)));
  return all.some(isActive) ? isActive : (ticket) => ticket === latest;
}

export const status: Command = async ({ workspace, panel }, given) => {
  if (workspace.tickets.length === 0 && given.id === undefined) return panel.show(undefined);
  const chosen = await chooseTicket(workspace, given, 'show', current(workspace));
  if (!chosen || failed(chosen)) return chosen;
  await panel.show({ folder: chosen.folder.path, id: chosen.id });
  return chosen.ticket;
};

export const showLog: Command = async ({ workspace, reports }, given) => {
  const chosen = await chooseTicket(workspace, given, 'show the log of', current(workspace));
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id } = chosen;
  const all = folder.project ? await followJournal(folder.project, id).read() : folder.settingsProblem;
  if (!all || failed(all)) return all;
  if (all.length === 0)
    return failure(
      'usage',
      `tflo has not worked on ${tagOf(id)} here.`,
      'The Tickets view lists its tickets.',
    );
  const lines = all
    .slice(-maxLogLines)
    .map(({ at, to, message }) => `${localDay(at)} ${localTime(at)}  ${to.padEnd(12)}  ${message}`);
  const note = `These are the last ${lines.length} of ${all.length} lines. The panel's timeline has them all.`;
  return reports.show(`log ${id}`, lines.length < all.length ? [note, '', ...lines] : lines);
};

/** Options: `channel`. */
export const showChannels: Command = async ({ workspace, panel }, given) => {
  const folder = await chooseFolder(workspace, given);
  if (!folder || failed(folder)) return folder;
  const channel = channels.find((name) => name === given.options.channel) ?? 'engineering';
  return panel.show({ folder: folder.path, channel });
};

export const showOverview: Command = async ({ workspace, panel }, given) => {
  const folder = await chooseFolder(workspace, given);
  if (!folder || failed(folder)) return folder;
  return panel.show({ folder: folder.path, page: 'overview' });
};

export const showOutput: Command = (editor) => Promise.resolve(editor.log.show());

/** Gives each board's size, and not its cards, which the editor would copy to its window. */
export const refresh: Command = async ({ workspace, boards }) => {
  await vscode.window.withProgress({ location: { viewId: 'tflo.board' } }, () => boards.refresh());
  return workspace.projects.flatMap((folder) => {
    const board = boards.of(folder);
    if (!board || failed(board)) return [];
    const count = board.lists.reduce((sum, { cards }) => sum + cards.length, 0);
    return { folder: folder.path, cards: count, isStale: board.isStale };
  });
};
