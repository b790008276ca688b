// The commands that introduce tflo: the demo and the walkthrough.
import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { commands } from '../../api/commands.ts';
import { withNode } from '../../api/queries.ts';
import { failed } from '../../model/failure.ts';
import { unescaped } from '../../support/markdown.ts';
import { showMessage } from '../messages.ts';
import { adviceOf, stateText } from '../wording.ts';
import type { Command } from './command.ts';
import { openInNewWindow } from './open.ts';

/** Makes a sample project, takes one ticket through it with a scripted agent, and shows the pull request. */
export const demo: Command = async ({ tasks, reports }) => {
  const result = await tasks.run('Making a sample project', (host) =>
    withNode(host, (host) => commands.demo.run({ host }, { agent: 'stand-in' })),
  );
  if (failed(result) || result.run.kind !== 'ticket') return result;
  const { ticket } = result.run;
  const buttons = { 'Open the Sample': () => openInNewWindow(result.folder) };
  if (ticket.outcome?.kind !== 'pull-request') {
    showMessage('Warning', `The demo stopped at ${stateText(ticket)}. ${adviceOf(ticket) ?? ''}`, buttons);
    return result;
  }
  showMessage(
    'Information',
    "This is the demo's pull request. Its agent was a scripted stand-in that got the fix wrong once; git, the tests and the gate that caught it were real. The sample has one more ticket to start.",
    buttons,
  );
  // All of this text ships with tflo, so it is safe to render. Opening it as a file would make the editor ask
  // whether the sample's folder is trusted.
  const { url } = ticket.outcome;
  try {
    await vscode.commands.executeCommand('markdown.showPreview', vscode.Uri.parse(url));
  } catch {
    // The editor's Markdown extension is turned off.
    await reports.show('demo pull request', [unescaped(await readFile(new URL(url), 'utf8'))]);
  }
  return result;
};

const walkthrough = 'tflo.tflo#start';

/** Opens tflo's walkthrough. */
export const tour: Command = async () => {
  // The editor loads extensions' walkthroughs only at the first request for one, and answers that request with
  // its own walkthrough. A request about a step that does not exist makes it load them, and changes nothing.
  await vscode.commands
    .executeCommand('welcome.markStepIncomplete', `${walkthrough}#none`)
    .then(undefined, () => undefined);
  await vscode.commands.executeCommand('workbench.action.openWalkthrough', walkthrough);
  return undefined;
};
