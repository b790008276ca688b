// The commands that show a page of the panel, a ticket's log, the output channel or tflo.json.
import path from 'node:path';
import * as vscode from 'vscode';
import { followJournal } from '../../api/use-cases/follow.ts';
import { channels } from '../../model/channels.ts';
import { failed, failure } from '../../model/failure.ts';
import { settingsFile } from '../../model/project.ts';
import type { TicketView } from '../../model/views.ts';
import { exists } from '../../support/files.ts';
import { compareText } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { localDay, localTime } from '../../support/time.ts';
import { inEditorWords } from '../advice.ts';
import { isActive } from '../ticket-actions.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { chooseTicket, inFolder, type Command } from './command.ts';

/** The editor loads a whole document at once, and a longer one would freeze it. */
const maxLogLines = 2000;

/** Makes a filter that accepts the active tickets or, if there are none, the latest one. */
function currentTicketFilter({ tickets }: Workspace): (ticket: TicketView) => boolean {
  const all = tickets.map(({ ticket }) => ticket);
  const lastAt = ({ recent }: TicketView) => recent.at(-1)?.at ?? '';
  const [latest] = all.toSorted((a, b) => compareText(lastAt(b), lastAt(a)));
  return all.some(isActive) ? isActive : (ticket) => ticket === latest;
}

export const status: Command = async ({ workspace, panel }, args) => {
  if (workspace.tickets.length === 0 && args.id === undefined) return panel.show(undefined);
  const chosen = await chooseTicket(workspace, args, 'show', currentTicketFilter(workspace));
  if (!chosen || failed(chosen)) return chosen;
  await panel.show({ folder: chosen.folder.path, id: chosen.id });
  return chosen.ticket;
};

export const showLog: Command = async ({ workspace, reports }, args) => {
  const chosen = await chooseTicket(workspace, args, 'show the log of', currentTicketFilter(workspace));
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id } = chosen;
  const entries = folder.project ? await followJournal(folder.project, id).read() : folder.settingsProblem;
  if (!entries || failed(entries)) return entries;
  if (entries.length === 0)
    return failure(
      'usage',
      `tflo has not worked on ${formatId(id)} here.`,
      'The Tickets view lists its tickets.',
    );
  const lines = entries
    .slice(-maxLogLines)
    .map(
      ({ at, to: phase, message }) =>
        `${localDay(at)} ${localTime(at)}  ${phase.padEnd(12)}  ${inEditorWords(message)}`,
    );
  const note = `These are the last ${lines.length} of ${entries.length} lines. The panel's timeline has them all.`;
  return reports.show(`log ${id}`, lines.length < entries.length ? [note, '', ...lines] : lines);
};

/** The `channel` option chooses the tab. */
export const showChannels = inFolder(({ folder, args, panel }) => {
  const channel = channels.find((name) => name === args.options.channel) ?? 'engineering';
  return panel.show({ folder: folder.path, channel });
});

export const showOverview = inFolder(({ folder, panel }) =>
  panel.show({ folder: folder.path, page: 'overview' }),
);

export const showOutput: Command = (editor) => Promise.resolve(editor.log.show());

/** Opens tflo.json, preferring a folder whose settings have a problem. */
export const openSettings = inFolder(
  async ({ folder }) => {
    const file = path.join(folder.path, settingsFile);
    if (!(await exists(file)))
      return failure('missing', `${folder.name} has no ${settingsFile}.`, 'Run "tflo: Set Up".');
    return void (await vscode.window.showTextDocument(vscode.Uri.file(file)));
  },
  { prefers: ({ settingsProblem }) => settingsProblem !== undefined },
);
