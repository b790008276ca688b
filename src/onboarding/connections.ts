// Tries the tracker, the forge and webhook addresses during set-up, without leaving files in the project.
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import path from 'node:path';
import { chooseForge } from '../integrations/choose-forge.ts';
import { openWebhook } from '../integrations/webhooks/webhook.ts';
import { failed, type Result } from '../model/failure.ts';
import { adaptersFor, type Project } from '../model/project.ts';
import type { Adapters } from '../model/services.ts';
import type { Board, BoardList } from '../model/ticket.ts';
import { checkForge } from '../runtime/preflight.ts';
import { layoutOf } from '../store/layout.ts';
import { removeAll } from '../support/files.ts';

/** Runs `work` with adapters (git, tracker, forge) that keep their own files in a temporary folder. */
export async function withTemporaryAdapters<T>(
  project: Project,
  work: (adapters: Adapters) => Promise<T>,
): Promise<T> {
  const dir = await mkdtemp(path.join(tmpdir(), 'tflo-init-'));
  const { dir: dataDir, tickets } = project.layout;
  // These two paths are only passed to git, which needs them to be inside the repository.
  const layout = { ...layoutOf(dir), dir: dataDir, tickets };
  return work(adaptersFor({ ...project, layout })).finally(() => removeAll(dir));
}

/** Asks git for the remote, and needs no token. */
export async function hasForge(project: Project): Promise<boolean> {
  const git = await withTemporaryAdapters(project, (adapters) => adapters.git());
  return chooseForge(project, failed(git) ? undefined : git.repository.remote) !== undefined;
}

/** Reads a board as if the settings named this tracker. The settings' board applies only to their own tracker. */
export function tryTracker(project: Project, kind: string, chosenBoard?: string): Promise<Result<Board>> {
  const { settings } = project;
  const board = chosenBoard ?? (kind === settings.tracker.kind ? settings.tracker.board : undefined);
  const projectWithTracker = {
    ...project,
    settings: { ...settings, tracker: { ...settings.tracker, kind, board } },
  };
  return withTemporaryAdapters(projectWithTracker, async (adapters) => {
    const tracker = await adapters.tracker();
    return failed(tracker) ? tracker : tracker.board();
  });
}

export function tryForge(project: Project): Promise<Result<unknown>> {
  return withTemporaryAdapters(project, async (adapters) => {
    const services = await adapters.services();
    return failed(services) ? services : checkForge(services);
  });
}

/** Returns the lists of a board that are not archived. */
export async function readLists(project: Project, kind: string, board: string): Promise<Result<BoardList[]>> {
  const read = await tryTracker(project, kind, board);
  return failed(read) ? read : read.lists.filter(({ archived }) => !archived);
}

/** Checks only the form of the address, and sends nothing to it. */
export function isWebhookAddress(address: string): boolean {
  return !failed(openWebhook('', address));
}
