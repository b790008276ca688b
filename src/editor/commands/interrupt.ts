import { pause as pauseTicket } from '../../api/use-cases/interrupt.ts';
import { failed } from '../../model/failure.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { mention } from '../messages.ts';
import { appliesTo } from '../ticket-actions.ts';
import { adviceOf } from '../wording.ts';
import { abortAfterAsking } from './abort.ts';
import { chooseTicket } from './choose.ts';
import type { Command } from './command.ts';
import { folderWithLoop } from './find-loop.ts';
import { runTicket } from './run-ticket.ts';

export const pause: Command = async (editor, given) => {
  const looping = await folderWithLoop(editor, given, true);
  if (looping) return runTicket(editor, looping, 'Pausing the loop', (project) => pauseTicket(project));
  const chosen = await chooseTicket(editor.workspace, given, 'pause', appliesTo.pause);
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id } = chosen;
  return runTicket(editor, folder, `Pausing ${tagOf(id)}`, (project) => pauseTicket(project, id));
};

/** Options: `yes` and `reason`. */
export const abort: Command = async (editor, given) => {
  const chosen = await chooseTicket(editor.workspace, given, 'abort', appliesTo.abort);
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id } = chosen;
  const run = await runTicket(editor, folder, `Aborting ${tagOf(id)}`, (project) =>
    abortAfterAsking(editor, folder, project, { ...given, id }),
  );
  const ticket = !failed(run) && run.kind === 'ticket' ? run.ticket : undefined;
  if (ticket?.outcome?.kind === 'aborted' && !ticket.problem)
    mention(
      `${ticket.rework ? `The ${ticket.rework.kind} of ` : ''}${tagOf(id)} is given ${ticket.kind === 'ticket' && !ticket.rework && !ticket.outcome.leavesCard ? 'back' : 'up'}. ${adviceOf(ticket) ?? ''}`,
    );
  return run;
};
