// The conductor's commands: make one pass, preview one, start or stop making passes in this window, and rework a
// pull request without waiting for a pass.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { readPulls } from '../../api/queries.ts';
import type { PassView } from '../../model/conductor-views.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { plural } from '../../support/text.ts';
import { idAndTitle, formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { decisionLines, hasForge, previewLines, problemTexts, pullsToRework } from '../conductor-wording.ts';
import type { Log } from '../log.ts';
import { runCommand, showInStatusBar, showMessage } from '../messages.ts';
import { sanitizeLine } from '../sanitize.ts';
import { appliesTo } from '../ticket-actions.ts';
import { pullNameOf, stateText } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import {
  chooseTicket,
  inFolder,
  readInput,
  targetProjects,
  type ChosenTicket,
  type Command,
  type CommandArgs,
  type FolderContext,
} from './command.ts';
import { offerToSaveThen, allWorkFiles, runTicket, ticketIn } from './run-ticket.ts';

export const sync = inFolder(async (context) => {
  const { folder, args, tasks, log } = context;
  if (args.options.dryRun === true) return showPreview(context);
  const pass = await offerToSaveThen(context, allWorkFiles(folder), () =>
    tasks.runIn(folder, 'Making a pass', (project) => commands.sync.run(project, {})),
  );
  if (!pass || failed(pass)) return pass;
  logPass(log, pass);
  const [decisionCount, problemCount] = [pass.decisions.length, problemTexts(pass).length];
  showInStatusBar(
    `Sync: ${decisionCount > 0 ? plural(decisionCount, 'decision') : 'nothing to do'}${problemCount > 0 ? `, ${plural(problemCount, 'problem')}` : ''}`,
  );
  return pass;
});

export const previewSync = inFolder(showPreview);

async function showPreview(context: FolderContext): Promise<Result<PassView>> {
  const pass = await previewPass(context, 'Working out what a pass would do');
  if (!failed(pass)) await context.reports.show('sync preview', previewLines(pass));
  return pass;
}

export const refreshPulls: Command = async ({ workspace, tasks }, args) => {
  const folders = targetProjects(workspace, args).filter(hasForge);
  const passes = await Promise.all(folders.map((folder) => previewPass({ tasks, folder })));
  return passes.find(failed) ?? passes;
};

/** Makes a pass that changes nothing, and keeps its result for the Pull requests view. */
function previewPass(
  { tasks, folder }: Pick<FolderContext, 'tasks' | 'folder'>,
  title = 'Reading the pull requests',
): Promise<Result<PassView>> {
  return tasks.runIn(folder, title, async (project) => {
    const pass = await readPulls(project);
    if (!failed(pass)) folder.conductor.previewed = pass;
    return pass;
  });
}

/** This command returns only when the conductor has stopped. */
export const conduct = inFolder(
  (context) => offerToSaveThen(context, allWorkFiles(context.folder), () => runConductor(context)),
  { prefers: ({ conductor }) => conductor.state === 'off' },
);

async function runConductor({ folder, tasks, log }: FolderContext): Promise<unknown> {
  const { conductor } = folder;
  if (conductor.own)
    return failure(
      'busy',
      `This window is already conducting ${folder.name}.`,
      '"tflo: Stop Conducting" stops it.',
    );
  const controller = new AbortController();
  conductor.own = { controller, settings: folder.project?.settings };
  void folder.refresh();
  const onPass = (pass: PassView) => {
    logPass(log, pass);
    void folder.refresh();
  };
  const ended = await tasks
    .runQuietlyIn(folder, controller, (project) => commands.conduct.run(project, {}, { onPass }), {
      isConductor: true,
    })
    .finally(() => {
      conductor.own = undefined;
      void folder.refresh();
    });
  if (!failed(ended) && !controller.signal.aborted)
    showMessage('Warning', `The conductor has stopped. ${inEditorWords(ended.stopped)}`, {
      Conduct: () => runCommand('conduct', { folder: folder.path }),
    });
  return ended;
}

/** Stopping pauses the running jobs, and the next pass resumes them. */
export const stopConducting = inFolder(
  async ({ folder }) => {
    const { own } = folder.conductor;
    if (!own)
      return failure(
        'usage',
        `This window is not conducting ${folder.name}.`,
        'Stop the conductor where it was started.',
      );
    own.controller.abort();
    return folder.refresh();
  },
  { prefers: ({ conductor }) => conductor.state === 'here' },
);

function logPass(log: Log, pass: PassView): void {
  for (const decision of pass.decisions) log.info(decisionLines(decision).join(' '));
  for (const problem of problemTexts(pass)) log.warn(problem);
}

/** Has the agent address the review comments and CI failures of a ticket's pull request. */
export const rework: Command = async (editor, args) => {
  const input = readInput(commands.rework, args);
  if (failed(input)) return input;
  const chosen = await chooseToRework(editor.workspace, args);
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id, ticket } = chosen;
  const context = { ...editor, folder, args };
  const run = await offerToSaveThen(context, { tickets: [ticket] }, () =>
    runTicket(context, `Reworking ${formatId(id)}`, (project) =>
      commands.rework.run(project, { ...input, id }),
    ),
  );
  const reworked = ticketIn(run);
  if (reworked?.condition !== 'ended') return run;
  showInStatusBar(`${formatId(id)}: ${stateText(reworked)}`);
  // Refresh the Pull requests view, which would still ask for the changes. If that fails, the view shows its age.
  if (folder.conductor.pass) void (await previewPass(context));
  return run;
};

async function chooseToRework(
  workspace: Workspace,
  args: CommandArgs,
): Promise<Result<ChosenTicket> | undefined> {
  if (args.id !== undefined) return chooseTicket(workspace, args, 'rework', appliesTo.rework);
  const items = targetProjects(workspace, args).flatMap((folder) =>
    listReworkCandidates(folder).map(({ id, title, pull }) => ({
      folder,
      id,
      label: sanitizeLine(idAndTitle({ id, title })),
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
function listReworkCandidates(folder: Folder): { id: string; title: string; pull: string }[] {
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
