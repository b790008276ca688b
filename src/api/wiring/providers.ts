// Opens the project's tracker and forge, and gives git the forge's token.
import { checkRemoteHost, chooseForge } from '../../integrations/choose-forge.ts';
import { boardOfSource, findTracker, forgeProviders } from '../../integrations/providers.ts';
import { failure, type Result } from '../../model/failure.ts';
import type { Forge } from '../../model/ports/forge.ts';
import type { Environment } from '../../model/ports/processes.ts';
import type { Remote } from '../../model/ports/repository.ts';
import type { Tracker } from '../../model/ports/tracker.ts';
import type { Project } from '../../model/project.ts';
import { noForgeAdvice, type ProviderContext, type TokenFinder } from '../../model/provider.ts';

/** Returns the board that the settings name, in the form of a `Board.source`. */
export function configuredSource({ settings, host }: Project): string {
  const { kind, board } = settings.tracker;
  const boardRules = findTracker(kind)?.tracker.board;
  if (!boardRules) return kind;
  const fallback = boardRules.defaultsToForgeRepo
    ? settings.forge.repo
    : boardRules.variable && host.env[boardRules.variable.name];
  return `${kind}:${board ?? fallback ?? ''}`;
}

export async function trackerFor(
  project: Project,
  source: string,
  { git, findToken }: { git: ProviderContext['git']; findToken: TokenFinder },
): Promise<Result<Tracker>> {
  const provider = findTracker(source);
  if (!provider)
    return failure('settings', `This tflo has no tracker "${source.split(':')[0]}".`, 'Update tflo.');
  return provider.tracker.open({ project, git, token: () => findToken(provider) }, boardOfSource(source));
}

export async function forgeFor(
  project: Project,
  remote: Remote | undefined,
  findToken: TokenFinder,
): Promise<Result<Forge>> {
  const provider = chooseForge(project, remote);
  if (!provider)
    return (
      checkRemoteHost(project, remote) ?? (await import('../../integrations/no-forge.ts')).createNoForge()
    );
  if (!remote)
    return failure(
      'settings',
      "The repository has no remote to push a pull request's branch to.",
      `Add one with \`git remote add origin URL\`. ${noForgeAdvice}`,
    );
  return provider.forge.open({ project, token: () => findToken(provider) }, remote);
}

/** Returns the token of the forge that hosts the remote, and the only host that git may send it to. */
export async function findGitCredential(remote: Remote | undefined, env: Environment, find: TokenFinder) {
  const provider = forgeProviders().find(({ forge }) => forge.findRepo(remote, env) !== undefined);
  const token = provider && (await find(provider));
  return provider && token ? { host: provider.forge.host(env), token } : undefined;
}
