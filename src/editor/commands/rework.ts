import * as vscode from 'vscode';
import { rework as reworkUseCase } from '../../conductor/rework.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { nameOf, tagOf } from '../../support/ticket-wording.ts';
import { pullsToRework } from '../conductor-facts.ts';
import { inertLine } from '../inert.ts';
import { mention } from '../messages.ts';
import { appliesTo } from '../ticket-actions.ts';
import { pullNameOf, stateOf } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { chooseTicket, type Chosen } from './choose.ts';
import type { Command, Given } from './command.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';
import { look } from './sync.ts';

export const rework: Command = async (editor, given) => {
  const chosen = await choose(editor.workspace, given);
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id, ticket } = chosen;
  const unsaved = await saveEdits(editor, folder, given, { tickets: [ticket] });
  if (unsaved) return unlessCancelled(unsaved);
  const run = await runTicket(editor, folder, `Reworking ${tagOf(id)}`, (project) =>
    reworkUseCase(project, id),
  );
  if (failed(run) || run.kind !== 'ticket' || run.ticket.condition !== 'ended') return run;
  mention(`${tagOf(id)}: ${stateOf(run.ticket)}`);
  // The view would still ask for the changes that were just made. If this fails, it says how old it is.
  if (folder.conductor.pass) void (await look(editor, folder));
  return run;
};

async function choose(workspace: Workspace, given: Given): Promise<Result<Chosen> | undefined> {
  if (given.id !== undefined) return chooseTicket(workspace, given, 'rework', appliesTo.rework);
  const items = workspace.projects
    .filter(({ path }) => (given.folder ?? path) === path)
    .flatMap((folder) =>
      candidatesIn(folder).map(({ id, title, pull }) => ({
        ...{ folder, id },
        label: inertLine(nameOf({ id, title })),
        description: pull,
        detail: workspace.projects.length > 1 ? inertLine(folder.name) : undefined,
      })),
    );
  if (items.length > 1) return vscode.window.showQuickPick(items, { placeHolder: 'Which ticket to rework?' });
  return (
    items[0] ??
    failure('usage', 'No ticket is known to have an open pull request.', 'Run "tflo: Refresh Pull Requests".')
  );
}

/** The last pass knows of older tickets, and the journals of newer pull requests. */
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
