// Finds what a process must be able to read in order to run the scripts that its command line or its settings name.
import { readdirSync } from 'node:fs';
import path from 'node:path';
import { exposesCredentials } from './credentials.ts';
import { statOf, traceLinks } from './mounts.ts';
import type { Places } from './places.ts';
import { installationOf, isPlanted, mayShow } from './toolchains.ts';

/** Settings can come with a clone, so a file that looks like a credential is left out, and so is any folder. */
export function programFiles(file: string, places: Places): string[] {
  const { realPath } = traceLinks(file);
  const found = statOf(realPath);
  if (!found?.isFile() || /^\/(proc|dev)\//.test(realPath) || isPlanted(file, places)) return [];
  if (exposesCredentials(realPath, places.credentials)) return [];
  const isProgram = (found.mode & 0o100) !== 0 || /\.([cm]?[jt]s|py|rb|sh|jar)$/.test(realPath);
  return isProgram ? [...installationOf(file, places), ...packageAround(realPath, places)] : [file];
}

/** A Node script imports from its package. If that is the checkout, only its manifest and dependencies are shown. */
function packageAround(script: string, places: Places): string[] {
  if (!/\.[cm]?[jt]s$/.test(script)) return [];
  for (let folder = path.dirname(script); folder !== '/'; folder = path.dirname(folder)) {
    const manifest = path.join(folder, 'package.json');
    if (!statOf(manifest)) continue;
    // The package may be a project of the user's, with its history and a `.env` file.
    const names = mayShow(folder, places)
      ? readdirSync(folder).filter((name) => !name.startsWith('.'))
      : ['node_modules'];
    const isShown = (file: string) => mayShow(file, places) && !exposesCredentials(file, places.credentials);
    return [manifest, ...names.map((name) => path.join(folder, name)).filter(isShown)];
  }
  return [];
}
