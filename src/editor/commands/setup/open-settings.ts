import path from 'node:path';
import * as vscode from 'vscode';
import { failed, failure } from '../../../model/failure.ts';
import { settingsFile } from '../../../model/project.ts';
import { exists } from '../../../support/files.ts';
import { chooseFolder } from '../choose.ts';
import type { Command } from '../command.ts';

/** Opens tflo.json, preferring a folder whose settings have a problem. */
export const openSettings: Command = async ({ workspace }, given) => {
  const folder = await chooseFolder(workspace, given, {
    prefers: (each) => each.settingsProblem !== undefined,
  });
  if (!folder || failed(folder)) return folder;
  const file = path.join(folder.path, settingsFile);
  if (!(await exists(file)))
    return failure('missing', `${folder.name} has no ${settingsFile}.`, 'Run "tflo: Set Up".');
  await vscode.window.showTextDocument(vscode.Uri.file(file));
  return undefined;
};
