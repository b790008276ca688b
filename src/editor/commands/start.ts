import { failed } from '../../model/failure.ts';
import type { ClaimPreview } from '../../model/views.ts';
import { start as startTicket, type StartOptions } from '../../runtime/start.ts';
import { nameOf, tagOf } from '../../support/ticket-wording.ts';
import { confirm, emit } from '../messages.ts';
import { appliesTo } from '../ticket-actions.ts';
import { chooseFolder } from './choose.ts';
import type { Command, Editor, Given } from './command.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';
import { pickType, typeOption } from './ticket-type.ts';

/** Options: `type`. */
export const start: Command = (editor, given) => claim(editor, given, {});

/** For a card's own button. If the view has lost the card meanwhile, no other may start in its place. */
export const startCard: Command = async (editor, given) =>
  given.id === undefined ? undefined : claim(editor, given, {});

export const startCardAs: Command = async (editor, given) => {
  if (given.id === undefined) return undefined;
  const type = given.options.type ?? (await pickType());
  return type === undefined ? undefined : claim(editor, { ...given, options: { type } }, {});
};

/** Options: `type` and `yes`. */
export const triage: Command = (editor, given) =>
  claim(editor, given, {
    stopAfter: 'claim',
    confirm: given.options.yes === true ? undefined : confirmClaim,
  });

async function claim(editor: Editor, given: Given, options: StartOptions) {
  const type = typeOption(given);
  if (failed(type)) return type;
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const unsaved = await saveEdits(editor, folder, given, { board: true });
  if (unsaved) return unlessCancelled(unsaved);
  const asking = folder.tickets.filter(appliesTo.answer).map(({ id }) => id);
  const title = given.id === undefined ? 'Choosing a ticket' : `Claiming ${tagOf(given.id)}`;
  const run = await runTicket(editor, folder, title, (project) =>
    startTicket(project, { ...options, type, pick: given.id }),
  );
  const ticket = !failed(run) && run.kind === 'ticket' ? run.ticket : undefined;
  // A question that is new is told by the notifications.
  if (ticket && appliesTo.answer(ticket) && asking.includes(ticket.id)) {
    emit('Warning', `Nothing new is claimed while ${tagOf(ticket.id)} waits for an answer.`);
    await editor.panel.show({ folder: folder.path, id: ticket.id });
  }
  return run;
}

function confirmClaim(preview: ClaimPreview): Promise<boolean> {
  const details = [`Type: ${preview.type}`, `Branch: ${preview.branch}, from ${preview.base}`];
  return confirm(`Claim ${nameOf(preview)}?`, details, 'Claim');
}
