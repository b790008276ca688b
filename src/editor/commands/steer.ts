// The commands with which a person gets a word in: a message, a take-over, a follow-up, and a look at the change.
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import type { TicketDiff } from '../../api/use-cases/diff.ts';
import { failed } from '../../model/failure.ts';
import { isDelivered } from '../../model/run.ts';
import type { TicketView } from '../../model/views.ts';
import { unescaped } from '../../support/markdown.ts';
import { formatId } from '../../support/ticket-wording.ts';
import { inEditorWords } from '../advice.ts';
import { showFailure, showInStatusBar } from '../messages.ts';
import { isActive } from '../ticket-actions.ts';
import { onTicket, readInput, type ChosenTicket, type FolderContext } from './command.ts';
import { offerToSaveThen, runTicket, ticketIn } from './run-ticket.ts';

/** `dispatch` is the stored name for a job of the conductor, which changes no files. */
const hasChange = ({ kind }: TicketView) => kind !== 'dispatch';
const isSteerable = (ticket: TicketView) => isActive(ticket) && hasChange(ticket);

function askForText(title: string, prompt: string): Thenable<string | undefined> {
  const validateInput = (text: string) => (text.trim() ? undefined : 'Say it in a sentence or two.');
  return vscode.window.showInputBox({ title, prompt, validateInput, ignoreFocusOut: true });
}

export const tell = onTicket('send a message to', isSteerable, async ({ args, folder, tasks }, { id }) => {
  const input = readInput(commands.tell, args);
  if (failed(input)) return input;
  const text =
    input.text ??
    (await askForText(`${formatId(id)}: Tell the Agent`, 'The agent gets your words as they are.'));
  if (text === undefined) return undefined;
  const told = await tasks.runIn(folder, `Telling ${formatId(id)}`, (project) =>
    commands.tell.run(project, { id, text }),
  );
  if (!failed(told)) showInStatusBar(inEditorWords(told.message));
  return told;
});

function takeOverTicket(context: FolderContext, { id, ticket }: ChosenTicket) {
  return offerToSaveThen(context, { tickets: [ticket] }, () =>
    runTicket(context, `Taking over ${formatId(id)}`, (project) =>
      commands['take-over'].run(project, { id }),
    ),
  );
}

export const takeOver = onTicket('take over', isSteerable, (context, chosen) =>
  context.args.options.agent === true ? takeOverInTerminal(context, chosen) : takeOverTicket(context, chosen),
);

export const openConversation = onTicket('take over', isSteerable, takeOverInTerminal);

async function takeOverInTerminal(context: FolderContext, chosen: ChosenTicket) {
  const run = await takeOverTicket(context, chosen);
  const ticket = ticketIn(run);
  if (ticket?.condition !== 'by-hand') return run;
  const { conversationLaunch } = await import('../../api/use-cases/take-over.ts');
  const launch = await context.tasks.runIn(context.folder, 'Opening the conversation', (project) =>
    conversationLaunch(project, ticket),
  );
  if (failed(launch)) return launch;
  const [shellPath, ...shellArgs] = launch.command;
  // The program is the terminal's own process, so no shell reads its arguments.
  const options = {
    name: `tflo ${formatId(ticket.id)}`,
    cwd: launch.cwd,
    env: { ...launch.env },
    isTransient: true,
  };
  const terminal = vscode.window.createTerminal({ ...options, shellPath, shellArgs });
  const listener = vscode.window.onDidCloseTerminal(async (closed) => {
    if (closed !== terminal) return;
    listener.dispose();
    const problem = await launch.finish();
    if (problem) showFailure(problem);
  });
  terminal.show();
  return run;
}

const mayFollowUp = (ticket: TicketView) =>
  ['ticket', 'flow'].includes(ticket.kind) &&
  !isActive(ticket) &&
  !ticket.fate &&
  (isDelivered(ticket.outcome) || ticket.rework !== undefined);

export const followUp = onTicket('follow up on', mayFollowUp, async (context, { id }) => {
  const input = readInput(commands.rework, context.args);
  if (failed(input)) return input;
  const note =
    input.note ??
    (await askForText(`${formatId(id)}: Ask for a Follow-up`, 'Say what to change, or ask a question.'));
  if (note === undefined) return undefined;
  const run = await offerToSaveThen(context, {}, () =>
    runTicket(context, `Following up on ${formatId(id)}`, (project) =>
      commands.rework.run(project, { ...input, id, note }),
    ),
  );
  const { document, outcome } = ticketIn(run) ?? {};
  if (document && isDelivered(outcome))
    await context.reports.show(`${id} replies`, [unescaped(document.text)]);
  return run;
});

export const diff = onTicket('show the change of', hasChange, async (context, { id }) => {
  const change = await context.tasks.runIn(context.folder, 'Reading the change', (project) =>
    commands.diff.run(project, { id }),
  );
  return failed(change) ? change : showPatch(context, change);
});

async function showPatch({ reports }: FolderContext, change: TicketDiff): Promise<TicketDiff> {
  if (change.patch === '') showInStatusBar(`${formatId(change.id)} has changed nothing.`);
  else await reports.show(`${change.id}.diff`, [change.patch], 'diff');
  return change;
}
