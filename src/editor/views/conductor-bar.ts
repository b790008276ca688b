import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { oldSettingsNote, stateSentences, stateWords, describeSettings } from '../conductor-wording.ts';
import { inertLines } from '../inert.ts';
import { timeText } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { notesByFolder } from './tree.ts';

/** Creates the conductor's status bar item, which is shown only while a conductor runs in some process. */
export function createConductorBar(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('conductor', vscode.StatusBarAlignment.Left);
  item.name = 'tflo conductor';

  function render(): void {
    const running = workspace.projects.filter(({ conductor }) => conductor.state !== 'off');
    const [first] = running;
    if (!first) return item.hide();
    const isOne = running.length === 1;
    item.text = `$(pulse) ${isOne ? stateWords[first.conductor.state] : `conducting ${running.length} folders`}`;
    item.tooltip = inertLines(notesByFolder(workspace.projects, linesOf));
    const command = {
      command: 'tflo.showChannels',
      title: 'Show Channels',
      arguments: isOne ? [{ folder: first.path }] : [],
    };
    // Assigning a command discards the previous one, and a click at that moment would do nothing.
    if (!isDeepStrictEqual(command, item.command)) item.command = command;
    item.show();
  }

  return vscode.Disposable.from(workspace.onDidChange(render), item);
}

function linesOf(folder: Folder): string[] {
  const { state, pass } = folder.conductor;
  const last = state !== 'off' && pass && `Last read at ${timeText(pass.at)}.`;
  return [stateSentences[state], describeSettings(folder), oldSettingsNote(folder), last].flatMap(
    (line) => line || [],
  );
}
