// Decides which forge a project uses, from its settings and its git remote.
import { failure, type Result } from '../model/failure.ts';
import type { Remote } from '../model/ports/repository.ts';
import type { Project } from '../model/project.ts';
import type { WithForge } from '../model/provider.ts';
import { hostOf } from './git-addresses.ts';
import { forgeProviders } from './providers.ts';

type ProjectSettings = Pick<Project, 'settings' | 'host'>;

/** Returns undefined if the project has no forge, so that its pull requests are files. */
export function chooseForge({ settings, host }: ProjectSettings, remote?: Remote): WithForge | undefined {
  const { kind, repo } = settings.forge;
  const forges = forgeProviders();
  if (kind !== undefined) return forges.find((provider) => provider.kind === kind);
  const remoteForge = forges.find(({ forge }) => forge.findRepo(remote, host.env) !== undefined);
  return remoteForge ?? (repo === undefined ? undefined : forges[0]);
}

/** Refuses a remote on an unknown host. Otherwise tickets would end with no pull request, and no warning. */
export function checkRemoteHost(project: ProjectSettings, remote: Remote | undefined): Result {
  if (!remote || project.settings.forge.kind !== undefined || chooseForge(project, remote)) return undefined;
  // With `insteadOf`, a word such as `backup:` can stand for a folder, so only a name with a dot is a host.
  const configuredHost = hostOf(remote.url);
  const host =
    hostOf(remote.resolved?.push.at(-1) ?? remote.url) ??
    (configuredHost?.includes('.') ? configuredHost : undefined);
  if (host === undefined) return undefined;
  const advice = forgeProviders().map(({ forge }) => forge.adviseOnHost(host));
  return failure(
    'settings',
    `The remote ${remote.name} (${remote.url}) is on ${host}, where tflo knows no repository to open a pull request on.`,
    `To push the branch and get the pull request as a file, set "forge": { "kind": "none" } in tflo.json. ${advice.join(' ')}`,
  );
}
