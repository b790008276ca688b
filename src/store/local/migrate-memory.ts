// Decides what of a real `memory.dir` may move into the store, and has it moved.
import { lstat } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import { notify } from '../../model/host.ts';
import type { DataFolder, Layout } from '../../model/layout.ts';
import { adaptersFor, type Project } from '../../model/project.ts';
import { ifExists, listFolder } from '../../support/files.ts';
import { lockOwner, withLock } from '../../support/lock.ts';
import { showPathAs } from '../../support/shown-paths.ts';
import { layoutOf, prepareMemory } from '../layout.ts';
import { isLinkIntoStore } from './data-folder.ts';
import { moveIntoStore } from './migration.ts';

/** Unless `isRealFolder`, `memory.dir` is a link already, and someone has made a real folder inside it. */
export async function migrateMemory(
  project: Project,
  usual: DataFolder,
  isRealFolder: boolean,
): Promise<Result<Layout>> {
  const { dir } = project.layout;
  const linked = layoutOf(dir, usual);
  if (isRealFolder && (await isInUse(project.layout))) return project.layout;
  const tracked = isRealFolder ? await trackedEntries({ ...project, layout: linked }) : [];
  // Without git, no command gets further than reading. It reads the folder where it is.
  if (failed(tracked)) return project.layout;
  // Locks and indexes that came with a clone are never used.
  const inPlace = layoutOf(dir, {
    ...usual,
    view: dir,
    tracked: tracked.filter((name) => name !== '.state'),
  });
  showPathAs(usual.data, dir);

  return withLock(linked.lock('migration'), async () => {
    const emit = (text: string) => notify(project.host, text);
    if (tracked.length === 0) {
      await moveIntoStore(isRealFolder ? dir : usual.view, linked, { leave: [], emit });
      await prepareMemory(linked);
      // A mount point cannot be replaced by a link.
      if (!(await ifExists(lstat(dir)))?.isDirectory()) return linked;
    }
    await moveIntoStore(dir, inPlace, { leave: tracked, emit });
    await prepareMemory(inPlace);
    return inPlace;
  });
}

/** An earlier release writes to the folder itself. While one runs, this one uses the same files and locks. */
async function isInUse({ dir, lock }: Layout): Promise<boolean> {
  if (await isLinkIntoStore(path.join(dir, '.state'))) return false;
  const owners = await Promise.all((await listFolder(lock(''))).map((name) => lockOwner(lock(name))));
  return owners.some((pid) => pid !== undefined);
}

/** A tracked journal must stay where it is: there tflo refuses it, and in the store it would be trusted. */
async function trackedEntries(project: Project): Promise<Result<string[]>> {
  const { dir } = project.layout;
  const git = await adaptersFor(project).git();
  if (failed(git)) return git;
  if (!(await git.repository.tracks(dir))) return [];
  const names = await listFolder(dir);
  const answers = await Promise.all(names.map((name) => git.repository.tracks(path.join(dir, name))));
  return names.filter((_, index) => answers[index]);
}
