// What happens around a command that works on a ticket. Before it, tflo offers to save unsaved edits, because
// it reads files from disk. After it, the endings that the views alone would not make clear are announced.
import path from 'node:path';
import { waitingFor } from '../../api/views/loop.ts';
import { failed, failure, type Result } from '../../model/failure.ts';
import { isResumable } from '../../model/loop.ts';
import type { Project } from '../../model/project.ts';
import type { LoopView, RunView, TicketView } from '../../model/views.ts';
import { readIfExists } from '../../support/files.ts';
import { unescaped } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { chooseButton, runCommand, showFailure, showMessage, type Buttons } from '../messages.ts';
import { isActive } from '../ticket-actions.ts';
import { adviceOf } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import { editablePaths } from '../workspace/unsaved-edits.ts';
import type { Target } from '../workspace/workspace.ts';
import type { FolderContext } from './command.ts';

const maxListedFiles = 10;
const saveButton = 'Save and Go On';
const skipButton = 'Go On Without Saving';

/** What a command reads besides tflo.json. */
export interface FilesRead {
  tickets?: readonly (TicketView | undefined)[];
  board?: boolean;
  checkout?: boolean;
}

/** What a loop or the conductor reads: either may continue any active ticket, and claim new ones. */
export const allWorkFiles = ({ tickets }: Folder): FilesRead => ({
  tickets: tickets.filter(isActive),
  board: true,
});

/** Offers to save what the command reads, and then runs `work`. Returns undefined if the user cancels. */
export async function offerToSaveThen<T>(
  { unsavedEdits, folder, args }: FolderContext,
  { tickets = [], board, checkout }: FilesRead,
  work: () => Promise<T>,
): Promise<Result<T> | undefined> {
  const known = tickets.filter((ticket) => ticket !== undefined);
  const files = await unsavedEdits.find([
    ...editablePaths(folder, known, board),
    ...(checkout ? [folder.project?.root ?? folder.path] : []),
  ]);
  if (files.length === 0) return work();
  const details = [
    ...(files.length > 1 ? [listNames(files)] : []),
    'tflo goes on from the files as they are saved.',
  ];
  const question = `Save your edits to ${files.length > 1 ? plural(files.length, 'file') : listNames(files)}?`;
  const choice =
    args.options.yes === true ? saveButton : await chooseButton(question, details, [saveButton, skipButton]);
  if (choice === undefined) return undefined;
  const unsaved = choice === saveButton ? await unsavedEdits.save(files) : [];
  if (unsaved.length === 0) return work();
  return failure(
    'usage',
    `${listNames(unsaved)} could not be saved, so nothing was done.`,
    'Save or revert your edits in the window that has them, and try again.',
  );
}

function listNames(files: string[]): string {
  const named = files.slice(0, maxListedFiles).map((file) => path.basename(file));
  return (
    named.join(', ') + (files.length > maxListedFiles ? ` and ${files.length - maxListedFiles} more` : '')
  );
}

export async function runTicket(
  context: FolderContext,
  title: string,
  work: (project: Project) => Promise<Result<RunView>>,
): Promise<Result<RunView>> {
  const { folder, tasks } = context;
  const run = await tasks.runIn(folder, title, work);
  if (failed(run)) return run;
  if (run.kind === 'loop') announceLoopEnd(context, run.loop);
  if (run.kind === 'ticket')
    announceTicketEnd(run.ticket, run.gateFailed, { folder: folder.path, id: run.ticket.id });
  if (run.kind === 'nothing' && run.skipped.length === 0)
    showMessage('Information', inEditorWords(run.message));
  if (run.kind === 'nothing' && run.skipped.length > 0) {
    const text = `${inEditorWords(run.message)} ${plural(run.skipped.length, 'ticket is', 'tickets are')} skipped.`;
    showMessage('Information', text, { 'Show Why': () => runCommand('dryRun', { folder: folder.path }) });
  }
  return run;
}

export function ticketIn(run: Result<RunView> | undefined): TicketView | undefined {
  return run && !failed(run) && run.kind === 'ticket' ? run.ticket : undefined;
}

function announceLoopEnd(
  { reports, folder }: FolderContext,
  { stopped, tickets, log: logFile }: LoopView,
): void {
  const pullCount = tickets.filter(({ outcome }) => outcome?.kind === 'pull-request').length;
  const waitingCount = tickets.filter(waitingFor).length;
  const buttons: Buttons = {
    'Run Log': async () => reports.show('run log', [unescaped((await readIfExists(logFile)) ?? '')]),
  };
  if (isResumable(stopped)) buttons.Resume = () => runCommand('resume', { folder: folder.path });
  const text = `The loop has stopped, with ${plural(pullCount, 'pull request')}${waitingCount > 0 ? ` and ${waitingCount} waiting for you` : ''}. ${inEditorWords(stopped?.message ?? '')}`;
  showMessage(waitingCount > 0 || stopped?.kind === 'failure' ? 'Warning' : 'Information', text, buttons);
}

/** Questions, pull requests and proven branches are left to views/notifications.ts, which also sees the CLI's runs. */
function announceTicketEnd(ticket: TicketView, gateFailed: boolean, target: Target): void {
  const { id, problem, condition, outcome } = ticket;
  const button = (command: string) => () => runCommand(command, target);
  if (problem)
    return showFailure(
      { ...problem, cause: `${formatId(id)}: ${problem.cause}` },
      { Resume: button('resume') },
      target.folder,
    );
  if (gateFailed && (condition === 'stopped' || condition === 'by-hand')) {
    if (ticket.gateRuns.at(-1)?.pass && ticket.phase === 'verifying')
      return showMessage(
        'Warning',
        `${formatId(id)} has changed since it was proven, so nothing was published.`,
        { 'Verify and Publish': button('resume') },
      );
    const findings = ticket.gateRuns.at(-1)?.findings.join(' ') ?? '';
    return showMessage('Warning', `${formatId(id)} did not pass the gate. ${inEditorWords(findings)}`, {
      Details: button('status'),
    });
  }
  const advice = `${formatId(id)}: ${adviceOf(ticket) ?? ''}`;
  if (condition === 'by-hand')
    showMessage('Information', advice, { 'Open Worktree': button('openWorktree') });
  if (outcome?.kind === 'given-back')
    showMessage(
      'Warning',
      advice,
      ticket.kind === 'ticket' ? { 'Open Ticket': button('openCard') } : { Details: button('status') },
    );
}
