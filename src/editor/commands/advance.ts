import * as useCases from '../../api/use-cases/advance.ts';
import { failed } from '../../model/failure.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { appliesTo, isActive } from '../ticket-actions.ts';
import { chooseTicket } from './choose.ts';
import type { Command } from './command.ts';
import { folderWithLoop } from './find-loop.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

function advancing(
  action: 'implement' | 'verify' | 'createPr' | 'resume',
  purpose: string,
  doing: string,
  applies = appliesTo[action],
): Command {
  return async (editor, given) => {
    const chosen = await chooseTicket(editor.workspace, given, purpose, applies);
    if (!chosen || failed(chosen)) return chosen;
    const { folder, id, ticket } = chosen;
    const unsaved = await saveEdits(editor, folder, given, { tickets: [ticket] });
    if (unsaved) return unlessCancelled(unsaved);
    return runTicket(editor, folder, `${doing} ${tagOf(id)}`, (project) => useCases[action](project, id));
  };
}

export const implement = advancing('implement', 'implement', 'Implementing');
export const verify = advancing('verify', 'verify', 'Verifying');
export const createPr = advancing('createPr', 'publish', 'Publishing');

// A ticket with an open question may have had its answer on the card.
const resumeTicket = advancing(
  'resume',
  'resume',
  'Resuming',
  (ticket) => appliesTo.resume(ticket) || (appliesTo.answer(ticket) && ticket.kind === 'ticket'),
);

export const resume: Command = async (editor, given) => {
  const folder = await folderWithLoop(editor, given, false);
  if (!folder) return resumeTicket(editor, given);
  const unsaved = await saveEdits(editor, folder, given, {
    tickets: folder.tickets.filter(isActive),
    board: true,
  });
  if (unsaved) return unlessCancelled(unsaved);
  return runTicket(editor, folder, 'Resuming the loop', (project) => useCases.resume(project));
};
