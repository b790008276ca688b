import * as codeServer from './code-server.js';
import * as desktop from './desktop.js';
import { ensureEditor } from './ensure.js';
import { createFamily } from './family.js';
import { makeProfile } from './profile.js';

const drivers = { desktop, 'code-server': codeServer };

/** What a driver needs for one launch, and the driver. Nothing runs yet. */
export async function prepareLaunch({ folder, env, settings, trusted = true }) {
  const profile = makeProfile({ env, settings });
  const editor = await ensureEditor();
  return { driver: drivers[editor.kind], editor, family: createFamily(), profile, folder, trusted };
}
