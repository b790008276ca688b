// What the conductor last saw and said. It only reads files, so a view can ask as often as it likes.
import { stat } from 'node:fs/promises';
import { channels } from '../model/channels.ts';
import type { ConductorView } from '../model/conductor-views.ts';
import type { Project } from '../model/project.ts';
import { readChannels } from '../runtime/channels.ts';
import { feedFile } from '../store/channel-feed.ts';
import { ifExists } from '../support/files.ts';
import { lockOwner } from '../support/lock.ts';
import { loadView } from './saved-view.ts';

export async function savedConductor(project: Project): Promise<ConductorView> {
  const { layout } = project;
  const [pass, feeds, pid] = await Promise.all([
    loadView(layout),
    readChannels(project),
    lockOwner(layout.lock('conduct')),
  ]);
  return { pass, channels: feeds, isConducting: pid !== undefined };
}

/** Differs whenever `savedConductor` would, and reads no file's content. */
export async function conductorStamp({ layout }: Project): Promise<string> {
  const files = [layout.lastPass, ...channels.map((channel) => feedFile(layout, channel))];
  const stats = await Promise.all(files.map((file) => ifExists(stat(file))));
  const marks = stats.map((each) => each && [each.ino, each.size, each.mtimeMs]);
  return JSON.stringify([files, marks, await lockOwner(layout.lock('conduct'))]);
}
