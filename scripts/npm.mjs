// Runs npm for the other scripts. This file is used before anything is installed, so it imports only Node's
// own modules.
import { spawnSync } from 'node:child_process';
import { existsSync, readFileSync } from 'node:fs';
import path from 'node:path';

export const root = path.resolve(import.meta.dirname, '..');

const npmTimeoutMs = 20 * 60_000;

/**
 * Runs npm, and throws if it fails. `words` must be a constant: it goes through a shell, because npm is a
 * batch file on Windows.
 */
export function npm(words, cwd = root) {
  const command = `npm ${words}`;
  const { status, error } = spawnSync(command, { cwd, shell: true, stdio: 'inherit', timeout: npmTimeoutMs });
  if (status !== 0) throw new Error(`\`${command}\` failed in ${cwd}: ${error?.message ?? 'see above'}.`);
}

function readPackages(lockFile) {
  try {
    return JSON.parse(readFileSync(lockFile, 'utf8')).packages;
  } catch {
    return undefined;
  }
}

/** At the end of an install, npm lists what it installed in the lockfile's format. This compares the two. */
function matchesLockfile(folder) {
  const wanted = readPackages(path.join(folder, 'package-lock.json'));
  const installed = readPackages(path.join(folder, 'node_modules/.package-lock.json'));
  if (!wanted || !installed) return false;
  const isRight = ([place, { version, integrity }]) =>
    wanted[place]?.version === version &&
    wanted[place]?.integrity === integrity &&
    existsSync(path.join(folder, place, 'package.json'));
  // The empty key is the project itself. An optional package may be for another platform.
  const isCovered = ([place, { optional }]) => place === '' || optional || place in installed;
  return Object.entries(installed).every(isRight) && Object.entries(wanted).every(isCovered);
}

/** Install scripts are skipped. No package needs one, and the caller builds the project itself. */
export function installIfNeeded(folder) {
  if (matchesLockfile(folder)) return;
  console.log(`Installing the packages of ${path.relative(root, path.join(folder, 'package-lock.json'))}`);
  npm('ci --ignore-scripts --include=dev --include=optional --no-audit --no-fund', folder);
}
