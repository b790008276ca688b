// Finds tflo's files before any command. They are in the data folder, inside `.git`. The user sees them at the
// path in the `memory.dir` setting, normally a link to the "link folder", which links to each data subfolder.
// Files that are not yet in the data folder are moved there, and deleted links are rebuilt.
import { lstat, readdir } from 'node:fs/promises';
import path from 'node:path';
import { failed, type Result } from '../../model/failure.ts';
import type { DataFolder, Layout } from '../../model/layout.ts';
import type { Project } from '../../model/project.ts';
import { exists, ifExists } from '../../support/files.ts';
import { showPathAs } from '../../support/shown-paths.ts';
import { layoutOf, prepareMemoryDir } from '../layout.ts';
import { followRenamedProject, linkTarget, dataSubfolders } from './data-folder.ts';

/** Returns `project.layout` with its data folder added. It creates nothing where tflo has never written. */
export async function openMemory(project: Project, defaultDataFolder: DataFolder): Promise<Result<Layout>> {
  const { dir: memoryDir } = project.layout;
  await followRenamedProject(memoryDir, defaultDataFolder);
  const isRealFolder = (await ifExists(lstat(memoryDir)))?.isDirectory() === true;
  // If git tracks a file in `memory.dir`, it stays a real folder and holds the links itself.
  const isLinkFolderItself =
    isRealFolder &&
    (await linkTarget(path.join(memoryDir, '.state'))) === path.join(defaultDataFolder.data, '.state');
  const dataFolder = isLinkFolderItself ? { ...defaultDataFolder, view: memoryDir } : defaultDataFolder;
  const entries =
    (await ifExists(readdir(isRealFolder ? memoryDir : dataFolder.linkFolder, { withFileTypes: true }))) ??
    [];
  const hasTfloWrittenHere = await exists(dataFolder.backup);
  const needsMigration =
    isRealFolder && !isLinkFolderItself
      ? entries.length > 0 || hasTfloWrittenHere
      : entries.some((entry) => dataSubfolders.includes(entry.name) && entry.isDirectory());
  const layout = needsMigration
    ? await (await import('./migrate-memory.ts')).migrateMemory(project, defaultDataFolder, isRealFolder)
    : layoutOf(memoryDir, dataFolder);
  if (failed(layout) || !layout.dataFolder) return layout;
  // Messages and files name paths through `memory.dir`, not through `.git`.
  for (const folder of [layout.dataFolder.data, layout.dataFolder.linkFolder]) showPathAs(folder, memoryDir);
  // Reading must work in a read-only checkout. A command that writes repeats this repair and reports errors.
  if (hasTfloWrittenHere) await prepareMemoryDir(layout).catch(() => undefined);
  return layout;
}
