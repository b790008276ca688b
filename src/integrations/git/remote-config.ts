// Reads git's settings for the remote, finds the hosts that its address really leads to, and detects a change to them.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Environment } from '../../model/ports/processes.ts';
import type { Remote } from '../../model/ports/repository.ts';
import { registerSecret } from '../../support/secrets.ts';
import { commandFailure } from './failures.ts';
import { shellAlias, type Git } from './git.ts';
import { safeNameToShow, splitAtNul, withoutUserInfo } from './output.ts';

export interface RemoteConfig {
  remote: Remote | undefined;
  /** Whether git may connect to another address than the remote's `url`. */
  rewritesUrls: boolean;
  hasLfsFilter: boolean;
  /** The names of the filters that encrypt files, such as git-crypt's. */
  cryptFilters: string[];
  /** Each setting that decides where a fetch or a push goes, or what it runs, as the key, a line break and the value. */
  route: string[];
}

const keys = [
  String.raw`remote\..*\.(url|pushurl|receivepack|uploadpack|proxy|vcs)`,
  String.raw`url\..*|protocol\..*allow|credential\..*helper`,
  String.raw`http\..*(proxy|sslverify|sslcainfo|sslcapath|curloptresolve|extraheader)`,
  String.raw`core\.(sshcommand|askpass|gitproxy|alternaterefscommand)`,
  String.raw`filter\.(lfs|.*crypt.*)\.(clean|process)`,
];
const keyPattern = `^(${keys.join('|')})$`;

export function isRouteKey(key: string): boolean {
  return !key.startsWith('filter.') && new RegExp(keyPattern).test(key);
}

/** A user name in a URL is treated as a token only if it looks like one. */
const looksLikeToken = /^(?=.*\d)[\w-]{20,}$/;

export async function findRemote(git: Git): Promise<Result<RemoteConfig>> {
  const args = ['config', '-z', '--get-regexp', keyPattern];
  const output = await git.run(args);
  if (failed(output)) return output;
  // Exit code 1 means that no key matched.
  if (output.exitCode > 1) return commandFailure(args, git.options.cwd, output);
  const entries = splitAtNul(output.stdout);
  const urls = new Map<string, string>();
  for (const entry of entries) {
    registerCredentials(entry);
    const [, name, url] = /^remote\.(.+)\.url\n(.+)/.exec(entry) ?? [];
    if (name && url && !urls.has(name)) urls.set(name, url);
  }
  const found = [...urls].find(([name]) => name === 'origin' || urls.size === 1);
  const isOfOtherRemote = (entry: string) =>
    entry.startsWith('remote.') && !entry.startsWith(`remote.${found?.[0] ?? ''}.`);
  return {
    remote: found && { name: found[0], url: withoutUser(found[1]) },
    rewritesUrls: entries.some((entry) => /^(url\.|remote\..*\.pushurl\n)/.test(entry)),
    hasLfsFilter: entries.some((entry) => entry.startsWith('filter.lfs.')),
    cryptFilters: entries.flatMap((entry) => /^filter\.(.*crypt.*)\.clean\n/.exec(entry)?.[1] ?? []),
    route: entries.filter((entry) => !entry.startsWith('filter.') && !isOfOtherRemote(entry)),
  };
}

function withoutUser(url: string): string {
  return withoutUserInfo(url).replace(/^[^/:]+@(?=[^/]+:)/, '');
}

function registerCredentials(entry: string): void {
  registerSecret(/^http\..*extraheader\nauthorization: *\w+ +(.+)/i.exec(entry)?.[1]);
  // A proxy's password is not registered, because agents and checks need it and secrets are withheld from them.
  if (/^.*proxy\n/.test(entry)) return;
  const [, user = '', password, rest = ''] = /:\/\/([^/:@]*)(?::([^/]+))?@(.*)/.exec(entry) ?? [];
  registerSecret(password);
  // Azure DevOps has the organisation's name there.
  if (looksLikeToken.test(user) && !rest.includes(user)) registerSecret(user);
}

/**
 * Fails if `route` has changed. tflo renews claims and pushes other tickets while an agent runs, before the guard
 * has checked what that agent did.
 */
export async function checkRouteUnchanged(git: Git, before: readonly string[]): Promise<Result> {
  const now = await findRemote(git);
  if (failed(now)) return now;
  const { route } = now;
  const changed = [...route, ...before].find((entry) => route.includes(entry) !== before.includes(entry));
  if (changed === undefined) return undefined;
  const [key = ''] = changed.split('\n', 1);
  return failure(
    'settings',
    `Git's setting ${safeNameToShow(key)} has changed since this command began, so it no longer fetches or pushes.`,
    'An agent may have done it. Check `git config --list --show-origin`, then run `tflo resume`. A running conductor or loop must be stopped and started again.',
  );
}

const sshTimeoutMs = 10_000;

const sshUrl =
  /^(?:git\+)?ssh(?:\+git)?:\/\/(?<user>[^@/]+@)?(?<host>\w[\w.+-]*)(?::(?<port>\d*))?\/(?<repo>.+)$/;
/** Git reads `[user@]host:path` as ssh when no slash comes before the colon. One letter is a drive. */
const scpLike = /^(?<user>[^@/\\]+@)?(?<host>\w[\w.+-]+):(?!\/\/|:)\/?(?<repo>.+)$/;

/** Asks git and ssh where the remote's address leads after `insteadOf` rules and host aliases. */
export async function resolveRemote(
  git: Git,
  { remote, rewritesUrls, route }: RemoteConfig,
  env: Environment,
): Promise<Remote | undefined> {
  if (!remote) return undefined;
  const values = (key: string) =>
    route.filter((entry) => entry.startsWith(`${key}\n`)).map((entry) => entry.slice(key.length + 1));
  // This URL still has its user name, which ssh's config can match on.
  const [configured = remote.url] = values(`remote.${remote.name}.url`);
  const rewritten = async (...options: string[]) =>
    (rewritesUrls && (await git.find(['remote', 'get-url', ...options, '--', remote.name]))) || configured;
  const [fetchUrl, pushUrl] = await Promise.all([rewritten(), rewritten('--push')]);
  const ssh = env.GIT_SSH_COMMAND || values('core.sshcommand').at(-1) || (env.GIT_SSH ? '"$GIT_SSH"' : 'ssh');
  const fetch = await addressesOf(git, ssh, fetchUrl);
  const push = pushUrl === fetchUrl ? fetch : await addressesOf(git, ssh, pushUrl);
  return [...fetch, ...push].every((url) => url === remote.url)
    ? remote
    : { ...remote, resolved: { fetch, push } };
}

async function addressesOf(git: Git, ssh: string, url: string): Promise<string[]> {
  const { user = '', host, port, repo = '' } = (sshUrl.exec(url) ?? scpLike.exec(url))?.groups ?? {};
  if (host === undefined || host === 'github.com' || user.startsWith('-')) return [withoutUser(url)];
  // With -G, ssh prints its settings for the host and does not connect.
  const args = ['-G', ...(port ? ['-p', port] : []), user + host];
  const queryHostName = async (command: string) => {
    const output = await git
      .with({ timeoutMs: sshTimeoutMs, config: [shellAlias(command)], mayLeaveChildren: true })
      .run(['tflo-shell', ...args]);
    return failed(output) ? undefined : /^hostname (\S+)/m.exec(output.stdout)?.[1];
  };
  // A wrapper around ssh may not pass -G on.
  const realHost =
    (await queryHostName(ssh)) ?? (ssh === 'ssh' ? undefined : await queryHostName('ssh')) ?? host;
  return [withoutUser(url), ...(realHost === host ? [] : [`${realHost}:${repo}`])];
}
