import * as vscode from 'vscode';
import { nameOf, tagOf } from '../../support/ticket-wording.ts';
import { inertLine, inertLines } from '../inert.ts';
import { appliesTo, isActive } from '../ticket-actions.ts';
import { iconOf, stateText } from '../wording.ts';
import type { Workspace } from '../workspace/workspace.ts';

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
    const several = `${active.length} tickets${escalated.length > 0 ? `, ${escalated.length} escalated` : ''}`;
    const words = !mostUrgent
      ? 'tflo idle'
      : active.length > 1
        ? several
        : `${tagOf(mostUrgent.id)} ${stateText(mostUrgent)}`;
    const lines = active.map((ticket) => `${inertLine(nameOf(ticket), 80)}: ${stateText(ticket)}`);

    item.text = `$(${mostUrgent ? iconOf(mostUrgent) : 'checklist'}) ${inertLine(words)}`;
    item.accessibilityInformation = { label: `tflo: ${inertLine(words)}`, role: 'button' };
    item.tooltip = inertLines(mostUrgent ? lines : ['No ticket is active']);
    item.backgroundColor =
      escalated.length > 0 ? new vscode.ThemeColor('statusBarItem.warningBackground') : undefined;
    item.show();
  }

  return vscode.Disposable.from(workspace.onDidChange(render), item);
}
