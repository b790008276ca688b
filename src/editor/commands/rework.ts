// The Rework command, which has the agent address the review comments and CI failures of a ticket's pull request.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { nameOf, tagOf } from '../../support/ticket-wording.ts';
import { pullsToRework } from '../conductor-wording.ts';
import { showInStatusBar } from '../messages.ts';
import { sanitizeLine } from '../sanitize.ts';
import { appliesTo } from '../ticket-actions.ts';
import { pullNameOf, stateText } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { chooseTicket, targetProjects, type ChosenTicket } from './choose.ts';
import type { Command, CommandArgs } from './command.ts';
import { previewPass } from './conduct.ts';
import { runTicket, ticketIn } from './run-ticket.ts';
import { afterSaving } from './save-edits.ts';

export const rework: Command = async (editor, given) => {
  const chosen = await choose(editor.workspace, given);
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id, ticket } = chosen;
  const context = { ...editor, folder, given };
  const run = await afterSaving(context, { tickets: [ticket] }, () =>
    runTicket(context, `Reworking ${tagOf(id)}`, (project) => commands.rework.run(project, { id })),
  );
  const reworked = ticketIn(run);
  if (reworked?.condition !== 'ended') return run;
  showInStatusBar(`${tagOf(id)}: ${stateText(reworked)}`);
  // Refresh the Pull requests view, which would still ask for the changes. If that fails, the view shows its age.
  if (folder.conductor.pass) void (await previewPass(context));
  return run;
};

async function choose(workspace: Workspace, given: CommandArgs): Promise<Result<ChosenTicket> | undefined> {
  if (given.id !== undefined) return chooseTicket(workspace, given, 'rework', appliesTo.rework);
  const items = targetProjects(workspace, given).flatMap((folder) =>
    candidatesIn(folder).map(({ id, title, pull }) => ({
      folder,
      id,
      label: sanitizeLine(nameOf({ id, title })),
      description: pull,
      detail: workspace.projects.length > 1 ? sanitizeLine(folder.name) : undefined,
    })),
  );
  if (items.length > 1) return vscode.window.showQuickPick(items, { placeHolder: 'Which ticket to rework?' });
  return (
    items[0] ??
    failure('usage', 'No ticket is known to have an open pull request.', 'Run "tflo: Refresh Pull Requests".')
  );
}

/** Combines two sources: the recent tickets, and the older ones whose pull requests the last pass saw. */
function candidatesIn(folder: Folder): { id: string; title: string; pull: string }[] {
  const recent = folder.tickets
    .filter(appliesTo.rework)
    .map((ticket) => ({ ...ticket, pull: pullNameOf(ticket) }));
  const older = pullsToRework(folder).flatMap(({ ticket: id, title, number }) =>
    id === null || folder.tickets.some((each) => each.id === id)
      ? []
      : { id, title, pull: `pull request #${number}` },
  );
  return [...recent, ...older];
}
