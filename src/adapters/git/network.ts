import { failed, failure, tagged, type Failure, type FailureTag, type Result } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import { registerSecret } from '../../support/secrets.ts';
import type { Context } from './context.ts';
import { ownCredentials } from './environment.ts';
import { commandFailure, gitSaid } from './failures.ts';
import type { Git } from './git.ts';
import { checkRoute } from './remote-config.ts';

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
    const changed = context.hasLentWorktree && (await checkRoute(context.git, context.route));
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
  if (failed(output)) return output.kind === 'crashed' ? unreachable(place, output.cause) : output;
  if (output.exitCode === 0) return output.stdout;
  const local = commandFailure(args, git.cwd, output);
  const said = gitSaid(output);
  // Git hangs up on such a remote, which would pass for a lost network.
  if (output.stderr.includes('does not support --atomic')) return notAtomic(place);
  // The order matters: ssh and curl end a refused login with the same words as a lost connection.
  if (rejected.test(output.stderr)) return tagged(refusal(place, said), raceIn(output.stderr));
  if (denied.test(output.stderr)) return notLoggedIn(place, said);
  if (misconfigured.test(output.stderr)) {
    const fix = 'Repair the remote’s address or certificate until `git fetch` works in the checkout.';
    return failure('settings', `Git cannot use ${place}:\n${said}`, fix);
  }
  if (/cannot lock ref|unable to update local ref/.test(output.stderr))
    return tagged({ ...local, kind: 'busy' }, 'ref-locked');
  return local.kind === 'crashed' ? unreachable(place, said) : local;
}

const rejected = /^ ! \[(remote )?rejected\]|(error:|HTTP) 413/m;
const denied =
  /Authentication failed|could not read (Username|Password)|Permission denied( \(|, please)|Permission to .* denied|(error:|HTTP) 40[134]|repository .*not found|Host key verification failed|Access denied|not allowed to push|marked as read.only|Authorization error|credentials for .* not found/i;
const misconfigured =
  /SSL certificate problem|certificate verification failed|transport '.*' not allowed|remote helper|is not a git command/i;

function raceIn(stderr: string): FailureTag | undefined {
  if (stderr.includes('stale info')) return 'stale-lease';
  return /\b(cannot|failed to|unable to) lock\b|\.lock\b/i.test(stderr) ? 'ref-locked' : undefined;
}

function notAtomic(place: string): Failure {
  return failure(
    'settings',
    `${place} does not support atomic pushes, which "shared" needs.`,
    'Turn on `receive.advertiseAtomic` there, or take "shared" out of tflo.json.',
  );
}

function unreachable(place: string, said: string): Failure {
  const fix = 'Check the network, and that `git fetch` works in the checkout.';
  return failure('network', `Git could not reach ${place}:\n${said}`, fix);
}

function notLoggedIn(place: string, said: string): Failure {
  return failure(
    'login',
    `Git could not log in to ${place}, or may not use it:\n${said}`,
    'Make `git fetch` and `git push` work without a prompt. Over https, store a login (`gh auth setup-git`) ' +
      'or give tflo a token that may write to the repository. Over ssh, run `ssh-add` and connect once by hand.',
  );
}

function refusal(place: string, said: string): Failure {
  const fix = /non-fast-forward|fetch first/.test(said)
    ? 'The branch there has other commits, and tflo never forces a push. Rename or delete that branch, then try again.'
    : 'Do what the remote asks for, then try again.';
  return failure('refused', `${place} refused the push:\n${said}`, fix);
}
