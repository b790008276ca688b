// The user's settings for package managers, in files and in variables. `setup` gets them with their tokens, and every
// other process without.
import { readFile } from 'node:fs/promises';
import path from 'node:path';
import type { Environment } from '../../../model/ports/processes.ts';
import { secretsInFile } from '../../../support/credentials/files.ts';
import { looksRandom, secretsInValue } from '../../../support/credentials/values.ts';
import { registerOtherSecret } from '../../../support/secrets.ts';
import { findUserPaths } from '../user-paths.ts';
import { holdsCredential } from '../variables.ts';
import { hostsInFile, type TextFile } from './registries.ts';

export interface SettingsFile extends TextFile {
  withoutTokens: string;
}

const settingsFiles = `
  $npm_config_userconfig $NPM_CONFIG_USERCONFIG ~/.npmrc $npm_config_globalconfig $NPM_CONFIG_GLOBALCONFIG
  $PATH/../etc/npmrc /etc/npmrc ~/.config/pnpm/rc ~/.config/pnpm/config.yaml ~/.config/pnpm/auth.ini ~/.yarnrc
  ~/.yarnrc.yml ~/.bunfig.toml ~/.config/.bunfig.toml $PIP_CONFIG_FILE ~/.config/pip/pip.conf ~/.pip/pip.conf
  /etc/pip.conf $VIRTUAL_ENV/pip.conf $UV_CONFIG_FILE ~/.config/uv/uv.toml ~/.config/pypoetry/config.toml
  ~/.config/pypoetry/auth.toml ~/.config/pdm/config.toml $GOENV ~/.config/go/env ~/.m2/settings.xml ~/.gemrc
  ~/.bundle/config $COMPOSER_HOME/auth.json $COMPOSER_HOME/config.json ~/.config/composer/auth.json
  ~/.config/composer/config.json ~/.composer/auth.json ~/.composer/config.json ~/.config/mise/config.toml`;

/** In the sandbox these tools have another home folder, to which their settings move. */
export const movedSettings = {
  CARGO_HOME: ['$CARGO_HOME ~/.cargo', 'config config.toml credentials credentials.toml'],
  GRADLE_USER_HOME: ['$GRADLE_USER_HOME ~/.gradle', 'gradle.properties'],
  DOTNET_CLI_HOME: ['$DOTNET_CLI_HOME ~', '.nuget/NuGet/NuGet.Config'],
} as const;

/** The variables that package managers read by themselves. Tokens that only serve to publish are left out. */
const packageVariable =
  /^(?!.*(PUBLISH|PYPI_TOKEN|SIGN|_PROXY|NOPROXY))((p?npm_config|YARN|BUN_CONFIG|COREPACK|PIP|PIPENV|UV|POETRY|PDM|BUNDLE|CARGO_REGISTRIES|NuGetPackageSourceCredentials)_.+|(NPM|NODE|BUN)_(AUTH_)?TOKEN|DENO_AUTH_TOKENS|GOPROXY|GOSUMDB|COMPOSER_AUTH|HEX_(API_KEY|MIRROR)|PUB_HOSTED_URL|RUSTUP_DIST_SERVER|\w+_(DOWNLOAD_HOST|BINARY_HOST|MIRROR))$/i;

/** A file of the base gets only a variable whose name says that it is for a package registry. */
const registryName =
  /^(?!.*(DOCKER|CONTAINER|PUBLISH|SIGN))(.*_)?(P?NPM\w*|YARN|REGISTRY|PACKAGES?|PKG|PYPI|MAVEN|NUGET|ARTIFACTORY|JFROG|NEXUS|CODEARTIFACT|(GEM)?FURY|CLOUDSMITH|VERDACCIO|FONTAWESOME)(_|$)/i;

const reference = /(?<=\$\{(?:env\.)?)\w+(?=[?:}-])|(?<=["'=]\$)[A-Z]\w+|(?<=%)[A-Z_]{4,}(?=%)/g;
const filesWithVariables =
  /(npmrc|\.yarnrc(\.yml)?|bunfig\.toml|pnpm-workspace\.yaml|Pipfile|\.txt|\.in|nuget\.config)$/i;

const loginInUrl = /(?<=:\/\/)[^\s/"']*@/g;
/** Some registries, such as Gemfury and Cloudsmith, take their token as the first part of the path. */
const firstPathPart = /(?<=:\/\/[^\s/"']+\/)[\w-]{12,}(?=\/)/g;
const tokenInPath = /(?<=(?:npm-proxy\.fury|dl\.cloudsmith)\.io\/)[\w-]{12,}(?=\/)/g;
const secretKey = String.raw`(?:token|auth|authIdent|password|passphrase|secret|key|BUNDLE_(?!MIRROR|BUILD|LOCAL)[\w:/]+__[\w/]+)`;
const tokenPatterns = [
  new RegExp(String.raw`(?<=${secretKey}["']?[ \t]*[=: ][ \t]*["'])[^"'\n]+(?=["'])`, 'gi'),
  new RegExp(String.raw`(?<=${secretKey}["']?[ \t]*[=:][ \t]*)[^\s"'{[>|].*|(?<=:_\w+" )\w\S*`, 'gi'),
  /(?<=<([\w.]*(?:password|passphrase|token|secret))>)[^<]+/gi,
  /(?<=<httpHeaders>)[^]*?(?=<\/httpHeaders>)|(?<=<apikeys>)[^]*?(?=<\/apikeys>)/gi,
  /(?<=Password"\s+value=")[^"]+/gi,
];
/** In XML, `key="…"` names a setting. */
const patternsFor = (file: string) =>
  /\.(xml|config)$/i.test(file) ? tokenPatterns.slice(2) : tokenPatterns;

/** The sandbox has its own way out and its own caches. Keys for signing are of no use to `setup`. */
const droppedSettings =
  /^[ \t"]*([\w.]+\.)?((https?[-_]?)?proxy(Host|Port|User|Password)?|store-?dir|cache-(folder|dir)|target-dir|[\w.]*(signing|keystore|store_password|key_password)[\w.]*)"?[ \t]*[=: ].*|<proxies>[^]*?<\/proxies>|<(gpg\.passphrase|localRepository)>.*<\/\w[\w.]*>/gim;

export function findSettingsFiles(env: Environment): string[] {
  return [...new Set(findUserPaths(settingsFiles, env).map((file) => path.resolve(file)))];
}

/** Also registers the file's tokens, so that no log shows them. An unreadable file counts as empty. */
export async function readSettings(file: string): Promise<SettingsFile> {
  const text = (await readFile(file, 'utf8').catch(() => '')).replace(droppedSettings, '');
  const patterns = [loginInUrl, tokenInPath, ...patternsFor(file)];
  const tokens = patterns.flatMap((pattern) => text.match(pattern) ?? []);
  const inPaths = (text.match(firstPathPart) ?? []).filter(looksRandom);
  const others = [...inPaths, ...(await secretsInFile(file, text)).secrets.keys()];
  for (const secret of [...others, ...tokens.flatMap((token) => secretsInValue('token', token))])
    registerOtherSecret(secret, `a token in ${path.basename(file)}`);
  const withoutTokens = [...patterns, ...others].reduce<string>(
    (rest, token) => rest.replaceAll(token, ''),
    text,
  );
  // Composer's file holds nothing but logins, and mise's variables are for any purpose.
  if (file.endsWith('auth.json')) return { path: file, text, withoutTokens: '{}' };
  return { path: file, text: file.includes('/mise/') ? withoutTokens : text, withoutTokens };
}

/** Keeps the logins of a .netrc file that are for these hosts. */
export function netrcFor(text: string, hosts: readonly string[]): string {
  const entries = text.split(/(?=\b(?:machine|default|macdef)\s)/);
  return entries.filter((entry) => hosts.includes(/^machine\s+(\S+)/.exec(entry)?.[1] ?? '')).join('\n');
}

export function hostsInVariables(env: Environment): string[] {
  const lines = Object.entries(env).filter(([name]) => packageVariable.test(name));
  return hostsInFile({ path: '', text: lines.map((line) => line.join('=')).join('\n') });
}

/** The certificates that settings name. One that comes with a private key is a login, and so is for `setup` only. */
export async function certificatesIn(texts: readonly string[], isSetup: boolean): Promise<string[]> {
  const named =
    texts.join('\n').match(/(?<=[=:>][ "']*)\/[^\s"'<=]+(\.(pem|crt|cer|key|jks)|\/cacerts)\b/g) ?? [];
  const contents = await Promise.all(named.map((file) => readFile(file, 'latin1').catch(() => '')));
  return named.filter(
    (file, index) => isSetup || !/\.key$|PRIVATE KEY/.test(`${contents[index] ?? ''}${file}`),
  );
}

export function settingsInVariables(env: Environment): string[] {
  const isSetting = (name: string) =>
    packageVariable.test(name) || /^(CARGO_HTTP_CAINFO|\w+_OPT(ION)?S)$/.test(name);
  return Object.entries(env).flatMap(([name, value = '']) => (isSetting(name) ? `${name}=${value}` : []));
}

export interface TokenVariables {
  /** The variables that `setup` gets although they hold a credential. */
  forSetup: string[];
  /** What a process gets in place of a variable that is withheld from it. */
  standIns: Record<string, string>;
  /** Credentials that the base's files name, and that nothing shows to be a registry's. */
  refused: string[];
}

export function findTokenVariables(
  env: Environment,
  userFiles: readonly TextFile[],
  baseFiles: readonly TextFile[],
): TokenVariables {
  const namedIn = (files: readonly TextFile[]) => files.flatMap(({ text }) => text.match(reference) ?? []);
  const byUser = namedIn(userFiles);
  const byBase = namedIn(baseFiles.filter((file) => filesWithVariables.test(file.path)));
  const isCredential = (name: string) => holdsCredential(name, env[name] ?? 'an unset value');
  const own = Object.keys(env).filter((name) => packageVariable.test(name));
  const forGradle = Object.keys(env).filter((name) => /^ORG_GRADLE_PROJECT_/.test(name));
  const forSetup = [
    ...[...own, ...byUser, ...byBase.filter((name) => registryName.test(name))],
    ...forGradle.filter((name) => registryName.test(name.replace(/(?<=[a-z])(?=[A-Z])/g, '_'))),
  ];
  // A package manager fails if its settings name a variable that is not set.
  const names = [
    ...byUser,
    ...byBase,
    ...own.filter((name) => /^(NPM|NODE)_|URL|INDEX|PROXY|REGISTRY/i.test(name)),
  ];
  const standIns = names.filter(isCredential).map((name): [string, string] => {
    const address = env[name]?.includes('://') ? env[name].replace(loginInUrl, '') : '';
    return [name, holdsCredential(name, address) ? '' : address];
  });
  return {
    forSetup,
    standIns: Object.fromEntries(standIns),
    refused: byBase.filter((name) => env[name] && isCredential(name) && !forSetup.includes(name)),
  };
}
