// Where the editor tests keep their downloads, and how they find programs on this machine.
import { accessSync, constants, statSync } from 'node:fs';
import path from 'node:path';

export const projectRoot = path.resolve(import.meta.dirname, '../../..');
export const cacheFolder = path.join(projectRoot, '.vscode-test');

function isProgram(file) {
  try {
    accessSync(file, constants.X_OK);
    return statSync(file).isFile();
  } catch {
    return false;
  }
}

/** Returns the first of these names or paths that is a program on this machine. */
export function findProgram(...names) {
  const folders = (process.env.PATH ?? '').split(path.delimiter).filter(Boolean);
  return names
    .flatMap((name) =>
      name === path.basename(name) ? folders.map((folder) => path.join(folder, name)) : path.resolve(name),
    )
    .find(isProgram);
}
