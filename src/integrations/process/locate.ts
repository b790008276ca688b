// Finds programs. An editor that was not started from a shell has a minimal `PATH`, so tflo also searches the
// folders where installers put programs.
import type { Environment } from '../../model/ports/processes.ts';
import { readVariable, withVariables, type Variables } from '../../support/variables.ts';
import type { Machine } from './machine.ts';

/** Searches for a bare name on `PATH` and then in the usual folders. A path is resolved from `cwd` instead. */
export async function locate(
  program: string,
  cwd: string | undefined,
  env: Environment,
  machine: Machine,
): Promise<string | undefined> {
  const { path, platform } = machine;
  const names =
    platform === 'win32' ? windowsNames(program, readVariable(env, 'PATHEXT', platform)) : [program];
  const findIn = async (folders: string[]) => {
    const files = folders.flatMap((folder) => names.map((name) => path.resolve(folder, name)));
    for (const file of files) if ((await machine.kindOf(file)) === 'program') return file;
    return undefined;
  };
  if (path.basename(program) !== program) return findIn([cwd ?? '.']);
  const onPath = await findIn(foldersIn(readVariable(env, 'PATH', platform), machine));
  return onPath ?? findIn(await installerFolders(env, machine));
}

/** The bare name is never tried: beside `claude.cmd`, npm puts a `claude` that only a POSIX shell can run. */
function windowsNames(program: string, pathExt: string | undefined): string[] {
  const list = pathExt?.trim() ? pathExt : '.COM;.EXE;.BAT;.CMD';
  const extensions = list.toLowerCase().split(';').filter(Boolean);
  const hasExtension = extensions.some((extension) => program.toLowerCase().endsWith(extension));
  return hasExtension ? [program] : extensions.map((extension) => program + extension);
}

// In these lists `~` is the home folder, `$NAME` a variable, and `*` every installed version, newest first. An
// entry whose variable is not set is skipped.

const allPlatformFolders = [
  '~/.local/bin',
  '~/.claude/local',
  '$NVM_BIN',
  '$VOLTA_HOME/bin',
  '~/.volta/bin',
  '$BUN_INSTALL/bin',
  '~/.bun/bin',
  '$PNPM_HOME',
  '~/.opencode/bin',
];

const posixUserFolders = [
  '~/.npm-global/bin',
  '~/.npm-packages/bin',
  '~/.local/share/pnpm',
  '~/Library/pnpm',
  '~/.yarn/bin',
  '$NVM_DIR/versions/node/*/bin',
  '~/.nvm/versions/node/*/bin',
  '~/.local/share/fnm/aliases/default/bin',
  '~/Library/Application Support/fnm/aliases/default/bin',
  '$ASDF_DATA_DIR/shims',
  '~/.asdf/shims',
  '$MISE_DATA_DIR/shims',
  '~/.local/share/mise/shims',
  '~/.nix-profile/bin',
  '~/bin',
];

const windowsUserFolders = [
  '$APPDATA/npm',
  '$LOCALAPPDATA/pnpm',
  '$LOCALAPPDATA/Volta/bin',
  '$LOCALAPPDATA/Yarn/bin',
  '$LOCALAPPDATA/mise/shims',
  '$LOCALAPPDATA/Microsoft/WinGet/Links',
  '~/scoop/shims',
];

const posixSystemFolders = [
  '/opt/homebrew/bin',
  '/usr/local/bin',
  '/home/linuxbrew/.linuxbrew/bin',
  '/opt/local/bin',
  '/snap/bin',
  '/usr/bin',
  '/bin',
];

const windowsSystemFolders = [
  '$NVM_SYMLINK',
  '$ProgramFiles/nodejs',
  '$ProgramFiles/Git/cmd',
  '$ProgramData/chocolatey/bin',
];

/** Lists the installers' folders that exist: first the user's, then the machine's, which `TFLO_SEARCH_PATH` replaces. */
export async function installerFolders(env: Environment, machine: Machine): Promise<string[]> {
  const isWindows = machine.platform === 'win32';
  const expandAll = async (patterns: string[]) =>
    (await Promise.all(patterns.map((pattern) => expandFolder(pattern, env, machine)))).flat();
  const searchPath = readVariable(env, 'TFLO_SEARCH_PATH', machine.platform);
  const folders = [
    ...(await expandAll(allPlatformFolders)),
    ...(await npmFolder(env, machine)),
    ...(await expandAll(isWindows ? windowsUserFolders : posixUserFolders)),
    ...(searchPath === undefined
      ? await expandAll(isWindows ? windowsSystemFolders : posixSystemFolders)
      : foldersIn(searchPath, machine)),
  ];
  const kinds = await Promise.all(folders.map((folder) => machine.kindOf(folder)));
  return [...new Set(folders.filter((_, index) => kinds[index] === 'folder'))];
}

async function expandFolder(pattern: string, env: Environment, machine: Machine): Promise<string[]> {
  const [first = '', ...rest] = pattern.split('/');
  const name = first === '~' ? (machine.platform === 'win32' ? 'USERPROFILE' : 'HOME') : first.slice(1);
  const root = first === '' ? '/' : readVariable(env, name, machine.platform);
  if (root === undefined || !machine.path.isAbsolute(root)) return [];
  const star = rest.indexOf('*');
  if (star < 0) return [machine.path.join(root, ...rest)];
  const parent = machine.path.join(root, ...rest.slice(0, star));
  return (await machine.list(parent))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((version) => machine.path.join(parent, version, ...rest.slice(star + 1)));
}

/** Finds where `npm install -g` puts programs, if the user has changed npm's prefix. */
async function npmFolder(env: Environment, machine: Machine): Promise<string[]> {
  const [settingsFile] = await expandFolder('~/.npmrc', env, machine);
  const settings = settingsFile === undefined ? '' : await machine.readStart(settingsFile);
  const npmrcPrefix = /^[ \t]*prefix[ \t]*=(.*)$/m.exec(settings)?.[1]?.trim();
  const prefix = (env.NPM_CONFIG_PREFIX ?? env.npm_config_prefix ?? npmrcPrefix)
    ?.replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^\$\{(\w+)\}/, '$$$1');
  if (!prefix) return [];
  const folder = machine.platform === 'win32' ? prefix.replaceAll('\\', '/') : `${prefix}/bin`;
  if (/^[~$]/.test(folder)) return expandFolder(folder, env, machine);
  return machine.path.isAbsolute(folder) ? [machine.path.normalize(folder)] : [];
}

/** Splits a list such as `PATH`. Relative folders are dropped, because they would let a worktree supply the program. */
function foldersIn(list: string | undefined, { path }: Machine): string[] {
  return (list ?? '')
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => path.isAbsolute(folder));
}

/** New folders go last, so that they never change which program the user's own `PATH` picks. */
export function withFoldersOnPath(env: Variables, folders: readonly string[], machine: Machine): Variables {
  const list = readVariable(env, 'PATH', machine.platform);
  const present = new Set(foldersIn(list, machine));
  const added = [...new Set(folders)].filter((folder) => !present.has(folder));
  const PATH = [list, ...added].filter(Boolean).join(machine.path.delimiter);
  return withVariables(env, { PATH }, machine.platform);
}
