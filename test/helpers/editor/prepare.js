import * as codeServer from './code-server.js';
import * as desktop from './desktop.js';
import { ensureEditor } from './ensure.js';
import { trackProcesses } from './processes.js';
import { makeProfile } from './profile.js';

const drivers = { desktop, 'code-server': codeServer };

/**
 * Chooses the driver for the installed kind of editor, and collects what it needs for one launch. It starts
 * nothing.
 */
export async function prepareLaunch({ folder, env, settings, trusted = true }) {
  const profile = makeProfile({ env, settings });
  const editor = await ensureEditor();
  return { driver: drivers[editor.kind], editor, processes: trackProcesses(), profile, folder, trusted };
}
