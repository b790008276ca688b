// What package managers get in the sandbox: their registries, the user's settings, and the worktree's own caches.
import path from 'node:path';
import type { Environment, UntrustedSpec } from '../../model/ports/processes.ts';
import type { Access, Mount, Openings } from '../../model/sandbox.ts';
import { readIfExists } from '../../support/files.ts';
import { once } from '../../support/memoize.ts';
import { linkedGitDir } from '../../support/worktree-pointer.ts';
import { covers, statOf, traceLinks } from './mounts.ts';
import { parseHost } from './network/rules.ts';
import { hasSetup, prepareCache, removeUnusedCaches } from './packages/caches.ts';
import { accessTo, installedIn, linkedFolders, toolHomes, useCache } from './packages/locations.ts';
import {
  hostsInFile,
  isNamedHost,
  isPackageFile,
  usualRegistries,
  type TextFile,
} from './packages/registries.ts';
import { linkInto, makeFolder, reusable } from './packages/reuse.ts';
import {
  certificatesIn,
  findSettingsFiles,
  findTokenVariables,
  hostsInVariables,
  movedSettings,
  netrcFor,
  readSettings,
  settingsInVariables,
} from './packages/settings.ts';
import type { Places } from './places.ts';
import { findUserPaths, words } from './user-paths.ts';

/** Reads files of the base branch. A worktree's own files decide nothing, since an agent can write them. */
export type ReadBase = (isWanted: (file: string) => boolean) => Promise<TextFile[]>;

export interface PackageAccess extends Access {
  /** Changes to the process's variables. `undefined` unsets one. */
  variables: Environment;
  /** Credentials that the base's package settings name, and that the process does not get. */
  refusedVariables: string[];
}

export function createPackages(env: Environment, places: Places, readBase?: ReadBase) {
  const readAll = async () => findSources(env, places, (await readBase?.(isPackageFile)) ?? []);
  let sources: ReturnType<typeof readAll> | undefined;
  const tidy = once(() => removeUnusedCaches(places.sandboxData));
  const prepared = new Map<string, Promise<void>>();

  return async (
    spec: UntrustedSpec,
    launchEnv: Environment,
    openings: readonly Openings[],
  ): Promise<PackageAccess> => {
    const isSetup = spec.kind === 'setup';
    // The base may have moved on since the last ticket.
    if (isSetup || !sources) sources = readAll();
    const { files, hosts, remoteHosts, tokens, baseHas, reused } = await sources;
    const owner = await entryOf(spec.worktree, places);
    // A process that has no worktree keeps nothing.
    const cache = owner ? cacheOf(owner, places) : '/tmp/caches';
    if (owner && (isSetup || !prepared.has(cache)))
      prepared.set(cache, fillCache(cache, owner, isSetup, reused).then(tidy));
    await prepared.get(cache)?.catch((error: unknown) => {
      prepared.delete(cache);
      throw error;
    });
    const { variables, mounts } = useCache({
      ...{ cache, home: places.home, env: launchEnv, baseHas },
      access: (part) => (owner ? accessTo(part, spec, hasSetup(cache)) : 'temporary'),
      isOpened: (folder) => places.writable.some((each) => covers(each, traceLinks(folder).realPath)),
    });
    const given = [
      ...(isSetup ? tokens.forSetup : []),
      ...[...openings, spec.access ?? {}].flatMap((each) => each.env ?? []),
    ];
    const standIns = Object.entries(tokens.standIns).flatMap(([name, value]): [string, string][] =>
      launchEnv[name] === undefined
        ? [[name, '']]
        : given.includes(name) || launchEnv[name] !== env[name]
          ? []
          : [[name, value]],
    );
    const settings = files.map((file) => ({
      path: file.path,
      text: isSetup ? file.text : file.withoutTokens,
    }));
    const certificates = await certificatesIn(
      [...settings.map(({ text }) => text), ...settingsInVariables(env)],
      isSetup,
    );
    const read = [...reused.map(({ from }) => from), ...certificates];
    return {
      ...{ hosts, remoteHosts, env: isSetup ? tokens.forSetup : [] },
      variables: { ...Object.fromEntries(standIns), ...variables },
      refusedVariables: isSetup
        ? tokens.refused.filter((name) => launchEnv[name] && !given.includes(name))
        : [],
      mounts: [
        ...standardFoldersOutside(env, places),
        ...read.map((file): Mount => ({ kind: 'read', path: file })),
        ...mounts,
        ...withPnpmStore(settings, env, places, variables.pnpm_config_store_dir).map(
          ({ path: file, text }): Mount => ({ kind: 'file', path: file, content: text }),
        ),
      ],
    };
  };
}

const cacheOf = (entry: string, { sandboxData }: Places) =>
  path.join(sandboxData, 'caches', path.basename(entry));

/**
 * A service runs outside the sandbox, in a worktree of the pool `base`. It may use that worktree's cache, which only
 * the base's own `setup` has written, and no other.
 */
export async function variablesForService(
  cwd: string,
  env: Environment,
  places: Places,
): Promise<Environment> {
  if (!covers(places.tfloHome, traceLinks(cwd).realPath)) return {};
  const entry = await entryOf(cwd, places);
  if (entry === undefined) return variablesForService(path.dirname(cwd), env, places);
  const cache = cacheOf(entry, places);
  return path.basename(entry).startsWith('tflo-base-') && hasSetup(cache) ? installedIn(cache, env) : {};
}

/** Returns the worktree's entry in the repository. In a temporary folder a process could have written `.git` itself. */
async function entryOf(worktree: string, { checkouts }: Places): Promise<string | undefined> {
  const entry = await linkedGitDir(worktree);
  if (!entry || !checkouts.some((each) => covers(each, traceLinks(entry).realPath))) return undefined;
  const linkedBack = path.resolve(entry, (await readIfExists(path.join(entry, 'gitdir')))?.trim() ?? '');
  return traceLinks(linkedBack).realPath === path.join(traceLinks(worktree).realPath, '.git')
    ? entry
    : undefined;
}

async function findSources(env: Environment, places: Places, base: readonly TextFile[]) {
  const homes = toolHomes(places.home, env);
  const moved = Object.entries(movedSettings).flatMap(([variable, [folders, names]]) =>
    findUserPaths(folders, env)
      .slice(0, 1)
      .flatMap((folder) =>
        words(names).map((name) => [path.join(folder, name), path.join(homes[variable] ?? '', name)]),
      ),
  );
  const wanted = [...findSettingsFiles(env).map((file) => [file, file]), ...moved];
  const files = await Promise.all(
    wanted
      .filter(([from = '']) => statOf(from)?.isFile() && !covers(places.tfloHome, from))
      .map(async ([from = '', to = '']) => ({ ...(await readSettings(from)), path: to })),
  );
  // mise's settings may name any service and any variable.
  const forRegistries = files.filter((file) => !file.path.includes('/mise/'));
  const named = [...forRegistries.flatMap(hostsInFile), ...hostsInVariables(env)];
  const netrc = path.join(places.home, '.netrc');
  // A forge's login can also push, so it is not a registry's token.
  const registries = named
    .map((entry) => parseHost(entry).host)
    .filter((host) => !/^git|^bitbucket/.test(host));
  const logins = statOf(netrc) && netrcFor((await readSettings(netrc)).text, registries);
  const baseHas = (name: RegExp) => base.some((file) => name.test(file.path));
  return {
    files: [...files, ...(logins ? [{ path: netrc, text: logins, withoutTokens: '' }] : [])],
    hosts: [...usualRegistries, ...named],
    remoteHosts: [...new Set(base.flatMap(hostsInFile))].filter(isNamedHost),
    tokens: findTokenVariables(env, forRegistries, base),
    baseHas,
    reused: reusable
      .filter(({ onlyWith }) => !onlyWith || baseHas(onlyWith))
      .flatMap((row) =>
        findUserPaths(row.from, env)
          .slice(0, 1)
          .map((from) => ({ ...row, from })),
      ),
  };
}

async function fillCache(cache: string, owner: string, isSetup: boolean, reused: typeof reusable) {
  await prepareCache(cache, owner, isSetup);
  for (const folder of linkedFolders) await makeFolder(cache, folder);
  for (const { from, to, linked } of reused)
    if (await makeFolder(cache, to)) await linkInto(from, path.join(cache, to), linked);
}

/** Programs expect to be able to write to these folders, wherever they are. */
function standardFoldersOutside(env: Environment, { home }: Places): Mount[] {
  return findUserPaths('$XDG_CACHE_HOME $XDG_CONFIG_HOME $XDG_DATA_HOME $XDG_STATE_HOME', env)
    .filter((folder) => !covers(home, traceLinks(folder).realPath))
    .map((folder) => ({ kind: 'temporary', path: folder }));
}

/** Left to itself, pnpm would put its store in the worktree. Before version 11, its variable for that upsets npm. */
function withPnpmStore(files: TextFile[], env: Environment, { home }: Places, store?: string): TextFile[] {
  const usual = path.join(home, process.platform === 'darwin' ? 'Library/Preferences' : '.config');
  const file = path.join(env.XDG_CONFIG_HOME || usual, 'pnpm/rc');
  const text = files.find((each) => each.path === file)?.text ?? '';
  return store ? [...files, { path: file, text: `${text}\nstore-dir=${store}\n` }] : files;
}
