// Runs a command that works on a ticket, and announces the endings that the views alone would not make clear.
import { waitingFor } from '../../api/views/loop.ts';
import { failed, type Result } from '../../model/failure.ts';
import { isResumable } from '../../model/loop.ts';
import type { Project } from '../../model/project.ts';
import type { LoopView, RunView, TicketView } from '../../model/views.ts';
import { readIfExists } from '../../support/files.ts';
import { unescaped } from '../../support/markdown.ts';
import { plural } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { showMessage, runCommand, showFailure, type Buttons } from '../messages.ts';
import { adviceOf } from '../wording.ts';
import type { Target } from '../workspace/target.ts';
import type { FolderContext } from './command.ts';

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

function announceLoopEnd({ reports, folder }: FolderContext, { stopped, tickets, log }: LoopView): void {
  const opened = tickets.filter(({ outcome }) => outcome?.kind === 'pull-request').length;
  const waiting = tickets.filter(waitingFor).length;
  const buttons: Buttons = {
    'Run Log': async () => reports.show('run log', [unescaped((await readIfExists(log)) ?? '')]),
  };
  if (isResumable(stopped)) buttons.Resume = () => runCommand('resume', { folder: folder.path });
  const text = `The loop has stopped, with ${plural(opened, 'pull request')}${waiting > 0 ? ` and ${waiting} waiting for you` : ''}. ${inEditorWords(stopped?.message ?? '')}`;
  showMessage(waiting > 0 || stopped?.kind === 'failure' ? 'Warning' : 'Information', text, buttons);
}

/** Questions, pull requests and proven branches are left to views/notifications.ts, which also sees the CLI's runs. */
function announceTicketEnd(ticket: TicketView, gateFailed: boolean, target: Target): void {
  const { id, problem, condition, outcome } = ticket;
  const button = (command: string) => () => runCommand(command, target);
  if (problem)
    return showFailure(
      { ...problem, cause: `${tagOf(id)}: ${problem.cause}` },
      { Resume: button('resume') },
      target.folder,
    );
  if (gateFailed && (condition === 'stopped' || condition === 'by-hand')) {
    if (ticket.gateRuns.at(-1)?.pass && ticket.phase === 'verifying')
      return showMessage(
        'Warning',
        `${tagOf(id)} has changed since it was proven, so nothing was published.`,
        {
          'Verify and Publish': button('resume'),
        },
      );
    const findings = ticket.gateRuns.at(-1)?.findings.join(' ') ?? '';
    return showMessage('Warning', `${tagOf(id)} did not pass the gate. ${inEditorWords(findings)}`, {
      Details: button('status'),
    });
  }
  const advice = `${tagOf(id)}: ${adviceOf(ticket) ?? ''}`;
  if (condition === 'by-hand')
    showMessage('Information', advice, { 'Open Worktree': button('openWorktree') });
  if (outcome?.kind === 'given-back')
    showMessage(
      'Warning',
      advice,
      ticket.kind === 'ticket' ? { 'Open Ticket': button('openCard') } : { Details: button('status') },
    );
}
