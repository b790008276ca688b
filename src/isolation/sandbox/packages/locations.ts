// Tells each package manager where its cache is in the sandbox, and decides who may write there.
import path from 'node:path';
import type { Environment, UntrustedSpec } from '../../../model/ports/processes.ts';
import type { Mount } from '../../../model/sandbox.ts';
import { traceLinks } from '../mounts.ts';
import { findUserPaths, words } from '../user-paths.ts';
import { holdsCredential } from '../variables.ts';
import { parts, type Part } from './caches.ts';

const table = (text: string) => words(text).map((row) => row.split('=') as [name: string, folder: string]);

/** Each variable, with the folder in the cache to which it points. */
const cacheVariables = table(`
  npm_config_cache=downloads/npm pnpm_config_store_dir=downloads/pnpm BUN_INSTALL_CACHE_DIR=downloads/bun
  PIP_CACHE_DIR=downloads/pip UV_CACHE_DIR=downloads/uv POETRY_CACHE_DIR=downloads/poetry PDM_CACHE_DIR=downloads/pdm
  PIPENV_CACHE_DIR=downloads/pipenv COMPOSER_CACHE_DIR=downloads/composer BUNDLE_USER_CACHE=downloads/bundler

  COREPACK_HOME=installed/corepack PNPM_HOME=installed/pnpm YARN_GLOBAL_FOLDER=installed/yarn GEM_HOME=installed/gems
  POETRY_VIRTUALENVS_PATH=installed/virtualenvs WORKON_HOME=installed/virtualenvs UV_PYTHON_INSTALL_DIR=installed/python

  PYTHONUSERBASE=tools CARGO_INSTALL_ROOT=tools MIX_HOME=tools/mix PIPX_HOME=tools/pipx PIPX_BIN_DIR=tools/bin
  UV_TOOL_BIN_DIR=tools/bin

  GOPATH=built/go GOMODCACHE=built/go/pkg/mod GOCACHE=built/go-build GOBIN=built/go/bin DENO_DIR=built/deno
  MAVEN_USER_HOME=built/maven-wrapper NUGET_PACKAGES=built/nuget PUB_CACHE=built/pub HATCH_DATA_DIR=built/hatch
  UV_TOOL_DIR=built/uv-tools PRE_COMMIT_HOME=built/pre-commit PLAYWRIGHT_BROWSERS_PATH=built/playwright
  PUPPETEER_CACHE_DIR=built/puppeteer CYPRESS_CACHE_FOLDER=built/cypress`);

/** These tools load settings from the folder that holds their caches. It is temporary, with links to the caches. */
const cacheLinks = table(`
  CARGO_HOME/registry=built/cargo/registry CARGO_HOME/git=built/cargo/git GRADLE_USER_HOME/caches=built/gradle/caches
  GRADLE_USER_HOME/wrapper=built/gradle/wrapper GRADLE_USER_HOME/jdks=built/gradle/jdks
  DOTNET_CLI_HOME/.dotnet/toolResolverCache=built/dotnet-tools HEX_HOME/packages=built/hex
  XDG_CACHE_HOME/yarn=downloads/yarn XDG_CACHE_HOME/node-gyp=downloads/node-gyp`);

export const linkedFolders = cacheLinks.map(([, folder]) => folder);

/** Caches that their tools can use read-only by themselves. */
const fallbacks: [variable: string, from: string, shown: string, onlyWith: RegExp][] = [
  ['GRADLE_RO_DEP_CACHE', '$GRADLE_USER_HOME/caches ~/.gradle/caches', 'modules-2', /\.gradle(\.kts)?$/],
  ['NUGET_FALLBACK_PACKAGES', '$NUGET_PACKAGES ~/.nuget/packages', '', /proj$/],
];

/** These name folders that the sandbox does not let a process write. */
const unsetVariables = words(
  'CARGO_TARGET_DIR CARGO_BUILD_TARGET_DIR YARN_CACHE_FOLDER NPM_CONFIG_CACHE GOTMPDIR',
);

/** The folders for the tools of `cacheLinks`. */
export function toolHomes(home: string, env: Environment): Record<string, string> {
  const homes = words('CARGO_HOME GRADLE_USER_HOME DOTNET_CLI_HOME HEX_HOME').map(
    (name): [string, string] => [name, path.join(home, '.sandbox', name.replace(/_.*/, '').toLowerCase())],
  );
  return { ...Object.fromEntries(homes), XDG_CACHE_HOME: env.XDG_CACHE_HOME || path.join(home, '.cache') };
}

/**
 * What a check could write would reach later proofs in its worktree. So it writes only where tools download or compile
 * as they test, unless there is no `setup`, and it has to install for itself.
 */
export function accessTo(part: Part, spec: UntrustedSpec, hasSetup: boolean): 'write' | 'read' | 'temporary' {
  const installs = spec.kind === 'agent' ? !spec.isReadOnly : !hasSetup;
  if (spec.kind === 'setup' || part === 'built' || (installs && part !== 'tools')) return 'write';
  return part === 'downloads' ? 'temporary' : 'read';
}

export interface CacheUse {
  cache: string;
  home: string;
  env: Environment;
  access: (part: Part) => 'write' | 'read' | 'temporary';
  baseHas: (name: RegExp) => boolean;
  /** Whether the `sandbox` setting lets processes write to this folder. */
  isOpened: (folder: string) => boolean;
}

export function useCache({ cache, home, env, access, baseHas, isOpened }: CacheUse) {
  const inCache = (folder: string) => path.join(cache, folder);
  const { XDG_CACHE_HOME = '', ...homes } = toolHomes(home, env);
  const append = (name: string, separator: string, ...more: (string | undefined)[]) => ({
    [name]: [holdsCredential(name, env[name] ?? '') ? '' : env[name], ...more]
      .filter(Boolean)
      .join(separator),
  });
  const reused = fallbacks.flatMap(([variable, from, shown, onlyWith]) =>
    (baseHas(onlyWith) ? findUserPaths(from, env).slice(0, 1) : []).map((folder) => ({
      variable,
      folder,
      shown,
    })),
  );
  const own: Environment = {
    ...Object.fromEntries(unsetVariables.map((name) => [name, undefined])),
    ...Object.fromEntries(cacheVariables.map(([name, folder]) => [name, inCache(folder)])),
    ...Object.fromEntries(reused.map(({ variable, folder }) => [variable, folder])),
    ...homes,
  };
  // A user who opens a cache of their own wants it used. Playwright's 0 puts the browsers in node_modules.
  const isKept = (value = '') => value === '0' || (path.isAbsolute(value) && isOpened(value));
  const variables: Environment = {
    ...Object.fromEntries(Object.entries(own).filter(([name]) => !isKept(env[name]))),
    ...append('MAVEN_OPTS', ' ', `-Dmaven.repo.local=${inCache('built/maven')}`),
    ...searchPaths(cache, env),
  };
  const links = cacheLinks.flatMap(([link, folder]): Mount[] => {
    const [name = '', ...rest] = link.split('/');
    const top = traceLinks(name === 'XDG_CACHE_HOME' ? XDG_CACHE_HOME : (homes[name] ?? '')).realPath;
    const isLasting = access(folder.split('/')[0] as Part) === 'write';
    return isLasting ? [{ kind: 'link', path: path.join(top, ...rest), target: inCache(folder) }] : [];
  });
  const mounts: Mount[] = [
    ...parts.map((part) => ({ kind: access(part), path: inCache(part) })),
    ...reused.map(({ folder, shown }): Mount => ({ kind: 'read', path: path.join(folder, shown) })),
    ...links,
  ];
  return { variables, mounts };
}

function searchPaths(cache: string, env: Environment): Environment {
  const inCache = (folder: string) => path.join(cache, folder);
  return {
    // An empty last entry keeps Ruby's own folders.
    GEM_PATH: `${[env.GEM_HOME, env.GEM_PATH].filter(Boolean).join(':')}:`.replace(/^:$/, '') || undefined,
    PATH: [env.PATH, ...words('tools/bin installed/gems/bin installed/pnpm built/go/bin').map(inCache)].join(
      ':',
    ),
  };
}

/** The variables by which a process outside the sandbox finds what `setup` has installed. */
export function installedIn(cache: string, env: Environment): Environment {
  const installed = cacheVariables.filter(([, folder]) => /^(installed|tools)\b/.test(folder));
  return {
    ...Object.fromEntries(installed.map(([name, folder]) => [name, path.join(cache, folder)])),
    ...searchPaths(cache, env),
  };
}
