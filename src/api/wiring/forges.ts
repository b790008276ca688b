// Opens the project's forge, and gives git the forge's token.
import { checkRemoteHost, chooseForge } from '../../integrations/choose-forge.ts';
import { forgeProviders } from '../../integrations/providers.ts';
import { failure, type Result } from '../../model/failure.ts';
import type { Forge } from '../../model/ports/forge.ts';
import type { Environment } from '../../model/ports/processes.ts';
import type { Remote } from '../../model/ports/repository.ts';
import type { Project } from '../../model/project.ts';
import { noForgeAdvice, type TokenFinder } from '../../model/provider.ts';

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
export async function findGitCredential(
  remote: Remote | undefined,
  env: Environment,
  findToken: TokenFinder,
) {
  const provider = forgeProviders().find(({ forge }) => forge.findRepo(remote, env) !== undefined);
  const token = provider && (await findToken(provider));
  return provider && token ? { host: provider.forge.host(env), token } : undefined;
}
