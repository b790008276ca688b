// The folders of the user and of the project, from which a sandbox's mounts are worked out. All are real paths.
import { homedir, userInfo } from 'node:os';
import path from 'node:path';
import type { Environment } from '../../model/ports/processes.ts';
import { tfloHome } from '../../support/paths.ts';
import { digest } from '../../support/text.ts';
import { credentialPaths } from './credentials.ts';
import { traceLinks } from './mounts.ts';

export interface ProjectFolders {
  /** The folder with tflo.json. Relative paths in the setting start here. */
  folder: string;
  /** The top of the user's checkout. */
  root: string;
  /** The git folder that all of the repository's worktrees share. */
  commonDir: string | undefined;
}

export interface Places {
  home: string;
  /** `home`, and the account's own home folder if `HOME` points elsewhere. */
  homes: string[];
  /** The user's checkout, and the repository's main checkout and git folder. */
  checkouts: string[];
  projectFolder: string;
  tfloHome: string;
  /** Holds what the sandbox keeps for this repository, such as package caches. It may not exist yet. */
  sandboxData: string;
  /** The machine's folders for temporary files. */
  temporary: string[];
  credentials: string[];
  /** What the `sandbox` setting lets processes write. The sandbox updates this when it reads the setting. */
  writable: string[];
}

export function findPlaces(env: Environment, { folder, root, commonDir }: ProjectFolders): Places {
  const real = (file: string) => traceLinks(file).realPath;
  const allReal = (files: (string | undefined)[]) => [
    ...new Set(files.flatMap((file) => (file && path.isAbsolute(file) ? real(file) : []))),
  ];
  const home = real(env.HOME || homedir());
  const homes = allReal([home, accountHome()]).filter((each) => each !== '/');
  const mainCheckout = commonDir?.endsWith('/.git') ? path.dirname(commonDir) : undefined;
  const dataHome = real(tfloHome(env));
  return {
    home,
    homes,
    checkouts: allReal([root, mainCheckout, commonDir]),
    projectFolder: real(folder),
    tfloHome: dataHome,
    sandboxData: path.join(dataHome, 'sandbox', digest(real(commonDir ?? root)).slice(0, 16)),
    temporary: allReal(['/tmp', '/var/tmp', env.TMPDIR]),
    credentials: allReal(credentialPaths(env, homes)),
    writable: [],
  };
}

/** A container may run under a user id that has no account. */
function accountHome(): string | undefined {
  try {
    return userInfo().homedir;
  } catch {
    return undefined;
  }
}

/** Turns a path from the `sandbox` setting into an absolute one. */
export function expandPath(written: string, { home, projectFolder }: Places): string {
  return path.resolve(
    projectFolder,
    written.replace(/^(~|\$HOME|\$\{HOME\})(?=\/|$)/, () => home),
  );
}

/** The opposite of `expandPath`, so that a setting also works for someone with another home folder. */
export function shortenPath(file: string, { home }: Places): string {
  return file.startsWith(`${home}/`) ? `~${file.slice(home.length)}` : file;
}
