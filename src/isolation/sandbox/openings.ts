// Checks the openings in the `sandbox` setting against this machine: whether they exist, and what they expose.
import { readdirSync } from 'node:fs';
import { hostname } from 'node:os';
import path from 'node:path';
import type { Opening } from '../../model/denials.ts';
import { openingLists } from '../../model/escalation.ts';
import { failure, type Result } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import { noOpenings, type Openings, type SandboxSetting } from '../../model/sandbox.ts';
import { containsCredential, exposesCredentials, isDangerousSocket } from './credentials.ts';
import { covers, statOf, traceLinks } from './mounts.ts';
import { parseHost } from './network/rules.ts';
import { expandPath, type Places } from './places.ts';
import { isWithheld } from './variables.ts';

/** Fails if a `read` or `write` path is missing. Sockets are not checked, since `services.up` may create them later. */
export function checkOpenedPaths(openings: readonly Openings[], places: Places): Result {
  for (const list of ['read', 'write'] as const) {
    const missing = openings.flatMap((each) => each[list]).find((each) => !statOf(expandPath(each, places)));
    if (missing === undefined) continue;
    return failure(
      'settings',
      `"sandbox.${list}" in tflo.json names ${missing}, but ${expandPath(missing, places)} does not exist.`,
      'Create it, or correct or remove that entry. An entry names one file or folder, and is not a glob.',
    );
  }
  return undefined;
}

/** SSH, Docker, etcd, VNC, X11, Kubernetes, Vault, Jupyter, and the debuggers of Chrome and Node. */
const dangerousPorts = [22, 2375, 2376, 2379, 5900, 6000, 6443, 8200, 8888, 9222, 9229, 10_250];

/** Turns entries into ports. If `PORT+slot` gives a dangerous port, that stays closed, since the user never accepted it. */
export function resolvePorts(entries: Openings['ports'], { TFLO_SLOT: slot }: Environment): number[] {
  return entries.flatMap((entry) => {
    if (typeof entry === 'number') return entry;
    const port = parseInt(entry) + Number(slot);
    return port <= 65_535 && !dangerousPorts.includes(port) ? port : [];
  });
}

/** Paths in the home folder whose contents a shell, git or the desktop runs automatically. */
const startUpFiles = [
  ...['.profile', '.bashrc', '.bash_profile', '.bash_login', '.bash_logout', '.bash_aliases', '.bashrc.d'],
  ...['.zshrc', '.zshenv', '.zprofile', '.zlogin', '.oh-my-zsh', '.xprofile', '.gitconfig', '.vimrc', '.vim'],
  ...['fish', 'git', 'nvim', 'systemd', 'autostart', 'environment.d'].map((name) => `.config/${name}`),
  ...['.vscode', '.vscode-server', '.local/bin', 'bin', 'Library/LaunchAgents'],
];
const programFolders = ['/etc', '/usr', '/bin', '/sbin', '/lib', '/opt', '/var/spool'];

/** If an opening exposes a credential or leads out of the sandbox, returns a phrase such as "is a credential". */
export function findExposure(
  { setting, target }: Pick<Opening, 'setting' | 'target'>,
  places: Places,
  env: Environment,
): string | undefined {
  const runsPrograms = 'can hand out credentials, or start programs outside the sandbox';
  if (setting === 'env')
    return isWithheld(target, env[target]) ? 'holds or leads to a credential' : undefined;
  if (setting === 'ports') return dangerousPorts.includes(Number(target)) ? runsPrograms : undefined;
  if (setting === 'hosts') {
    const { host, port = 0 } = parseHost(target);
    return isMetadataService(host) || namesThisMachine(host) || dangerousPorts.includes(port)
      ? runsPrograms
      : undefined;
  }
  const absolutePath = expandPath(target, places);
  const file = traceLinks(absolutePath).realPath;
  const isFolder = statOf(file)?.isDirectory() === true;
  const reaches = (others: readonly string[]) =>
    others
      .map((other) => traceLinks(other).realPath)
      .some((other) => covers(other, file) || covers(file, other));
  if (setting === 'sockets' && (isFolder || isDangerousSocket(`${absolutePath} ${file}`)))
    return runsPrograms;
  const gitFolders = places.checkouts.map((each) => (each.endsWith('.git') ? each : path.join(each, '.git')));
  const inside = isFolder ? namesIn(file).map((name) => path.join(file, name)) : [];
  // A folder such as ~/.dbt holds a tool's settings. Any other may hold much data, which is not read.
  const settingsFiles = path.basename(file).startsWith('.') || file.includes('/.config/') ? inside : [];
  const hasCredential =
    exposesCredentials(file, places.credentials) ||
    inside.some((each) => exposesCredentials(each, [])) ||
    [file, ...settingsFiles].some(containsCredential);
  if (hasCredential) return 'is a credential, or contains one';
  if (reaches([...gitFolders, '/proc']) || covers(places.tfloHome, file) || covers(file, places.sandboxData))
    return "shows git's or tflo's own files, which can hold credentials";
  if (setting !== 'write') return undefined;
  if (reaches(places.checkouts)) return 'lets your checkout be changed';
  const searchPath = (env.PATH ?? '').split(path.delimiter).filter((folder) => path.isAbsolute(folder));
  const inHomes = places.homes.flatMap((home) => startUpFiles.map((name) => path.join(home, name)));
  // A program in PREFIX/bin loads its code from PREFIX/lib.
  const libraries = searchPath.map((folder) => path.join(folder, '../lib'));
  return reaches([...searchPath, ...libraries, ...inHomes, ...programFolders])
    ? 'lets programs or start-up files be changed that you run outside the sandbox'
    : undefined;
}

const isMetadataService = (host: string) =>
  /^169\.254\.|^100\.100\.100\.200$|^(metadata|instance-data)(\.|$)/.test(host);

/** One of these names in `sandbox.hosts` would open every port of this machine. */
const namesThisMachine = (host: string) =>
  /^(localhost$|127\.|0\.|0x|\d+$)/.test(host) || host === hostname().toLowerCase();

function namesIn(folder: string): string[] {
  try {
    return readdirSync(folder);
  } catch {
    return [];
  }
}

/** Lists every entry of the setting. */
export function listOpenings(setting: SandboxSetting): Opening[] {
  if (typeof setting === 'boolean') return [];
  const entriesOf = (openings: Openings, isForAgents: boolean) =>
    openingLists.flatMap((list) =>
      openings[list].map((target) => ({ setting: list, target: String(target), isForAgents })),
    );
  return [...entriesOf(setting, false), ...entriesOf(setting.agent ?? noOpenings, true)];
}
