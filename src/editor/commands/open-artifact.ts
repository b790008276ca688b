import path from 'node:path';
import * as vscode from 'vscode';
import { failed, failure } from '../../model/failure.ts';
import { oneLine } from '../../support/text.ts';
import { tagOf } from '../../support/ticket-wording.ts';
import { artifactsOf } from '../artifacts.ts';
import { inertLine } from '../inert.ts';
import { openAsText } from '../open-as-text.ts';
import { chooseTicket } from './choose.ts';
import { textOption, type Command } from './command.ts';

/** Options: `name`, which must be one that the ticket's view lists. */
export const openArtifact: Command = async ({ workspace }, given) => {
  const chosen = await chooseTicket(
    workspace,
    given,
    'open an artifact of',
    (each) => artifactsOf(each).length > 0,
  );
  if (!chosen || failed(chosen)) return chosen;
  const { id, ticket } = chosen;
  const names = ticket ? artifactsOf(ticket) : [];
  const missing = (what: string) =>
    failure('usage', `${tagOf(id)} has no ${what}.`, 'The Tickets view shows what each step made.');
  if (!ticket || names.length === 0) return missing('artifact');
  const name = textOption(given, 'name') ?? (await pickName(names));
  if (name === undefined) return undefined;
  return names.includes(name)
    ? openAsText(path.join(ticket.folder, name))
    : missing(`artifact "${oneLine(name, 60)}"`);
};

async function pickName(names: string[]): Promise<string | undefined> {
  const items = names.map((name) => ({ label: inertLine(name), name }));
  return (await vscode.window.showQuickPick(items, { placeHolder: 'Which artifact?' }))?.name;
}
