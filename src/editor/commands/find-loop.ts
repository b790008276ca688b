import { loopsIn } from '../../api/use-cases/status.ts';
import type { Folder } from '../workspace/folder.ts';
import type { Editor, Given } from './command.ts';

/** With no ticket named, Pause and Resume mean the loop, where there is one that they apply to. */
export async function folderWithLoop(
  { workspace }: Editor,
  given: Given,
  isRunning: boolean,
): Promise<Folder | undefined> {
  const folders = workspace.projects.filter(
    ({ path }) => given.id === undefined && (given.folder ?? path) === path,
  );
  for (const folder of folders) {
    if (folder.project && (await loopsIn(folder.project)).some((loop) => loop.isRunning === isRunning))
      return folder;
  }
  return undefined;
}
