// Lets the editor notice what other processes do to a project.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Project } from '../../model/project.ts';
import { exists, ifExists, listFolder } from '../../support/files.ts';
import { lockOwner } from '../../support/lock.ts';

/** A glob, relative to the folder that holds `tickets`. It includes the artifacts that the panel shows. */
export const watchedFiles = `{${[
  'tickets/*/transitions.jsonl,tickets/*/*.md,.state/locks/ticket-*/*.held',
  '.state/last-pass.json,.state/locks/conduct/*.held,**/channels/*.jsonl',
].join()}}`;

/**
 * Returns a text that changes whenever an active ticket or the conductor does, without reading any journal.
 * The editor polls it, because a killed process changes no file, and because the file watcher may be set to
 * ignore the folder.
 */
export async function readChangeStamp(project: Project): Promise<string> {
  const { layout } = project;
  const { conductorStamp } = await import('../../conductor/last-pass.ts');
  const tickets = (await listFolder(layout.active)).map(async (id) => [
    id,
    (await ifExists(stat(layout.journal(id))))?.size,
    await lockOwner(layout.ticketLock(id)),
  ]);
  const recent = await listFolder(layout.recent);
  return JSON.stringify([await Promise.all(tickets), recent, await conductorStamp(project)]);
}

export async function usesTflo({ hasSettingsFile, layout, folder }: Project): Promise<boolean> {
  const isThere = (file: string) => exists(file).catch(() => false);
  return hasSettingsFile || (await isThere(layout.dir)) || isThere(path.join(folder, 'tickets'));
}
