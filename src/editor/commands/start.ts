// The commands that claim tickets from the board, one at a time or in a loop.
import * as vscode from 'vscode';
import { commands, type Input } from '../../api/commands.ts';
import { loadInputRules } from '../../api/queries.ts';
import { failed } from '../../model/failure.ts';
import { ticketTypes, type TicketType } from '../../model/ticket.ts';
import type { ClaimPreview } from '../../model/views.ts';
import { idAndTitle, formatId } from '../../support/ticket-wording.ts';
import { confirm, runCommand, showMessage } from '../messages.ts';
import { appliesTo } from '../ticket-actions.ts';
import { typeIcons } from '../views/board-rows.ts';
import { inFolder, readInput, type Command } from './command.ts';
import { offerToSaveThen, allWorkFiles, runTicket, ticketIn } from './run-ticket.ts';

function claimWith(command: typeof commands.start | typeof commands.triage): Command {
  return inFolder(async (context) => {
    const { folder, args, panel } = context;
    const input = readInput<{ type?: TicketType }>(command, args);
    if (failed(input)) return input;
    const escalatedBefore = folder.tickets.filter(appliesTo.answer).map(({ id }) => id);
    const title = args.id === undefined ? 'Choosing a ticket' : `Claiming ${formatId(args.id)}`;
    const run = await offerToSaveThen(context, { board: true }, () =>
      runTicket(context, title, (project) =>
        command.run(project, { ...input, pick: args.id }, { confirm: confirmClaim }),
      ),
    );
    const ticket = ticketIn(run);
    // views/notifications.ts announces a new question. Only an old one needs a reminder here.
    if (ticket && appliesTo.answer(ticket) && escalatedBefore.includes(ticket.id)) {
      showMessage('Warning', `Nothing new is claimed while ${formatId(ticket.id)} waits for an answer.`);
      await panel.show({ folder: folder.path, id: ticket.id });
    }
    return run;
  });
}

export const start = claimWith(commands.start);
export const triage = claimWith(commands.triage);

export const startWithApproval: Command = (editor, args) =>
  start(editor, { ...args, options: { ...args.options, approvePlan: true } });

/** The button on a ticket's row. If the row has lost its ticket meanwhile, no other ticket may start instead. */
export const startCard: Command = async (editor, args) =>
  args.id === undefined ? undefined : start(editor, args);

export const startCardAs: Command = async (editor, args) => {
  if (args.id === undefined) return undefined;
  const type = args.options.type ?? (await pickType());
  return type === undefined ? undefined : start(editor, { ...args, options: { type } });
};

export const backfill = inFolder(async (context) => {
  const { folder, args } = context;
  const input = readInput(commands.backfill, args);
  if (failed(input)) return input;
  const ticketIdOrUrl =
    args.id ??
    (await vscode.window.showInputBox({
      title: 'Adopt My Work',
      prompt: 'Which ticket are the commits on this branch for? Give its number or its address.',
      ignoreFocusOut: true,
    }));
  if (ticketIdOrUrl === undefined) return undefined;
  const run = await offerToSaveThen(context, { board: true }, () =>
    runTicket(context, 'Adopting your work', (project) =>
      commands.backfill.run(project, { ...input, ticket: ticketIdOrUrl }),
    ),
  );
  const adopted = ticketIn(run);
  if (adopted?.nextCommand === 'verify')
    showMessage('Information', `${formatId(adopted.id)} has your work, on the branch ${adopted.branch}.`, {
      Verify: () => runCommand('verify', { folder: folder.path, id: adopted.id }),
    });
  return run;
});

function confirmClaim(preview: ClaimPreview): Promise<boolean> {
  const details = [`Type: ${preview.type}`, `Branch: ${preview.branch}, from ${preview.base}`];
  return confirm(`Claim ${idAndTitle(preview)}?`, details, 'Claim');
}

const typeDescriptions: Record<TicketType, string> = {
  code: 'any change to the code',
  feature: 'new behaviour, with tests',
  bug: 'a fix, with a regression test',
  refactor: 'no change in behaviour',
  discovery: 'findings, in deliverable.md',
  design: 'a design, in design.md',
  doc: 'a page under docs/',
};

async function pickType(): Promise<TicketType | undefined> {
  const items = ticketTypes.map((type) => ({
    label: type,
    description: typeDescriptions[type],
    iconPath: new vscode.ThemeIcon(typeIcons[type]),
  }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Start it as which type?' }))?.label;
}

const loopBox = { title: 'Loop', ignoreFocusOut: true };

/** With the `count` option, it asks nothing. */
export const loop = inFolder(async (context) => {
  const input = readInput(commands.loop, context.args);
  if (failed(input)) return input;
  const choices = input.count === undefined ? await askForLoop() : { count: input.count };
  if (!choices) return undefined;
  return offerToSaveThen(context, allWorkFiles(context.folder), () =>
    runTicket(context, 'Starting a loop', (project) => commands.loop.run(project, { ...input, ...choices })),
  );
});

async function askNumber(prompt: string, value: string, max: number): Promise<number | undefined> {
  const validateInput = (text: string) =>
    /^\s*[1-9]\d*\s*$/.test(text) && Number(text) <= max
      ? undefined
      : `Give a whole number from 1 to ${max}.`;
  const text = await vscode.window.showInputBox({ ...loopBox, prompt, value, validateInput });
  return text === undefined ? undefined : Number(text);
}

async function askForLoop(): Promise<Input<'loop'> | undefined> {
  const { maxCount, maxParallel, nextTimeOfDay } = await loadInputRules();
  const count = await askNumber('How many tickets, at most?', '5', maxCount);
  if (count === undefined || count === 1) return count === undefined ? undefined : { count };
  const parallel = await askNumber('How many at a time?', '1', maxParallel);
  const items = [
    { label: 'Keep going', description: 'leave it for later, and take the next', keepGoing: true },
    { label: 'Stop', description: 'claim nothing more', keepGoing: false },
  ];
  const chosen =
    parallel &&
    (await vscode.window.showQuickPick(items, { ...loopBox, placeHolder: 'When a ticket needs you' }));
  if (!chosen) return undefined;
  const until = await vscode.window.showInputBox({
    ...loopBox,
    prompt: 'Claim nothing after what time? Leave it empty for no limit.',
    placeHolder: '06:30',
    validateInput(text) {
      const time = text.trim() && nextTimeOfDay(text, new Date());
      return failed(time) ? time.fix : undefined;
    },
  });
  return until === undefined
    ? undefined
    : { count, parallel, keepGoing: chosen.keepGoing, until: until.trim() || undefined };
}
