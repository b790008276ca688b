// Finds the folder that tflo works on, reads its settings and opens its files. It makes no network request.
// tflo's files are in a data folder inside .git, and the `memory.dir` setting names a link to that folder.
import { lstat, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { tokenVariables } from '../integrations/providers.ts';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import { notify, type Host } from '../model/host.ts';
import type { DataFolder } from '../model/layout.ts';
import { settingsFile, ticketsFolder, type Project } from '../model/project.ts';
import { parseSettings } from '../settings/parse.ts';
import { hasAnotherUse, layoutOf } from '../store/layout.ts';
import { restoreCheckoutFiles } from '../store/local/checkout-files.ts';
import { dataFolderOf, followUserLinks, isLinkIntoDataFolder } from '../store/local/data-folder.ts';
import { openMemory } from '../store/local/open.ts';
import { diskFailure, exists, ifExists, isInside, readBytes, RefusedFile } from '../support/files.ts';
import { registerSecretsOf } from '../support/secrets.ts';
import { decodeText } from '../support/text-file.ts';
import { projectOfWorktree } from '../support/worktree-pointer.ts';
import { createAdapters } from './wiring/adapters.ts';

const maxSettingsBytes = 2 ** 20;

/** Searches upward from `start`, within the repository, for tflo.json and then tickets/, unless `exact`. */
export function openProject(start: string, host: Host, { exact = false } = {}): Promise<Result<Project>> {
  registerSecretsOf(host.env, tokenVariables);
  return findAndOpenProject(start, host, exact).catch(diskFailure);
}

async function findAndOpenProject(start: string, host: Host, exact: boolean): Promise<Result<Project>> {
  const startedIn = await realpath(start);
  const top = await nearestWith('.git', startedIn);
  const mainCheckout = top === undefined ? undefined : await projectOfWorktree(top);
  if (top !== undefined) await restoreCleanedFiles(mainCheckout ?? startedIn, host);
  const find = async (name: string) => (exact ? undefined : nearestWith(name, startedIn, top ?? startedIn));
  const folder = mainCheckout ?? (await find(settingsFile)) ?? (await find(ticketsFolder)) ?? startedIn;

  const file = path.join(folder, settingsFile);
  const bytes = await readBytes(file, maxSettingsBytes).catch(asSettingsFailure);
  if (failed(bytes)) return bytes;
  const shownName = folder === startedIn ? settingsFile : file;
  const settings = parseSettings(bytes ? decodeText(bytes).text : '', shownName);
  if (failed(settings)) return settings;
  const root = (await nearestWith('.git', folder)) ?? folder;
  const memoryDir = await resolveMemoryDir(root, folder, settings.memory.dir);
  if (failed(memoryDir)) return memoryDir;
  const project = {
    folder,
    root,
    startedIn,
    hasSettingsFile: bytes !== undefined,
    settings,
    layout: layoutOf(memoryDir),
    host,
    createAdapters,
    reopen: () => openProject(folder, host, { exact: true }),
  };
  if (!(await isRepository(root))) return project;
  const dataFolder = await dataFolderOf(root, folder);
  const layout = await openMemory(project, dataFolder);
  if (failed(layout)) return layout;
  if (!(await migrateMainWorktree(dataFolder, memoryDir, host))) return { ...project, layout };
  const migrated = await openMemory(project, dataFolder);
  return failed(migrated) ? migrated : { ...project, layout: migrated };
}

/** Migrates the main worktree's old `memory.dir`, so that a linked worktree cannot claim its tickets again. */
async function migrateMainWorktree(dataFolder: DataFolder, memoryDir: string, host: Host): Promise<boolean> {
  if (dataFolder.gitDir === dataFolder.commonDir || path.basename(dataFolder.commonDir) !== '.git')
    return false;
  const inMain = (file: string) =>
    path.join(path.dirname(dataFolder.commonDir), path.relative(dataFolder.root, file));
  if (!(await ifExists(lstat(path.join(inMain(memoryDir), 'tickets'))))?.isDirectory()) return false;
  return !failed(await findAndOpenProject(inMain(dataFolder.folder), host, true));
}

/** Restores what `git clean` deleted. That may include tflo.json, so each parent folder is tried. */
async function restoreCleanedFiles(start: string, host: Host): Promise<void> {
  const root = (await nearestWith('.git', start)) ?? start;
  for (let folder = start; ; folder = path.dirname(folder)) {
    for (const name of await restoreCheckoutFiles(await dataFolderOf(root, folder)))
      notify(
        host,
        `${name} had been deleted, as \`git clean\` does with uncommitted files. tflo has put it back. Commit it to keep it safe.`,
      );
    if (folder === root || (await exists(path.join(folder, settingsFile)))) return;
  }
}

function asSettingsFailure(error: unknown): Failure {
  return { ...diskFailure(error), ...(error instanceof RefusedFile && { kind: 'settings' }) };
}

/** Some sandboxes leave an empty .git folder behind, which is not a repository. */
export async function isRepository(folder: string): Promise<boolean> {
  const git = path.join(folder, '.git');
  return (await ifExists(stat(git)))?.isFile() === true || exists(path.join(git, 'HEAD'));
}

async function nearestWith(name: string, folder: string, lastFolder?: string): Promise<string | undefined> {
  const isThere = name === '.git' ? await isRepository(folder) : await exists(path.join(folder, name));
  if (isThere) return folder;
  const parent = path.dirname(folder);
  return folder === lastFolder || parent === folder ? undefined : nearestWith(name, parent, lastFolder);
}

async function resolveMemoryDir(root: string, folder: string, setting: string): Promise<Result<string>> {
  const memoryDir = await followUserLinks(path.resolve(folder, setting));
  const refuse = (problem: string) =>
    failure(
      'settings',
      `"memory.dir" in ${settingsFile} leads to ${memoryDir}, ${problem}.`,
      'Name a folder of its own inside the repository, such as "_bmad/memory/tflo".',
    );
  if (!isInside(root, memoryDir)) return refuse('which is outside the repository');
  // git ignores everything in this folder, so it must not hold any of the project's files.
  const isTaken =
    isInside(memoryDir, folder) ||
    [path.join(root, '.git'), path.join(folder, ticketsFolder)].some((other) => isInside(other, memoryDir));
  const isFree = !isTaken && ((await isLinkIntoDataFolder(memoryDir)) || !(await hasAnotherUse(memoryDir)));
  return isFree ? memoryDir : refuse('which has another use');
}
