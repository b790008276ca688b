// Finds the folders that a sandboxed process must be able to read in order to run the user's programs.
import { readdirSync, type Dirent } from 'node:fs';
import path from 'node:path';
import type { Environment } from '../../model/ports/processes.ts';
import { covers, statOf, traceLinks } from './mounts.ts';
import type { Places } from './places.ts';

export const systemFolders = [
  ...['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64', '/libx32', '/etc', '/opt', '/sys', '/snap'],
  ...[
    '/nix/store',
    '/gnu/store',
    '/run/current-system',
    '/home/linuxbrew/.linuxbrew',
    '/var/cache/fontconfig',
  ],
  ...['ca-certificates', 'dpkg', 'gems', 'ghc', 'locales', 'php', 'texmf'].map((name) => `/var/lib/${name}`),
];

/** Variables that name a toolchain, or the certificates that it trusts. */
const toolchainVariables =
  /^(JAVA_HOME|GOROOT|RUSTUP_HOME|DOTNET_ROOT|ANDROID_HOME|VIRTUAL_ENV|CONDA_PREFIX|PYENV_ROOT|NVM_DIR|LD_LIBRARY_PATH|NODE_PATH|NODE_EXTRA_CA_CERTS|\w*SSL_CERT_(FILE|DIR)|\w+_CA_BUNDLE|GIT_SSL_CAINFO|PIP_CERT)$/;

/** Version managers keep the toolchains apart from the launchers that are on `PATH`. */
const toolchainsInHome = [
  '.rustup',
  '.local/lib',
  '.local/share/mise',
  '.local/share/uv/python',
  '.tool-versions',
];

export function findToolchains(env: Environment, places: Places): string[] {
  const pathFolders = absolutePathsIn(env.PATH);
  const named = Object.keys(env).filter((name) => toolchainVariables.test(name));
  return [
    ...pathFolders.flatMap((folder) => [
      ...installationAround(folder, places),
      ...linksIn(folder).flatMap((program) => installationOf(program, places)),
    ]),
    ...named.flatMap((name) => absolutePathsIn(env[name])).filter((each) => mayShow(each, places)),
    ...toolchainsInHome.map((name) => path.join(places.home, name)),
  ];
}

/** Returns a program or script, with the folder that holds the rest of its files. */
export function installationOf(program: string, places: Places): string[] {
  const { realPath } = traceLinks(program);
  return statOf(realPath)?.isFile() ? [program, ...installationAround(path.dirname(realPath), places)] : [];
}

/** A program's libraries are usually beside its `bin` folder, or elsewhere in the same `node_modules`. */
function installationAround(folder: string, places: Places): string[] {
  if (isSystem(folder)) return isSystem(traceLinks(folder).realPath) ? [] : [folder];
  const packages = /^.*?\/node_modules(?=\/|$)/.exec(folder)?.[0];
  const prefix = /^(s?bin|shims)$/.test(path.basename(folder)) ? path.dirname(folder) : undefined;
  return [packages ?? prefix ?? folder, folder].filter((each) => mayShow(each, places));
}

function isSystem(folder: string): boolean {
  return systemFolders.some((system) => covers(system, folder));
}

/** Refuses a folder that holds much else, and anything in the checkout except installed packages. */
export function mayShow(folder: string, { homes, checkouts, tfloHome, temporary }: Places): boolean {
  const { realPath } = traceLinks(folder);
  const general = homes.flatMap((home) =>
    ['.local/share', '.config', '.cache', 'Library'].map((name) => path.join(home, name)),
  );
  if ([...general, ...checkouts, ...temporary, tfloHome].some((each) => covers(realPath, each))) return false;
  if (covers(tfloHome, realPath)) return false;
  const isVirtualEnvironment = statOf(path.join(realPath, 'pyvenv.cfg')) !== undefined;
  const isInstalled = isVirtualEnvironment || /\/node_modules(\/|$)/.test(realPath);
  return isInstalled || !checkouts.some((checkout) => covers(checkout, realPath));
}

function linksIn(folder: string): string[] {
  if (isSystem(folder) && !folder.includes('/local/')) return [];
  let entries: Dirent[];
  try {
    entries = readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
  return entries.filter((entry) => entry.isSymbolicLink()).map(({ name }) => path.join(folder, name));
}

function absolutePathsIn(list: string | undefined): string[] {
  return (list?.split(path.delimiter) ?? []).flatMap((each) =>
    path.isAbsolute(each) ? path.resolve(each) : [],
  );
}
