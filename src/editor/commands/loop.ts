import * as vscode from 'vscode';
import * as useCases from '../../loop/loop.ts';
import { failed } from '../../model/failure.ts';
import { isActive } from '../ticket-actions.ts';
import { chooseFolder } from './choose.ts';
import { textOption, type Command } from './command.ts';
import { runTicket } from './run-ticket.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

type Choices = Pick<useCases.LoopOptions, 'count' | 'parallel' | 'keepGoing' | 'until'>;

const look = { title: 'Loop', ignoreFocusOut: true };

/** Options: `count`, `parallel`, `keepGoing`, `until` and `pick`. With `count`, nothing is asked. */
export const loop: Command = async (editor, given) => {
  const folder = await chooseFolder(editor.workspace, given);
  if (!folder || failed(folder)) return folder;
  const { count, parallel, keepGoing, pick } = given.options;
  const choices: Choices | undefined =
    count === undefined
      ? await ask()
      : {
          count: Number(count),
          parallel: Number(parallel ?? 1),
          keepGoing: keepGoing === true,
          until: textOption(given, 'until'),
        };
  if (!choices) return undefined;
  // A new loop first finishes the tickets that an earlier one left.
  const unsaved = await saveEdits(editor, folder, given, {
    tickets: folder.tickets.filter(isActive),
    board: true,
  });
  if (unsaved) return unlessCancelled(unsaved);
  const options = { ...choices, pick: Array.isArray(pick) ? pick.map(String) : undefined };
  return runTicket(editor, folder, 'Starting a loop', (project) => useCases.loop(project, options));
};

async function askNumber(prompt: string, value: string, max: number): Promise<number | undefined> {
  const validateInput = (text: string) =>
    /^\s*[1-9]\d*\s*$/.test(text) && Number(text) <= max
      ? undefined
      : `Give a whole number from 1 to ${max}.`;
  const text = await vscode.window.showInputBox({ ...look, prompt, value, validateInput });
  return text === undefined ? undefined : Number(text);
}

async function ask(): Promise<Choices | undefined> {
  const count = await askNumber('How many tickets, at most?', '5', useCases.maxCount);
  if (count === undefined || count === 1) return count === undefined ? undefined : { count };
  const parallel = await askNumber('How many at a time?', '1', useCases.maxParallel);
  const items = [
    { label: 'Keep going', description: 'leave it for later, and take the next', keepGoing: true },
    { label: 'Stop', description: 'claim nothing more', keepGoing: false },
  ];
  const chosen =
    parallel &&
    (await vscode.window.showQuickPick(items, { ...look, placeHolder: 'When a ticket needs you' }));
  if (!chosen) return undefined;
  const until = await vscode.window.showInputBox({
    ...look,
    prompt: 'Claim nothing after what time? Leave it empty for no limit.',
    placeHolder: '06:30',
    validateInput(text) {
      const time = text.trim() && useCases.nextTimeOfDay(text, new Date());
      return failed(time) ? time.fix : undefined;
    },
  });
  return until === undefined
    ? undefined
    : { count, parallel, keepGoing: chosen.keepGoing, until: until.trim() || undefined };
}
