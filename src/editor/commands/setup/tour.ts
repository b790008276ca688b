import * as vscode from 'vscode';
import type { Command } from '../command.ts';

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
