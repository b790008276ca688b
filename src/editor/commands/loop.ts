// The Loop command, and the questions that it asks.
import * as vscode from 'vscode';
import { commands, type Input } from '../../api/commands.ts';
import { loadInputRules } from '../../api/queries.ts';
import { failed } from '../../model/failure.ts';
import { inFolder } from './choose.ts';
import { readInput } from './command.ts';
import { runTicket } from './run-ticket.ts';
import { afterSaving, allWork } from './save-edits.ts';

const box = { title: 'Loop', ignoreFocusOut: true };

/** With the `count` option, it asks nothing. */
export const loop = inFolder(async (context) => {
  const input = readInput(commands.loop, context.given);
  if (failed(input)) return input;
  const choices = input.count === undefined ? await ask() : { count: input.count };
  if (!choices) return undefined;
  return afterSaving(context, allWork(context.folder), () =>
    runTicket(context, 'Starting a loop', (project) => commands.loop.run(project, { ...input, ...choices })),
  );
});

async function askNumber(prompt: string, value: string, max: number): Promise<number | undefined> {
  const validateInput = (text: string) =>
    /^\s*[1-9]\d*\s*$/.test(text) && Number(text) <= max
      ? undefined
      : `Give a whole number from 1 to ${max}.`;
  const text = await vscode.window.showInputBox({ ...box, prompt, value, validateInput });
  return text === undefined ? undefined : Number(text);
}

async function ask(): Promise<Input<'loop'> | undefined> {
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
    (await vscode.window.showQuickPick(items, { ...box, placeHolder: 'When a ticket needs you' }));
  if (!chosen) return undefined;
  const until = await vscode.window.showInputBox({
    ...box,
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
