// Finds and saves the files that have unsaved edits, in any window. Open Worktree opens a second window, and
// an extension cannot see another window's editors. So each window lists its unsaved files in the
// extension's storage folder, and saves those that another window asks it to.
import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { realpath, rm, stat } from 'node:fs/promises';
import path from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import * as vscode from 'vscode';
import { worktreeRootOf } from '../../api/views/ticket-status.ts';
import type { TicketView } from '../../model/views.ts';
import { ifExists, isInside, listFolder, readIfExists, writeAtomically } from '../../support/files.ts';
import { tryParseJson } from '../../support/json.ts';
import type { Log } from '../log.ts';
import { coalesce } from './coalesce.ts';
import type { Folder } from './folder.ts';
import type { Workspace } from './workspace.ts';

/** While a window has unsaved files, it rewrites its list this often and looks for a request. */
const refreshMs = 500;
/** An older list is from a window that has crashed. */
const staleMs = 15_000;
const saveTimeoutMs = 10_000;

interface UnsavedFile {
  /** The path with symbolic links resolved, because a folder may have been opened through one. */
  file: string;
  save: () => Thenable<unknown>;
}

export class UnsavedEdits implements vscode.Disposable {
  readonly #ownListFile: string;
  readonly #listeners: vscode.Disposable;
  #timer: NodeJS.Timeout | undefined;
  #isListed = false;
  #isDisposed = false;
  readonly #refresh = coalesce(
    () => this.#saveRequestedAndWriteList(),
    (error) => this.log.bug(error),
  );

  constructor(
    private readonly storage: string,
    private readonly workspace: Workspace,
    private readonly log: Log,
  ) {
    this.#ownListFile = path.join(storage, `${randomUUID()}.list`);
    this.#listeners = vscode.Disposable.from(
      vscode.window.tabGroups.onDidChangeTabs(this.#refresh),
      workspace.onDidChange(this.#refresh),
    );
  }

  /** The unsaved files at or below `paths`. */
  async find(paths: string[]): Promise<string[]> {
    const here = (await unsavedInThisWindow()).map(({ file }) => file);
    const elsewhere = (await this.#otherWindows()).flatMap(({ files }) => files);
    return filesWithin(paths, [...new Set([...here, ...elsewhere])]);
  }

  /** Returns those of `files` that are still unsaved afterwards. */
  async save(files: string[]): Promise<string[]> {
    await saveInThisWindow(files);
    const asked = (await this.#otherWindows()).filter((other) => other.files.some((f) => files.includes(f)));
    const requests = asked.map(({ list }) => saveRequestFile(list));
    for (const request of requests) await writeAtomically(request, JSON.stringify(files), { durable: false });
    // A window learns that a file is no longer dirty only a moment after it was saved.
    const deadline = Date.now() + saveTimeoutMs;
    while ((await this.find(files)).length > 0 && Date.now() < deadline) await sleep(100);
    for (const request of requests) await rm(request, { force: true });
    return this.find(files);
  }

  async #otherWindows(): Promise<{ list: string; files: string[] }[]> {
    const windows = [];
    for (const name of await listFolder(this.storage)) {
      const list = path.join(this.storage, name);
      if (list === this.#ownListFile || !name.endsWith('.list')) continue;
      const isStale = Date.now() - ((await ifExists(stat(list)))?.mtimeMs ?? Infinity) > staleMs;
      if (isStale) await rm(list, { force: true });
      else windows.push({ list, files: await readPaths(list) });
    }
    return windows;
  }

  async #saveRequestedAndWriteList(): Promise<void> {
    clearTimeout(this.#timer);
    if (this.#isListed) {
      const requested = await readPaths(saveRequestFile(this.#ownListFile));
      if (requested.length > 0) await rm(saveRequestFile(this.#ownListFile), { force: true });
      await saveInThisWindow(requested);
    }
    const unsaved = (await unsavedInThisWindow()).map(({ file }) => file);
    const paths = this.workspace.projects.flatMap((folder) => editablePaths(folder, folder.tickets, true));
    const files = unsaved.length > 0 ? await filesWithin(paths, unsaved) : [];
    if (this.#isDisposed) return;
    if (files.length > 0) {
      await writeAtomically(this.#ownListFile, JSON.stringify(files), { durable: false });
      this.#timer = setTimeout(() => void this.#refresh(), refreshMs);
    } else if (this.#isListed) await rm(this.#ownListFile, { force: true });
    this.#isListed = files.length > 0;
  }

  dispose(): void {
    this.#isDisposed = true;
    this.#listeners.dispose();
    clearTimeout(this.#timer);
    rmSync(this.#ownListFile, { force: true });
  }
}

/**
 * Lists the paths that the user may edit and that work on these tickets reads: tflo.json, and each ticket's
 * worktree, artifacts and local file. `withBoard` adds all the files of a local board.
 */
export function editablePaths(folder: Folder, tickets: readonly TicketView[], withBoard = false): string[] {
  const { project } = folder;
  const hasLocalBoard = project?.settings.tracker.kind === 'local';
  return [
    path.join(folder.path, 'tflo.json'),
    withBoard && hasLocalBoard && path.join(folder.path, 'tickets'),
    ...tickets.flatMap((ticket) => [
      project && worktreeRootOf(project, ticket),
      ticket.folder,
      ticket.url?.startsWith('file:') && fileURLToPath(ticket.url),
    ]),
  ].filter((each) => typeof each === 'string');
}

const saveRequestFile = (list: string) => `${list}.save`;

async function readPaths(file: string): Promise<string[]> {
  const value = tryParseJson(await readIfExists(file));
  return Array.isArray(value) ? value.map(String) : [];
}

async function unsavedInThisWindow(): Promise<UnsavedFile[]> {
  const texts = vscode.workspace.textDocuments
    .filter(({ isDirty }) => isDirty)
    .map((document) => ({ uri: document.uri, save: () => document.save() }));
  const others = vscode.window.tabGroups.all
    .flatMap(({ tabs }) => tabs)
    .flatMap(({ isDirty, input }) =>
      isDirty && (input instanceof vscode.TabInputNotebook || input instanceof vscode.TabInputCustom)
        ? { uri: input.uri, save: () => vscode.workspace.save(input.uri) }
        : [],
    );
  // A file that was opened by a path that does not exist yet is untitled.
  const onDisk = [...texts, ...others].filter(
    ({ uri }) => ['file', 'untitled'].includes(uri.scheme) && path.isAbsolute(uri.fsPath),
  );
  return Promise.all(onDisk.map(async ({ uri, save }) => ({ file: await realPath(uri.fsPath), save })));
}

async function saveInThisWindow(files: string[]): Promise<void> {
  if (files.length === 0) return;
  for (const { file, save } of await unsavedInThisWindow()) if (files.includes(file)) await save();
}

async function filesWithin(paths: string[], files: string[]): Promise<string[]> {
  const places = await Promise.all(paths.map(realPath));
  return files.filter((file) => places.some((place) => isInside(place, file)));
}

/** The file itself may not exist yet, or no longer. */
async function realPath(file: string): Promise<string> {
  const parent = path.dirname(file);
  return realpath(file).catch(async () =>
    parent === file ? file : path.join(await realPath(parent), path.basename(file)),
  );
}
