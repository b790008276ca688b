import { failed, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import { registerSecret } from '../../support/secrets.ts';
import { checkNoUnacceptedRoute } from './config-guard/watches.ts';
import type { Context } from './context.ts';
import { ownCredentials } from './environment.ts';
import type { Git } from './git.ts';
import { checkRoute } from './remote-config.ts';
import { remoteFailure, unreachable } from './remote-failures.ts';
import { isTimeout } from './run.ts';

export const listTimeoutMs = 60_000;
export const transferTimeoutMs = 10 * 60_000;

/** With these, git sends or gets what it is told to, whatever the person's settings. */
export const exactPush = ['push', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
export const exactFetch = [
  'fetch',
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-write-fetch-head',
  '--refmap=',
];

/** Runs a command that talks to the remote, and gives its standard output. */
export type Connection = (args: readonly string[], timeoutMs: number) => Promise<Result<string>>;

const tokenVariable = 'TFLO_GIT_TOKEN';
const tokenHelper = `!f() { test "$1" != get || printf 'username=x-access-token\\npassword=%s\\n' "$${tokenVariable}"; }; f`;

/**
 * The token is tried first, and the person's own credentials if it is turned down. They are never offered
 * together: git would hand a token that works to the person's helpers, which would store it.
 */
export async function connect(
  context: Context,
  given: Git,
  remote: Remote,
  direction: 'fetch' | 'push',
): Promise<Connection> {
  const git = direction === 'push' ? given.with({ config: [`remote.${remote.name}.mirror=false`] }) : given;
  const query = ['remote', 'get-url', ...(direction === 'push' ? ['--push'] : []), '--', remote.name];
  const url = (context.rewritesUrls ? await git.find(query) : undefined) ?? remote.url;
  const own = git.with({ env: ownCredentials(context.options.env, /^https?:/i.test(url)) });
  const withToken = await tokenLogin(context, git, remote, url);
  return async (args, timeoutMs) => {
    const changed = await (context.hasLentWorktree
      ? checkRoute(context.git, context.route)
      : checkNoUnacceptedRoute(context));
    if (changed) return changed;
    if (!withToken) return runRemotely(own, remote.url, args, timeoutMs);
    const first = await runRemotely(withToken, remote.url, args, timeoutMs);
    if (!failed(first) || (first.kind !== 'login' && first.kind !== 'refused')) return first;
    const second = await runRemotely(own, remote.url, args, timeoutMs);
    // Having no credentials of one's own says less than the answer that the token got.
    return failed(second) && second.kind === 'login' ? first : second;
  };
}

async function tokenLogin(context: Context, git: Git, remote: Remote, url: string): Promise<Git | undefined> {
  if (!/^https:/i.test(url) || !URL.canParse(url)) return undefined;
  const credential = await context.options.credential?.(remote);
  registerSecret(credential?.token);
  const { host } = new URL(url);
  if (credential?.host.toLowerCase() !== host) return undefined;
  return git.with({
    config: ['credential.helper=', 'core.askPass=', `credential.https://${host}.helper=${tokenHelper}`],
    env: { [tokenVariable]: credential.token.trim() },
  });
}

export async function runRemotely(
  git: Git,
  place: string,
  args: readonly string[],
  timeoutMs: number,
): Promise<Result<string>> {
  const config = ['http.lowSpeedLimit=1', 'http.lowSpeedTime=120'];
  const output = await git.with({ timeoutMs, config, mayLeaveChildren: true }).run(args);
  if (failed(output)) return isTimeout(output) ? unreachable(place, output.cause) : output;
  return output.exitCode === 0 ? output.stdout : remoteFailure(place, args, git.options.cwd, output);
}
