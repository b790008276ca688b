import { abort } from '../../api/use-cases/interrupt.ts';
import type { Failure, Result } from '../../model/failure.ts';
import type { Project } from '../../model/project.ts';
import type { ClaimPreview, RunView } from '../../model/views.ts';
import type { Folder } from '../workspace/folder.ts';
import { textOption, type Editor, type Given } from './command.ts';
import { confirmEnd } from './confirm-end.ts';
import { saveEdits, unlessCancelled } from './save-edits.ts';

/** For the command and for chat. An abort frees the worktree, so unsaved edits there get their last chance. */
export async function abortAfterAsking(
  editor: Editor,
  folder: Folder,
  project: Project,
  given: Given,
): Promise<Result<RunView>> {
  let unsaved: Failure | undefined;
  async function confirm(preview: ClaimPreview): Promise<boolean> {
    const ticket = folder.tickets.find(({ id }) => id === preview.id);
    if (given.options.yes !== true && !(await confirmEnd('Abort', { ...preview, rework: ticket?.rework })))
      return false;
    unsaved = await saveEdits(editor, folder, given, { tickets: [ticket] });
    return !unsaved;
  }
  const run = await abort(project, { id: given.id, reason: textOption(given, 'reason'), confirm });
  return (unsaved && unlessCancelled(unsaved)) ?? run;
}
