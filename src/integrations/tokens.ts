import type { Processes } from '../model/ports/processes.ts';
import type { Project } from '../model/project.ts';
import type { Provider, TokenFinder } from '../model/provider.ts';
import { registerSecret } from '../support/secrets.ts';

/** Looks for each provider's token once: first where the provider itself looks, then in the editor. */
export function createTokenFinder(project: Project, processes: Processes): TokenFinder {
  const cache = new Map<Provider, Promise<string | undefined>>();

  async function find(provider: Provider): Promise<string | undefined> {
    const token =
      (await provider.credentials?.findToken?.(project, processes)) ||
      (await project.host.findEditorToken?.(provider.kind));
    registerSecret(token);
    return token || undefined;
  }

  return (provider) => {
    const token = cache.get(provider) ?? find(provider);
    cache.set(provider, token);
    return token;
  };
}
