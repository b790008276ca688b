// Opens the project's files before any command. It migrates a `memory.dir` that is still a real folder, and
// rebuilds one that was deleted.
import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { DataFolder, Layout } from '../../model/layout.ts';
import type { Project } from '../../model/project.ts';
import { exists, ifExists } from '../../support/files.ts';
import { showPathAs } from '../../support/shown-paths.ts';
import { layoutOf, prepareMemoryDir } from '../layout.ts';
import { followRenamedProject, linkTarget, storedFolders } from './data-folder.ts';

/** It creates nothing where tflo has never written. `project.layout` must not have a data folder yet. */
export async function openMemory(project: Project, defaults: DataFolder): Promise<Result<Layout>> {
  const { dir } = project.layout;
  await followRenamedProject(dir, defaults);
  const isRealFolder = (await ifExists(lstat(dir)))?.isDirectory() === true;
  const isView =
    isRealFolder && (await linkTarget(path.join(dir, '.state'))) === path.join(defaults.data, '.state');
  const dataFolder = isView ? { ...defaults, view: dir } : defaults;
  const entries =
    (await ifExists(readdir(isRealFolder ? dir : dataFolder.view, { withFileTypes: true }))) ?? [];
  const isUsed = await exists(dataFolder.backup);
  const needsMigration =
    isRealFolder && !isView
      ? entries.length > 0 || isUsed
      : entries.some((entry) => storedFolders.includes(entry.name) && entry.isDirectory());
  const layout = needsMigration
    ? await (await import('./migrate-memory.ts')).migrateMemory(project, defaults, isRealFolder)
    : layoutOf(dir, dataFolder);
  if (failed(layout) || !layout.dataFolder) return layout;
  for (const folder of [layout.dataFolder.data, layout.dataFolder.view]) showPathAs(folder, dir);
  // Reading must work in a read-only checkout. A command that writes repeats this repair and reports errors.
  if (isUsed) await prepareMemoryDir(layout).catch(() => undefined);
  return layout;
}
