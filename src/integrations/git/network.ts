// Runs the git commands that contact the remote, with tflo's token or the user's own credentials.
import { failed, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/repository.ts';
import { registerSecret } from '../../support/secrets.ts';
import { checkNoUnacceptedRoute } from './config-guard/watches.ts';
import type { GitContext } from './context.ts';
import { userLoginEnv } from './environment.ts';
import { isTimeout, type Git } from './git.ts';
import { checkRouteUnchanged } from './remote-config.ts';
import { remoteFailure, unreachable } from './remote-failures.ts';

export const listTimeoutMs = 60_000;
export const transferTimeoutMs = 10 * 60_000;

/** With these options, git transfers exactly what it is told to, whatever the user's settings. */
export const exactPushArgs = ['push', '--no-verify', '--no-follow-tags', '--recurse-submodules=no'];
export const exactFetchArgs = [
  'fetch',
  '--no-tags',
  '--no-prune',
  '--no-recurse-submodules',
  '--no-write-fetch-head',
  '--refmap=',
];

/** Runs a command that contacts the remote, and returns its standard output. */
export type Connection = (args: readonly string[], timeoutMs: number) => Promise<Result<string>>;

const tokenVariable = 'TFLO_GIT_TOKEN';
const tokenHelper = `!f() { test "$1" != get || printf 'username=x-access-token\\npassword=%s\\n' "$${tokenVariable}"; }; f`;

/**
 * The token is tried first, and the user's own credentials if it is rejected. They are never offered together,
 * because git would pass a working token to the user's credential helpers, which would store it.
 */
export async function connect(
  context: GitContext,
  baseGit: Git,
  remote: Remote,
  direction: 'fetch' | 'push',
): Promise<Connection> {
  const git =
    direction === 'push' ? baseGit.with({ config: [`remote.${remote.name}.mirror=false`] }) : baseGit;
  const query = ['remote', 'get-url', ...(direction === 'push' ? ['--push'] : []), '--', remote.name];
  const url = (context.rewritesUrls ? await git.find(query) : undefined) ?? remote.url;
  const asUser = git.with({ env: userLoginEnv(context.options.env, /^https?:/i.test(url)) });
  const withToken = await gitWithToken(context, git, remote, url);
  return async (args, timeoutMs) => {
    const routeFailure = await (context.hasAcquiredWorktree
      ? checkRouteUnchanged(context.git, context.route)
      : checkNoUnacceptedRoute(context));
    if (routeFailure) return routeFailure;
    if (!withToken) return runRemotely(asUser, remote.url, args, timeoutMs);
    const tokenResult = await runRemotely(withToken, remote.url, args, timeoutMs);
    if (!failed(tokenResult) || (tokenResult.kind !== 'login' && tokenResult.kind !== 'refused'))
      return tokenResult;
    const userLoginResult = await runRemotely(asUser, remote.url, args, timeoutMs);
    // If the user has no credentials either, the token's error is the more informative one.
    return failed(userLoginResult) && userLoginResult.kind === 'login' ? tokenResult : userLoginResult;
  };
}

async function gitWithToken(
  context: GitContext,
  git: Git,
  remote: Remote,
  url: string,
): Promise<Git | undefined> {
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
  address: string,
  args: readonly string[],
  timeoutMs: number,
): Promise<Result<string>> {
  const config = ['http.lowSpeedLimit=1', 'http.lowSpeedTime=120'];
  const output = await git.with({ timeoutMs, config, mayLeaveChildren: true }).run(args);
  if (failed(output)) return isTimeout(output) ? unreachable(address, output.cause) : output;
  return output.exitCode === 0 ? output.stdout : remoteFailure(address, args, git.options.cwd, output);
}

/** Parses the output of `ls-remote` into commits by ref name, for the refs below `prefix`. */
export function refsBelow(prefix: string, listed: string): Map<string, string> {
  const refs = new Map<string, string>();
  for (const line of listed.split('\n')) {
    const [, commit, ref] = /^([0-9a-f]+)\t(.+)$/s.exec(line) ?? [];
    if (commit && ref?.startsWith(prefix)) refs.set(ref.slice(prefix.length), commit);
  }
  return refs;
}
