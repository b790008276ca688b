import {
  hostOf,
  isOwnApi,
  parseRemote,
  repoOnHost,
  webHostOf,
} from '../../integrations/github/api/addresses.ts';
import { failure, lacksToken, type Result } from '../../model/failure.ts';
import type { Forge } from '../../model/ports/forge.ts';
import type { Remote } from '../../model/ports/git.ts';
import type { Environment, Processes } from '../../model/ports/processes.ts';
import type { Project } from '../../model/project.ts';
import { newMarker } from '../../support/markers.ts';
import { registerSecret } from '../../support/secrets.ts';

const ghTimeoutMs = 10_000;

export async function findGitHubToken(
  { host, folder }: Project,
  processes: Processes,
): Promise<string | undefined> {
  const { env, signal } = host;
  const askGh = async () => {
    const gh = isOwnApi(env.GITHUB_API_URL) ? await processes.locate('gh') : undefined;
    if (gh === undefined) return undefined;
    const command = [gh, 'auth', 'token', '--hostname', webHostOf(env.GITHUB_API_URL)];
    const { exitCode, stdout } = await processes.runTrusted({
      command,
      cwd: folder,
      scope: { marker: newMarker(), signal },
      timeoutMs: ghTimeoutMs,
      printsToken: true,
    });
    return exitCode === 0 ? stdout.trim() : undefined;
  };
  const token =
    env.GITHUB_TOKEN?.trim() || env.GH_TOKEN?.trim() || (await askGh()) || (await host.signInToGitHub?.());
  registerSecret(token);
  return token || undefined;
}

/** `owner/name`, if the remote is on the GitHub that tflo talks to. */
export function repoOnGitHub(remote: Remote | undefined, env: Environment): string | undefined {
  return repoOnHost(addressesOf(remote), webHostOf(env.GITHUB_API_URL));
}

/** The address as it is configured, then where git and ssh take it. A mirror may serve the fetches. */
export function addressesOf(remote: Remote | undefined): string[] {
  const { fetch = [], push = [] } = remote?.resolved ?? {};
  return remote ? [remote.url, ...fetch, ...push] : [];
}

/** Without this, a ticket would end well and open no pull request, though nobody chose that. */
export function checkRemoteHost(
  project: Pick<Project, 'settings' | 'host'>,
  remote: Remote | undefined,
): Result {
  if (!remote || project.settings.forge.kind !== undefined || forgeKind(project, remote) !== 'none')
    return undefined;
  // With `insteadOf`, a word such as `backup:` can stand for a folder, so only a full name counts as a host.
  const named = hostOf(remote.url)?.includes('.') ? remote.url : undefined;
  const host = hostOf(remote.resolved?.push.at(-1) ?? remote.url) ?? (named && hostOf(named));
  if (host === undefined) return undefined;
  const enterprise = `If it is a GitHub Enterprise Server, set GITHUB_API_URL to https://${host}/api/v3.`;
  return failure(
    'settings',
    `The remote ${remote.name} (${remote.url}) is on ${host}, where tflo knows no repository to open a pull request on.`,
    `To push the branch and get the pull request as a file, set "forge": { "kind": "none" } in tflo.json. If the repository is on GitHub, set "forge": { "repo": "owner/name" }. ${enterprise}`,
  );
}

export function forgeKind(
  { settings, host }: Pick<Project, 'settings' | 'host'>,
  remote: Remote | undefined,
) {
  return (
    settings.forge.kind ??
    (repoOnGitHub(remote, host.env) !== undefined || settings.forge.repo !== undefined ? 'github' : 'none')
  );
}

export async function forgeFor(
  { settings, host, layout }: Project,
  remote: Remote | undefined,
  gitHubToken: () => Promise<string | undefined>,
): Promise<Result<Forge>> {
  const apiUrl = host.env.GITHUB_API_URL || undefined;
  const origin = remote && parseRemote(remote.url);
  if (forgeKind({ settings, host }, remote) === 'none')
    return (
      checkRemoteHost({ settings, host }, remote) ??
      (await import('../../integrations/no-forge.ts')).createNoForge()
    );

  const withoutForge = 'Or set "forge": { "kind": "none" } in tflo.json, to get the pull request as a file.';
  const repo = settings.forge.repo ?? repoOnGitHub(remote, host.env) ?? origin?.repo;
  if (!remote)
    return failure(
      'settings',
      "The repository has no remote to push a pull request's branch to.",
      `Add one with \`git remote add origin URL\`. ${withoutForge}`,
    );
  if (repo === undefined)
    return failure(
      'settings',
      `The remote ${remote.url} does not name a GitHub repository.`,
      `Set "forge.repo" to "owner/name". ${withoutForge}`,
    );
  const token = await gitHubToken();
  if (token === undefined) {
    const fix = `Set GITHUB_TOKEN, run \`gh auth login\`, or run "tflo: Set Up" in VS Code. ${withoutForge}`;
    return lacksToken(`There is no GitHub token to open a pull request on ${repo} with.`, fix);
  }
  const { createGitHubForge } = await import('../../integrations/github/forge.ts');
  return createGitHubForge({
    repo,
    headRepo:
      repoOnHost(remote.resolved?.push ?? [], webHostOf(apiUrl)) ?? repoOnGitHub(remote, host.env) ?? repo,
    token,
    apiUrl,
    cacheFile: layout.gitHubCache,
  });
}
