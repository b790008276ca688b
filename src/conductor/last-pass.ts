// Saves and reads the view of the last pass, so that every editor window can show it, whichever process ran
// the pass. Reading uses only local files, and is cheap enough to poll.
import { stat } from 'node:fs/promises';
import { channels } from '../model/channels.ts';
import type { ConductorView, PassView } from '../model/conductor-views.ts';
import type { Layout } from '../model/layout.ts';
import type { Project } from '../model/project.ts';
import { readChannels } from '../runtime/channels.ts';
import { feedFile } from '../store/channel-feed.ts';
import { ifExists, readIfExists, writeAtomically } from '../support/files.ts';
import { parseJsonObject } from '../support/json.ts';
import { lockOwner } from '../support/lock.ts';
import { redact } from '../support/secrets.ts';

/** The saved view is only a cache, so a file of another version is ignored. */
const version = 1;

export async function readConductorView(project: Project): Promise<ConductorView> {
  const { layout } = project;
  const saved = parseJsonObject(await readIfExists(layout.lastPass).catch(() => undefined));
  const pass = saved?.v === version ? (saved.view as PassView) : undefined;
  const [feeds, pid] = await Promise.all([readChannels(project), lockOwner(layout.lock('conduct'))]);
  return { pass, channels: feeds, isConducting: pid !== undefined };
}

/** Returns a string that changes whenever `readConductorView` would, without reading any file's content. */
export async function conductorStamp({ layout }: Project): Promise<string> {
  const files = [layout.lastPass, ...channels.map((channel) => feedFile(layout, channel))];
  const stats = await Promise.all(files.map((file) => ifExists(stat(file))));
  const fileSignatures = stats.map((each) => each && [each.ino, each.size, each.mtimeMs]);
  return JSON.stringify([files, fileSignatures, await lockOwner(layout.lock('conduct'))]);
}

export function saveView(layout: Layout, view: PassView): Promise<void> {
  return writeAtomically(layout.lastPass, redact(JSON.stringify({ v: version, view })), { durable: false });
}
