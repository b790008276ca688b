import { conduct as conductUseCase } from '../../conductor/conduct.ts';
import { failed, failure } from '../../model/failure.ts';
import { runCommand, emit } from '../messages.ts';
import { forPalette } from '../palette.ts';
import { isActive } from '../ticket-actions.ts';
import { chooseFolder } from './choose.ts';
import type { Command } from './command.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';
import { logPass } from './sync.ts';

/** It returns when the conductor has stopped. */
export const conduct: Command = async (editor, given) => {
  const { workspace, jobs, log } = editor;
  const folder = await chooseFolder(workspace, given, { prefers: (each) => each.conductor.state === 'off' });
  if (!folder || failed(folder)) return folder;
  const unsaved = await saveEdits(editor, folder, given, {
    tickets: folder.tickets.filter(isActive),
    board: true,
  });
  if (unsaved) return unlessCancelled(unsaved);
  const { conductor } = folder;
  if (conductor.own)
    return failure(
      'busy',
      `This window is already conducting ${folder.name}.`,
      '"tflo: Stop Conducting" stops it.',
    );
  const controller = new AbortController();
  conductor.own = { controller, settings: folder.project?.settings };
  void folder.refresh();
  const ended = await jobs
    .conductIn(folder, controller, (project) =>
      conductUseCase(project, (pass) => {
        logPass(log, pass);
        void folder.refresh();
      }),
    )
    .finally(() => {
      conductor.own = undefined;
      void folder.refresh();
    });
  if (!failed(ended) && !controller.signal.aborted)
    emit('Warning', `The conductor has stopped. ${forPalette(ended.stopped)}`, {
      Conduct: () => runCommand('conduct', { folder: folder.path }),
    });
  return ended;
};

/** The work in hand is paused, and the next pass takes it up. */
export const stopConducting: Command = async ({ workspace }, given) => {
  const folder = await chooseFolder(workspace, given, { prefers: (each) => each.conductor.state === 'here' });
  if (!folder || failed(folder)) return folder;
  const { own } = folder.conductor;
  if (!own)
    return failure(
      'usage',
      `This window is not conducting ${folder.name}.`,
      'A conductor is stopped where it was started.',
    );
  own.controller.abort();
  return folder.refresh();
};
