// Finds the folder that tflo works on, reads its settings and opens its files. It makes no request, and starts
// a process only to migrate a folder.
import { lstat, realpath, stat } from 'node:fs/promises';
import path from 'node:path';
import { failed, failure, type Failure, type Result } from '../model/failure.ts';
import { notify, type Host } from '../model/host.ts';
import type { DataFolder } from '../model/layout.ts';
import { ticketsFolder, settingsFile, type Project } from '../model/project.ts';
import { parseSettings } from '../settings/parse.ts';
import { hasAnotherUse, layoutOf } from '../store/layout.ts';
import { restoreCheckoutFiles } from '../store/local/checkout-files.ts';
import { followUserLinks, isLinkIntoStore, dataFolderOf } from '../store/local/data-folder.ts';
import { openMemory } from '../store/local/open.ts';
import {
  diskFailure,
  exists,
  ifExists,
  isInside,
  megabyte,
  readBytes,
  RefusedFile,
} from '../support/files.ts';
import { registerSecretsOf } from '../support/secrets.ts';
import { decodeText } from '../support/text-file.ts';
import { projectOfWorktree } from '../support/worktree-pointer.ts';
import { createAdapters } from './wiring/adapters.ts';

const maxSettingsBytes = megabyte;

/** Looks upward from `start` for tflo.json, then for tickets/, within the repository. `exact` does not look. */
export function openProject(start: string, host: Host, { exact = false } = {}): Promise<Result<Project>> {
  registerSecretsOf(host.env);
  return open(start, host, exact).catch(diskFailure);
}

async function open(start: string, host: Host, exact: boolean): Promise<Result<Project>> {
  const startedIn = await realpath(start);
  const top = await nearestWith('.git', startedIn);
  const main = top === undefined ? undefined : await projectOfWorktree(top);
  if (top !== undefined) await undoClean(main ?? startedIn, host);
  const find = async (name: string) => (exact ? undefined : nearestWith(name, startedIn, top ?? startedIn));
  const folder = main ?? (await find(settingsFile)) ?? (await find(ticketsFolder)) ?? startedIn;

  const file = path.join(folder, settingsFile);
  const bytes = await readBytes(file, maxSettingsBytes).catch(asSettingsFailure);
  if (failed(bytes)) return bytes;
  const settings = parseSettings(
    bytes ? decodeText(bytes).text : '',
    folder === startedIn ? settingsFile : file,
  );
  if (failed(settings)) return settings;
  const root = (await nearestWith('.git', folder)) ?? folder;
  const dir = await memoryFolder(root, folder, settings.memory.dir);
  if (failed(dir)) return dir;
  const project = {
    folder,
    root,
    startedIn,
    hasSettingsFile: bytes !== undefined,
    settings,
    layout: layoutOf(dir),
    host,
    createAdapters,
  };
  if (!(await isRepository(root))) return project;
  const store = await dataFolderOf(root, folder);
  const layout = await openMemory(project, store);
  if (failed(layout)) return layout;
  if (!(await migrateMainWorktree(store, dir, host))) return { ...project, layout };
  const filled = await openMemory(project, store);
  return failed(filled) ? filled : { ...project, layout: filled };
}

/** Until the main worktree's old folder has moved, a linked one would take its tickets again. False if there is none. */
async function migrateMainWorktree(store: DataFolder, dir: string, host: Host): Promise<boolean> {
  if (store.gitDir === store.commonDir || path.basename(store.commonDir) !== '.git') return false;
  const inMain = (file: string) => path.join(path.dirname(store.commonDir), path.relative(store.root, file));
  if (!(await ifExists(lstat(path.join(inMain(dir), 'tickets'))))?.isDirectory()) return false;
  return !failed(await open(inMain(store.folder), host, true));
}

/** This comes before the search for tflo.json, which may be among the files. So it tries each folder up to the top. */
async function undoClean(start: string, host: Host): Promise<void> {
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

/** Some sandboxes leave an empty folder called .git behind, which is no repository. */
export async function isRepository(folder: string): Promise<boolean> {
  const git = path.join(folder, '.git');
  return (await ifExists(stat(git)))?.isFile() === true || exists(path.join(git, 'HEAD'));
}

async function nearestWith(name: string, folder: string, stop?: string): Promise<string | undefined> {
  const isThere = name === '.git' ? await isRepository(folder) : await exists(path.join(folder, name));
  if (isThere) return folder;
  const parent = path.dirname(folder);
  return folder === stop || parent === folder ? undefined : nearestWith(name, parent, stop);
}

async function memoryFolder(root: string, folder: string, setting: string): Promise<Result<string>> {
  const dir = await followUserLinks(path.resolve(folder, setting));
  const refuse = (problem: string) =>
    failure(
      'settings',
      `"memory.dir" in ${settingsFile} leads to ${dir}, ${problem}.`,
      'Name a folder of its own inside the repository, such as "_bmad/memory/tflo".',
    );
  if (!isInside(root, dir)) return refuse('which is outside the repository');
  // The folder ignores all of itself in git, so it must hold nothing of the project's.
  const isTaken =
    isInside(dir, folder) ||
    [path.join(root, '.git'), path.join(folder, ticketsFolder)].some((other) => isInside(other, dir));
  const isFree = !isTaken && ((await isLinkIntoStore(dir)) || !(await hasAnotherUse(dir)));
  return isFree ? dir : refuse('which has another use');
}
