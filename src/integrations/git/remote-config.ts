// What git's settings say of the remote, and whether they still say it.
import { failed, failure, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import { redact, registerSecret } from '../../support/secrets.ts';
import { oneLine } from '../../support/text.ts';
import { commandFailure } from './failures.ts';
import type { Git } from './git.ts';
import { fields, withoutUserInfo } from './output.ts';

export interface RemoteConfig {
  remote: Remote | undefined;
  /** Whether git may connect to another address than the remote's `url`. */
  rewritesUrls: boolean;
  hasLfsFilter: boolean;
  /** The names of the filters that encrypt files, such as git-crypt's. */
  cryptFilters: string[];
  /** Each setting that decides where a fetch or a push goes, or what it runs: its key, a line break, its value. */
  route: string[];
}

const keys = [
  String.raw`remote\..*\.(url|pushurl|receivepack|uploadpack|proxy|vcs)`,
  String.raw`url\..*|protocol\..*allow|credential\..*helper`,
  String.raw`http\..*(proxy|sslverify|sslcainfo|sslcapath|curloptresolve|extraheader)`,
  String.raw`core\.(sshcommand|askpass|gitproxy|alternaterefscommand)`,
  String.raw`filter\.(lfs|.*crypt.*)\.(clean|process)`,
];

export function isRouteKey(key: string): boolean {
  return !key.startsWith('filter.') && new RegExp(`^(${keys.join('|')})$`).test(key);
}

/** Any other user name in an address is a person's. */
const likeToken = /^(?=.*\d)[\w-]{20,}$/;

export async function findRemote(git: Git): Promise<Result<RemoteConfig>> {
  const args = ['config', '-z', '--get-regexp', `^(${keys.join('|')})$`];
  const output = await git.run(args);
  if (failed(output)) return output;
  // With 1 it says that there is no such key.
  if (output.exitCode > 1) return commandFailure(args, git.options.cwd, output);
  const entries = fields(output.stdout);
  const urls = new Map<string, string>();
  for (const entry of entries) {
    registerCredentials(entry);
    const [, name, url] = /^remote\.(.+)\.url\n(.+)/.exec(entry) ?? [];
    if (name && url && !urls.has(name)) urls.set(name, url);
  }
  const found = [...urls].find(([name]) => name === 'origin' || urls.size === 1);
  const isOfAnother = (entry: string) =>
    entry.startsWith('remote.') && !entry.startsWith(`remote.${found?.[0] ?? ''}.`);
  return {
    remote: found && { name: found[0], url: withoutUser(found[1]) },
    rewritesUrls: entries.some((entry) => /^(url\.|remote\..*\.pushurl\n)/.test(entry)),
    hasLfsFilter: entries.some((entry) => entry.startsWith('filter.lfs.')),
    cryptFilters: entries.flatMap((entry) => /^filter\.(.*crypt.*)\.clean\n/.exec(entry)?.[1] ?? []),
    route: entries.filter((entry) => !entry.startsWith('filter.') && !isOfAnother(entry)),
  };
}

export function withoutUser(url: string): string {
  return withoutUserInfo(url).replace(/^[^/:]+@(?=[^/]+:)/, '');
}

function registerCredentials(entry: string): void {
  registerSecret(/^http\..*extraheader\nauthorization: *\w+ +(.+)/i.exec(entry)?.[1]);
  // A secret is withheld from agents and checks, and they need the proxy's password too.
  if (/^.*proxy\n/.test(entry)) return;
  const [, user = '', password, rest = ''] = /:\/\/([^/:@]*)(?::([^/]+))?@(.*)/.exec(entry) ?? [];
  registerSecret(password);
  // Azure DevOps has the organisation's name there.
  if (likeToken.test(user) && !rest.includes(user)) registerSecret(user);
}

/** Claims are renewed, and other tickets pushed, while an agent runs and before anyone has looked at what it did. */
export async function checkRoute(git: Git, before: readonly string[]): Promise<Result> {
  const now = await findRemote(git);
  if (failed(now)) return now;
  const { route } = now;
  const changed = [...route, ...before].find((entry) => route.includes(entry) !== before.includes(entry));
  if (changed === undefined) return undefined;
  const [key = ''] = changed.split('\n', 1);
  return failure(
    'settings',
    `Git's setting ${oneLine(withoutUserInfo(redact(key)))} has changed since this command began, so it no longer fetches or pushes.`,
    'An agent may have done it. Check `git config --list --show-origin`, then run `tflo resume`. A running conductor or loop must be stopped and started again.',
  );
}
