// How a face notices what other processes do to a project.
import { stat } from 'node:fs/promises';
import path from 'node:path';
import type { Project } from '../../model/project.ts';
import { exists, ifExists, listFolder } from '../../support/files.ts';
import { lockOwner } from '../../support/lock.ts';

/** A glob, from the folder that holds `tickets`. Artifacts count, as the panel shows one that a person may edit. */
export const watchedFiles = `{${[
  'tickets/*/transitions.jsonl,tickets/*/*.md,.state/locks/ticket-*/*.held',
  '.state/last-pass.json,.state/locks/conduct/*.held,**/channels/*.jsonl',
].join()}}`;

/**
 * Differs whenever an active ticket or the conductor does, and reads no journal. It is polled because an owner that
 * dies changes no file, and because the editor's watcher may be told to leave the folder out.
 */
export async function pulseOf(project: Project): Promise<string> {
  const { layout } = project;
  const { conductorStamp } = await import('../../conductor/last-pass.ts');
  const beats = (await listFolder(layout.active)).map(async (id) => [
    id,
    (await ifExists(stat(layout.journal(id))))?.size,
    await lockOwner(layout.ticketLock(id)),
  ]);
  return JSON.stringify([
    await Promise.all(beats),
    await listFolder(layout.recent),
    await conductorStamp(project),
  ]);
}

export async function usesTflo({ hasSettingsFile, layout, folder }: Project): Promise<boolean> {
  const isThere = (file: string) => exists(file).catch(() => false);
  return hasSettingsFile || (await isThere(layout.dir)) || isThere(path.join(folder, 'tickets'));
}
