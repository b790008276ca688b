// The two status bar items: one for the tickets and one for the conductor.
import { isDeepStrictEqual } from 'node:util';
import * as vscode from 'vscode';
import { idAndTitle, formatId } from '../../support/ticket-wording.ts';
import { describeSettings, oldSettingsNote, stateSentences, stateWords } from '../conductor-wording.ts';
import { sanitizeLine, sanitizeLines } from '../sanitize.ts';
import { appliesTo, isActive } from '../ticket-actions.ts';
import { iconOf, stateText, timeText } from '../wording.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Workspace } from '../workspace/workspace.ts';
import { notesByFolder } from './tree.ts';

/** Creates the status bar item that shows the state of the active tickets. */
export function createStatusBar(workspace: Workspace): vscode.Disposable {
  const item = vscode.window.createStatusBarItem('phase', vscode.StatusBarAlignment.Left);
  item.name = 'tflo';
  item.command = 'tflo.status';

  function render(): void {
    if (workspace.projects.length === 0) return item.hide();
    const active = workspace.tickets.map(({ ticket }) => ticket).filter(isActive);
    const escalated = active.filter(appliesTo.answer);
    const mostUrgent = escalated[0] ?? active.find(appliesTo.pause) ?? active[0];
    const countsText = `${active.length} tickets${escalated.length > 0 ? `, ${escalated.length} escalated` : ''}`;
    const words = !mostUrgent
      ? 'tflo idle'
      : active.length > 1
        ? countsText
        : `${formatId(mostUrgent.id)} ${stateText(mostUrgent)}`;
    const lines = active.map((ticket) => `${sanitizeLine(idAndTitle(ticket), 80)}: ${stateText(ticket)}`);

    item.text = `$(${mostUrgent ? iconOf(mostUrgent) : 'checklist'}) ${sanitizeLine(words)}`;
    item.accessibilityInformation = { label: `tflo: ${sanitizeLine(words)}`, role: 'button' };
    item.tooltip = sanitizeLines(mostUrgent ? lines : ['No ticket is active']);
    item.backgroundColor =
      escalated.length > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  }

  return vscode.Disposable.from(workspace.onDidChange(render), item);
}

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
    item.tooltip = sanitizeLines(notesByFolder(workspace.projects, conductorLines));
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

function conductorLines(folder: Folder): string[] {
  const { state, pass } = folder.conductor;
  const lastReadText = state !== 'off' && pass && `Last read at ${timeText(pass.at)}.`;
  return [stateSentences[state], describeSettings(folder), oldSettingsNote(folder), lastReadText].flatMap(
    (line) => line || [],
  );
}
