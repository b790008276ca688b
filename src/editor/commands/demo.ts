import { readFile } from 'node:fs/promises';
import * as vscode from 'vscode';
import { failed } from '../../model/failure.ts';
import { withNode } from '../../onboarding/demo-node.ts';
import { demo as runDemo } from '../../onboarding/demo.ts';
import { unescaped } from '../../support/markdown.ts';
import { emit } from '../messages.ts';
import { adviceOf, stateOf } from '../wording.ts';
import type { Command } from './command.ts';
import { openInNewWindow } from './open.ts';

export const demo: Command = async ({ jobs, reports }) => {
  const result = await jobs.run('Making a sample project', (host) => withNode(host, runDemo));
  if (failed(result) || result.run.kind !== 'ticket') return result;
  const { ticket } = result.run;
  const buttons = { 'Open the Sample': () => openInNewWindow(result.folder) };
  if (ticket.outcome?.kind !== 'pull-request') {
    emit('Warning', `The demo stopped at ${stateOf(ticket)}. ${adviceOf(ticket) ?? ''}`, buttons);
    return result;
  }
  emit(
    'Information',
    "This is the demo's pull request. Its agent was a scripted stand-in that got the fix wrong once; git, the tests and the gate that caught it were real. The sample has one more ticket to start.",
    buttons,
  );
  // Every word of it comes with tflo, so it may be rendered. Opening it as a file would make the editor ask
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
