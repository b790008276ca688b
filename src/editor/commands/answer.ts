import * as vscode from 'vscode';
import { answer as answerTicket } from '../../api/use-cases/advance.ts';
import { failed, failure } from '../../model/failure.ts';
import type { EscalationView, TicketView } from '../../model/views.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { noteUseOf, type NoteUse } from '../answer-notes.ts';
import { inertLine } from '../inert.ts';
import { tellFailure } from '../messages.ts';
import { openAsText } from '../open-as-text.ts';
import { appliesTo, questionKey } from '../ticket-actions.ts';
import { chooseTicket } from './choose.ts';
import { textOption, type Command } from './command.ts';
import { confirmEnd } from './confirm-end.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

/** Options: `option`, `note`, `yes`, and `question`, the key of the question that the caller was shown. */
export const answer: Command = async (editor, given) => {
  const { workspace } = editor;
  const chosen = await chooseTicket(workspace, given, 'answer', appliesTo.answer);
  if (!chosen || failed(chosen)) return chosen;
  const { folder, id, ticket } = chosen;
  const question = textOption(given, 'question') ?? (ticket && questionKey(ticket));
  const isStillOpen = () => {
    const now = workspace.find({ folder: folder.path, id });
    return question !== undefined && now !== undefined && questionKey(now.ticket) === question;
  };
  const closed = failure(
    'usage',
    `That question on ${tagOf(id)} is not open.`,
    'The Tickets view shows where it stands.',
  );
  if (!ticket?.escalation || !isStillOpen()) return closed;

  const option =
    textOption(given, 'option')?.trim().toLowerCase() ?? (await pickOption(ticket, ticket.escalation));
  if (option === undefined) return undefined;
  const use = noteUseOf(ticket, option);
  const note = (textOption(given, 'note') ?? (use ? await askNote(ticket, use) : ''))?.trim();
  if (note === undefined) return undefined;
  if (use?.isRequired && note === '') return failure('usage', 'That answer needs a note.', `${use.purpose}.`);
  // The use case refuses any other option, and names those that there are.
  if (ticket.escalation.options.some((each) => each.id === option)) {
    const isEnd = (option === 'abort' || option === 'reject') && given.options.yes !== true;
    if (isEnd && !(await confirmEnd(option === 'abort' ? 'Abort' : 'Reject', ticket))) return undefined;
    const unsaved = await saveEdits(editor, folder, given, { tickets: [ticket] });
    if (unsaved) return unlessCancelled(unsaved);
  }
  if (!isStillOpen()) return closed;
  return runTicket(editor, folder, `Answering ${tagOf(id)}`, (project) =>
    answerTicket(project, { id, option, note: note || undefined }),
  );
};

async function pickOption(
  { id, document }: TicketView,
  { question, options }: EscalationView,
): Promise<string | undefined> {
  // The question is about this file, and the list stays open while it is read or edited.
  const unopened = document && (await openAsText(document.file));
  if (unopened) tellFailure(unopened);
  const items = options.map((option) => ({
    label: inertLine(option.label),
    description: option.recommended ? 'recommended' : undefined,
    id: option.id,
  }));
  const look = {
    title: inertLine(`${tagOf(id)}: ${question}`),
    placeHolder: 'Your answer',
    ignoreFocusOut: true,
  };
  return (await vscode.window.showQuickPick(items, look))?.id;
}

async function askNote(
  { id, escalation }: TicketView,
  { purpose, isRequired }: NoteUse,
): Promise<string | undefined> {
  const doubt = escalation?.reason === 'unclear' ? escalation.why : '';
  return vscode.window.showInputBox({
    title: inertLine(`${tagOf(id)}: ${purpose}`),
    prompt: inertLine(
      `${doubt} ${isRequired ? 'The agent gets your words as they are.' : 'It may be empty.'}`,
      600,
    ),
    ignoreFocusOut: true,
    validateInput: (text) => (isRequired && !text.trim() ? 'This answer needs a note.' : undefined),
  });
}
