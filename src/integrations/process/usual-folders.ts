import type { Environment } from '../../model/ports/processes.ts';
import { readVariable, withVariables, type Variables } from '../../support/variables.ts';
import type { Host } from './host.ts';

// In these lists `~` is the home folder, `$NAME` a readVariable, and `*` every installed version, newest
// first. An entry whose variable is not set is left out.

const everywhere = [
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

const posixUser = [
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

const windowsUser = [
  '$APPDATA/npm',
  '$LOCALAPPDATA/pnpm',
  '$LOCALAPPDATA/Volta/bin',
  '$LOCALAPPDATA/Yarn/bin',
  '$LOCALAPPDATA/mise/shims',
  '$LOCALAPPDATA/Microsoft/WinGet/Links',
  '~/scoop/shims',
];

const posixMachine = [
  '/opt/homebrew/bin',
  '/usr/local/bin',
  '/home/linuxbrew/.linuxbrew/bin',
  '/opt/local/bin',
  '/snap/bin',
  '/usr/bin',
  '/bin',
];

const windowsMachine = [
  '$NVM_SYMLINK',
  '$ProgramFiles/nodejs',
  '$ProgramFiles/Git/cmd',
  '$ProgramData/chocolatey/bin',
];

/**
 * The folders that exist, among those where installers put programs: the person's own first, then the
 * machine's, which `TFLO_SEARCH_PATH` replaces. An editor that was not started from a shell has none on `PATH`.
 */
export async function usualFolders(env: Environment, host: Host): Promise<string[]> {
  const isWindows = host.platform === 'win32';
  const expandAll = async (patterns: string[]) =>
    (await Promise.all(patterns.map((pattern) => expand(pattern, env, host)))).flat();
  const searchPath = readVariable(env, 'TFLO_SEARCH_PATH', host.platform);
  const folders = [
    ...(await expandAll(everywhere)),
    ...(await npmFolder(env, host)),
    ...(await expandAll(isWindows ? windowsUser : posixUser)),
    ...(searchPath === undefined
      ? await expandAll(isWindows ? windowsMachine : posixMachine)
      : foldersIn(searchPath, host)),
  ];
  const kinds = await Promise.all(folders.map((folder) => host.kindOf(folder)));
  return [...new Set(folders.filter((_, index) => kinds[index] === 'folder'))];
}

async function expand(pattern: string, env: Environment, host: Host): Promise<string[]> {
  const [first = '', ...rest] = pattern.split('/');
  const name = first === '~' ? (host.platform === 'win32' ? 'USERPROFILE' : 'HOME') : first.slice(1);
  const root = first === '' ? '/' : readVariable(env, name, host.platform);
  if (root === undefined || !host.path.isAbsolute(root)) return [];
  const star = rest.indexOf('*');
  if (star < 0) return [host.path.join(root, ...rest)];
  const parent = host.path.join(root, ...rest.slice(0, star));
  return (await host.list(parent))
    .sort((a, b) => b.localeCompare(a, 'en', { numeric: true }))
    .map((version) => host.path.join(parent, version, ...rest.slice(star + 1)));
}

/** Where `npm install -g` puts programs, if the person has moved it. */
async function npmFolder(env: Environment, host: Host): Promise<string[]> {
  const [settingsFile] = await expand('~/.npmrc', env, host);
  const settings = settingsFile === undefined ? '' : await host.readStart(settingsFile);
  const saved = /^[ \t]*prefix[ \t]*=(.*)$/m.exec(settings)?.[1]?.trim();
  const prefix = (env.NPM_CONFIG_PREFIX ?? env.npm_config_prefix ?? saved)
    ?.replace(/^(["'])(.*)\1$/, '$2')
    .replace(/^\$\{(\w+)\}/, '$$$1');
  if (!prefix) return [];
  const folder = host.platform === 'win32' ? prefix.replaceAll('\\', '/') : `${prefix}/bin`;
  if (/^[~$]/.test(folder)) return expand(folder, env, host);
  return host.path.isAbsolute(folder) ? [host.path.normalize(folder)] : [];
}

/** The folders in a list such as `PATH`. A relative one is left out: it would let a worktree supply the program. */
export function foldersIn(list: string | undefined, { path }: Host): string[] {
  return (list ?? '')
    .split(path.delimiter)
    .map((folder) => folder.replace(/^"(.*)"$/, '$1'))
    .filter((folder) => path.isAbsolute(folder));
}

/** New folders go last, so that they never change which program the user's own `PATH` picks. */
export function withFoldersOnPath(env: Variables, folders: readonly string[], host: Host): Variables {
  const list = readVariable(env, 'PATH', host.platform);
  const present = new Set(foldersIn(list, host));
  const added = [...new Set(folders)].filter((folder) => !present.has(folder));
  return withVariables(
    env,
    { PATH: [list, ...added].filter(Boolean).join(host.path.delimiter) },
    host.platform,
  );
}
