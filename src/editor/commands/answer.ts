// The Answer command, which answers a ticket's open question and continues the ticket.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { failed, failure } from '../../model/failure.ts';
import type { EscalationView, TicketView } from '../../model/views.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { noteUseOf, type NoteUse } from '../answer-notes.ts';
import { showFailure } from '../messages.ts';
import { openAsText } from '../open-safely.ts';
import { sanitizeLine } from '../sanitize.ts';
import { appliesTo, questionKey } from '../ticket-actions.ts';
import { confirmEndWork } from './advance.ts';
import { onTicket, readInput, textOption } from './command.ts';
import { offerToSaveThen, runTicket } from './run-ticket.ts';

/** The extra option `question` is the key of the question that the caller showed. A stale answer is refused. */
export const answer = onTicket('answer', appliesTo.answer, async (context, { id, ticket }) => {
  const { workspace, folder, args } = context;
  const input = readInput(commands.answer, args);
  if (failed(input)) return input;
  const expectedKey = textOption(args, 'question') ?? (ticket && questionKey(ticket));
  const isStillOpen = () => {
    const current = workspace.find({ folder: folder.path, id });
    return expectedKey !== undefined && current !== undefined && questionKey(current.ticket) === expectedKey;
  };
  const notOpenFailure = failure(
    'usage',
    `That question on ${formatId(id)} is not open.`,
    'The Tickets view shows where it stands.',
  );
  if (!ticket?.escalation || !isStillOpen()) return notOpenFailure;

  const option = input.option?.trim().toLowerCase() ?? (await pickOption(ticket, ticket.escalation));
  if (option === undefined) return undefined;
  const noteUse = noteUseOf(ticket, option);
  const note = (input.note ?? (noteUse ? await askNote(ticket, noteUse) : ''))?.trim();
  if (note === undefined) return undefined;
  if (noteUse?.isRequired && note === '')
    return failure('usage', 'That answer needs a note.', `${noteUse.purpose}.`);
  const send = async () =>
    isStillOpen()
      ? runTicket(context, `Answering ${formatId(id)}`, (project) =>
          commands.answer.run(project, { id, option, note: note || undefined }),
        )
      : notOpenFailure;
  // The use case refuses an unknown option and lists the valid ones, so there is nothing to confirm or save.
  if (!ticket.escalation.options.some((each) => each.id === option)) return send();
  const needsConfirming = (option === 'abort' || option === 'reject') && args.options.yes !== true;
  if (needsConfirming && !(await confirmEndWork(option === 'abort' ? 'Abort' : 'Reject', ticket)))
    return undefined;
  return offerToSaveThen(context, { tickets: [ticket] }, send);
});

async function pickOption(
  { id, document }: TicketView,
  { question, options }: EscalationView,
): Promise<string | undefined> {
  // The question is about this file, so the list of answers stays open while the user reads or edits it.
  const problem = document && (await openAsText(document.file));
  if (problem) showFailure(problem);
  const items = options.map((option) => ({
    label: sanitizeLine(option.label),
    description: option.recommended ? 'recommended' : undefined,
    id: option.id,
  }));
  const title = sanitizeLine(`${formatId(id)}: ${inEditorWords(question)}`);
  return (
    await vscode.window.showQuickPick(items, { title, placeHolder: 'Your answer', ignoreFocusOut: true })
  )?.id;
}

async function askNote(
  { id, escalation }: TicketView,
  { purpose, isRequired }: NoteUse,
): Promise<string | undefined> {
  const whatIsUnclear = escalation?.reason === 'unclear' ? escalation.why : '';
  return vscode.window.showInputBox({
    title: sanitizeLine(`${formatId(id)}: ${purpose}`),
    prompt: sanitizeLine(
      `${whatIsUnclear} ${isRequired ? 'The agent gets your words as they are.' : 'It may be empty.'}`,
      600,
    ),
    ignoreFocusOut: true,
    validateInput: (text) => (isRequired && !text.trim() ? 'This answer needs a note.' : undefined),
  });
}
