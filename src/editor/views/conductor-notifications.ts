// Announces the conductor's escalations, whichever process runs it, and offers to restart it after a reload.
import type * as vscode from 'vscode';
import { channels } from '../../model/channels.ts';
import { oneLine } from '../../support/text.ts';
import { runCommand, emit } from '../messages.ts';
import { forPalette } from '../palette.ts';
import type { RunningTickets } from '../workspace/running-tickets.ts';
import type { Folder } from '../workspace/folder.ts';
import { conductorOf } from '../workspace/target.ts';
import type { Workspace } from '../workspace/workspace.ts';

export function watchConductors(workspace: Workspace, runningTickets: RunningTickets): vscode.Disposable {
  const known = new WeakMap<Folder, Set<string>>();

  /** Older escalations than this window are skipped, because a channel does not record which were dealt with. */
  function announceEscalations(folder: Folder): void {
    const before = known.get(folder);
    const now = new Set<string>();
    for (const channel of channels) {
      const all = folder.conductor.messagesIn(channel).filter(({ isEscalation }) => isEscalation);
      for (const { key } of all) now.add(`${channel} ${key}`);
      const added = all.filter(({ key }) => before?.has(`${channel} ${key}`) === false);
      // Show only the first, because the later ones often follow from it.
      const [first] = added;
      if (!first) continue;
      const more = added.length > 1 ? ` (and ${added.length - 1} more)` : '';
      emit('Warning', `The conductor needs you${more}. ${forPalette(oneLine(first.text, 400))}`, {
        Details: () => runCommand('showChannels', { folder: folder.path, channel }),
      });
    }
    known.set(folder, now);
  }

  function offerRestart({ conductor, path, name }: Folder): void {
    // Just after a reload, the window that closed may still be stopping its conductor.
    if (conductor.state !== 'off' || !runningTickets.takeIfRunningAtClose(conductorOf(path))) return;
    emit('Information', `The conductor of ${name} stopped when the window closed.`, {
      Conduct: () => runCommand('conduct', { folder: path }),
    });
  }

  return workspace.onDidChange(() => {
    for (const folder of workspace.projects.filter(({ conductor }) => conductor.saved)) {
      announceEscalations(folder);
      offerRestart(folder);
    }
  });
}
