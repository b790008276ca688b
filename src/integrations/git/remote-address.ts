// Finds the hosts that a remote's address really leads to, by asking git and ssh.
import { failed } from '../../model/failure.ts';
import type { Remote } from '../../model/ports/git.ts';
import type { Environment } from '../../model/ports/processes.ts';
import { shellAlias, type Git } from './git.ts';
import { withoutUser, type RemoteConfig } from './remote-config.ts';

const sshTimeoutMs = 10_000;

const sshUrl =
  /^(?:git\+)?ssh(?:\+git)?:\/\/(?<user>[^@/]+@)?(?<host>\w[\w.+-]*)(?::(?<port>\d*))?\/(?<repo>.+)$/;
/** Git reads `[user@]host:path` as ssh when no slash comes before the colon. One letter is a drive. */
const scpLike = /^(?<user>[^@/\\]+@)?(?<host>\w[\w.+-]+):(?!\/\/|:)\/?(?<repo>.+)$/;

export async function resolveRemote(
  git: Git,
  { remote, rewritesUrls, route }: RemoteConfig,
  env: Environment,
): Promise<Remote | undefined> {
  if (!remote) return undefined;
  const values = (key: string) =>
    route.filter((entry) => entry.startsWith(`${key}\n`)).map((entry) => entry.slice(key.length + 1));
  // With its user name, which ssh's config can match on.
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
  const ask = async (command: string) => {
    const output = await git
      .with({ timeoutMs: sshTimeoutMs, config: [shellAlias(command)], mayLeaveChildren: true })
      .run(['tflo-shell', ...args]);
    return failed(output) ? undefined : /^hostname (\S+)/m.exec(output.stdout)?.[1];
  };
  // A wrapper around ssh may not pass -G on.
  const real = (await ask(ssh)) ?? (ssh === 'ssh' ? undefined : await ask('ssh')) ?? host;
  return [withoutUser(url), ...(real === host ? [] : [`${real}:${repo}`])];
}
