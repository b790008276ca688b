// The commands that continue or stop a ticket that has been claimed.
import { commands } from '../../api/commands.ts';
import { loopsIn } from '../../api/use-cases/status.ts';
import { failed, type Failure, type Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { ClaimPreview, RunView, TicketView } from '../../model/views.ts';
import { idAndTitle, formatId, reworkName } from '../../support/ticket-wording.ts';
import { confirm, showInStatusBar } from '../messages.ts';
import { appliesTo } from '../ticket-actions.ts';
import { adviceOf } from '../wording.ts';
import { onTicket, targetProjects, textOption, type Command, type FolderContext } from './command.ts';
import { offerToSaveThen, allWorkFiles, runTicket, ticketIn } from './run-ticket.ts';

function continueWith(
  command: typeof commands.resume,
  purpose: string,
  progressVerb: string,
  applies: (ticket: TicketView) => boolean,
): Command {
  return onTicket(purpose, applies, (context, { id, ticket }) =>
    offerToSaveThen(context, { tickets: [ticket] }, () =>
      runTicket(context, `${progressVerb} ${formatId(id)}`, (project) => command.run(project, { id })),
    ),
  );
}

export const implement = continueWith(commands.implement, 'implement', 'Implementing', appliesTo.implement);
export const verify = continueWith(commands.verify, 'verify', 'Verifying', appliesTo.verify);
export const createPr = continueWith(commands['create-pr'], 'publish', 'Publishing', appliesTo.createPr);

export const resume = onTicketOrLoop(
  // A ticket with an open question can be resumed too, because someone may have answered on the tracker.
  continueWith(
    commands.resume,
    'resume',
    'Resuming',
    (ticket) => appliesTo.resume(ticket) || (appliesTo.answer(ticket) && ticket.kind === 'ticket'),
  ),
  { isRunning: false },
  (context) =>
    offerToSaveThen(context, allWorkFiles(context.folder), () =>
      runTicket(context, 'Resuming the loop', (project) => commands.resume.run(project, {})),
    ),
);

export const pause = onTicketOrLoop(
  onTicket('pause', appliesTo.pause, (context, { id }) =>
    runTicket(context, `Pausing ${formatId(id)}`, (project) => commands.pause.run(project, { id })),
  ),
  { isRunning: true },
  (context) => runTicket(context, 'Pausing the loop', (project) => commands.pause.run(project, {})),
);

/** When no ticket is named and a loop is in the wanted state, the command applies to that loop instead. */
function onTicketOrLoop(
  ticketCommand: Command,
  { isRunning }: { isRunning: boolean },
  onLoop: (context: FolderContext) => Promise<unknown>,
): Command {
  return async (editor, args) => {
    for (const folder of args.id === undefined ? targetProjects(editor.workspace, args) : []) {
      if (folder.project && (await loopsIn(folder.project)).some((loop) => loop.isRunning === isRunning))
        return onLoop({ ...editor, folder, args });
    }
    return ticketCommand(editor, args);
  };
}

export const abort = onTicket('abort', appliesTo.abort, async (context, { id }) => {
  const run = await runTicket(context, `Aborting ${formatId(id)}`, (project) =>
    abortAfterAsking(context, project, id),
  );
  const ticket = ticketIn(run);
  if (ticket?.outcome?.kind === 'aborted' && !ticket.problem) {
    const { kind, rework, outcome } = ticket;
    const isGivenBack = kind === 'ticket' && !rework && !outcome.leavesCard;
    const name = `${rework ? `The ${reworkName(rework)} of ` : ''}${formatId(id)}`;
    showInStatusBar(`${name} is given ${isGivenBack ? 'back' : 'up'}. ${adviceOf(ticket) ?? ''}`);
  }
  return run;
});

/** An abort releases the worktree, so this also offers to save the unsaved edits there. Chat uses it too. */
export async function abortAfterAsking(
  context: FolderContext,
  project: Project,
  id: string | undefined,
): Promise<Result<RunView>> {
  const { folder, args } = context;
  let saveResult: Failure | true | undefined;
  async function ask(preview: ClaimPreview): Promise<boolean> {
    const ticket = folder.tickets.find((each) => each.id === preview.id);
    if (args.options.yes !== true && !(await confirmEndWork('Abort', { ...preview, rework: ticket?.rework })))
      return false;
    saveResult = await offerToSaveThen(context, { tickets: [ticket] }, () => Promise.resolve(true as const));
    return saveResult === true;
  }
  const reason = textOption(args, 'reason');
  const run = await commands.abort.run(project, { id, reason }, { confirm: ask });
  return failed(saveResult) ? saveResult : run;
}

type WorkToEnd = Pick<TicketView, 'id' | 'title' | 'branch' | 'url' | 'rework'>;

/** Asks before unfinished work is ended. A flow or a skill has no `url`, and a conductor's job has no `branch`. */
export function confirmEndWork(verb: 'Abort' | 'Reject', work: WorkToEnd): Promise<boolean> {
  return confirm(`${verb} ${idAndTitle(work)}?`, consequences(work), verb);
}

function consequences({ url, branch, rework }: WorkToEnd): string[] {
  if (branch === '') return ['The agent stops, and its answer is not posted.'];
  const kept = `Any work is committed and kept on the branch ${branch}.`;
  if (rework)
    return [
      `The ${reworkName(rework)} stops, and ${rework.pull ? 'the pull request' : rework.branch} stays as it is.`,
      kept,
    ];
  return url
    ? ['The agent stops, and the ticket goes back to the list that it came from.', kept]
    : ['It ends here, and cannot be resumed. Its artifacts stay.', kept];
}
